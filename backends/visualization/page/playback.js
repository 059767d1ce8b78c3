/** @file The time cursor: seeking, stepping and playback. */
import { lastWindowTime } from "./data.js";
import { getElement } from "./dom.js";
import { formatTime } from "./format.js";
import { state, updateState } from "./state.js";
import { layer } from "./timeline.js";
import { timeAxis } from "./view.js";

const PLAY_MILLISECONDS = 8000; // for the cursor to cross the viewport
const MAX_STATUS_EVENTS = 3;
const PLAYING_STATUS = "Playing.";

let playbackFrameRequest = 0;

/** @param {number} cursorTime */
export function seekTo(cursorTime) {
  const { descriptions, eventCount } = layer.describeEventsAt(cursorTime, MAX_STATUS_EVENTS);
  const omittedCount = eventCount - descriptions.length;
  const listedEvents = [...descriptions, ...(omittedCount > 0 ? [`and ${omittedCount} more`] : [])];
  const time = formatTime(cursorTime, timeAxis.length / 1000);
  timeAxis.reveal(cursorTime);
  updateState({
    cursorTime,
    hitTarget: null,
    status: playbackFrameRequest
      ? PLAYING_STATUS
      : `At ${time}${listedEvents.length ? ": " : ""}${listedEvents.join("; ")}.`,
  });
}

export function pausePlayback() {
  cancelAnimationFrame(playbackFrameRequest);
  playbackFrameRequest = 0;
  getElement("play").textContent = "Play";
}

/** @param {number} direction 1 or -1. */
export function stepCursor(direction) {
  pausePlayback();
  const start = direction > 0 ? timeAxis.begin : Math.min(timeAxis.end, lastWindowTime);
  seekTo(state.cursorTime === null ? start : layer.findStepTime(state.cursorTime, direction));
}

export function togglePlayback() {
  if (playbackFrameRequest) {
    pausePlayback();
    seekTo(state.cursorTime ?? 0);
    return;
  }
  let previousTimestamp = performance.now();
  // Starts from state.cursorTime in each frame, so that a seek during playback takes effect.
  const advanceCursor = () => {
    const timestamp = performance.now();
    const elapsed = (timeAxis.length * (timestamp - previousTimestamp)) / PLAY_MILLISECONDS;
    const cursorTime = (state.cursorTime ?? 0) + elapsed;
    previousTimestamp = timestamp;
    if (cursorTime >= lastWindowTime) {
      pausePlayback();
      seekTo(lastWindowTime);
      return;
    }
    timeAxis.reveal(cursorTime);
    playbackFrameRequest = requestAnimationFrame(advanceCursor);
    updateState({ cursorTime });
  };
  const canResume = state.cursorTime !== null && state.cursorTime < lastWindowTime;
  getElement("play").textContent = "Pause";
  updateState({
    cursorTime: canResume ? state.cursorTime : timeAxis.begin,
    status: PLAYING_STATUS,
  });
  advanceCursor();
}
