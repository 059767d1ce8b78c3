/** @file The selected position in the timeline. A click sets it, and the arrow keys move it. */
import { lastWindowTask, timelineWindow } from "./data.js";
import { capitalize, formatDetailLines, formatTask } from "./format.js";
import { pausePlayback } from "./playback.js";
import { addStateListener, state, updateState } from "./state.js";
import { layer } from "./timeline.js";
import { taskAxis, timeAxis } from "./view.js";

/**
 * @typedef {object} Position
 * @property {number} task
 * @property {number} time
 * @property {import("./state.js").HitTarget | null} target Null if the task has finished.
 */

/** @type {Position | null} */
let selectedPosition = null;

/** @param {Position | null} position */
export function setSelectedPosition(position) {
  selectedPosition = position;
}

/** @param {Position} position */
function showPosition(position) {
  const { task, time, target } = position;
  setSelectedPosition(position);
  taskAxis.reveal(task + 0.5);
  timeAxis.reveal(time);
  updateState({
    hitTarget: target,
    status: target
      ? formatDetailLines(target.details)
      : `${capitalize(formatTask(task))} has finished.`,
  });
}

/**
 * Selects the previous or next row, or the first visible row if no visible row is selected.
 * @param {number} direction 1 or -1, or 0 for the same row.
 */
export function moveTaskSelection(direction) {
  const previous = selectedPosition;
  const next =
    previous && taskAxis.overlaps(previous.task, previous.task + 1)
      ? previous.task + direction * layer.getTasksPerRow()
      : Math.round(taskAxis.begin);
  const task = Math.min(Math.max(next, timelineWindow.firstTask), lastWindowTask);
  const preferredTime = previous?.time ?? state.cursorTime ?? timeAxis.begin;
  const time = timeAxis.overlaps(preferredTime, preferredTime) ? preferredTime : timeAxis.begin;
  showPosition({ task, time, target: layer.hitTest(task, time) });
}

/**
 * Selects the previous or next operation in the selected row, including those of zero duration.
 * @param {number} direction 1 or -1.
 */
export function moveOperationSelection(direction) {
  if (!selectedPosition?.target) {
    moveTaskSelection(0);
    return;
  }
  const target = layer.findAdjacentTarget(selectedPosition.target, direction);
  showPosition({ task: selectedPosition.task, time: target.begin, target });
}

export function clearSelection() {
  pausePlayback();
  setSelectedPosition(null);
  updateState({ cursorTime: null, hitTarget: null, selectedLines: null, status: "" });
}

/** Makes the selected position follow the time cursor. */
export function initSelection() {
  addStateListener(({ cursorTime }) => {
    if (selectedPosition && typeof cursorTime === "number") {
      setSelectedPosition({ task: selectedPosition.task, time: cursorTime, target: null });
    }
  });
}
