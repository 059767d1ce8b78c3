/** @file The timeline's buttons, keys and pointer. */
import { canvas } from "./canvas.js";
import { isTaskInWindow, lastWindowTime, run, timelineWindow } from "./data.js";
import { getElement } from "./dom.js";
import { formatDetailLines } from "./format.js";
import { seekTo, stepCursor, togglePlayback } from "./playback.js";
import {
  clearSelection,
  moveOperationSelection,
  moveTaskSelection,
  setSelectedPosition,
} from "./selection.js";
import { enclosingRanges } from "./source.js";
import { bindCheckbox, state, updateState } from "./state.js";
import { layer } from "./timeline.js";
import { showTooltip } from "./tooltip.js";
import { taskAxis, timeAxis } from "./view.js";

const DRAG_PIXELS = 4; // a shorter drag counts as a click
const SCROLL_MILLISECONDS = 400; // wheel events this soon after a page scroll do not zoom

/** @param {number} factor */
function zoomTime(factor) {
  const { cursorTime } = state;
  timeAxis.zoom(
    factor,
    cursorTime !== null && timeAxis.overlaps(cursorTime, cursorTime) ? cursorTime : timeAxis.center,
  );
}

function fitAll() {
  timeAxis.fit();
  taskAxis.fit();
}

function toggleCollectiveTraffic() {
  if (run.collectiveMessageCount > 0)
    updateState({ showCollectiveTraffic: !state.showCollectiveTraffic });
}

/** Selects the hit target's source lines, or clears the selection if there is no target. */
function selectHitTargetLines() {
  const { hitTarget } = state;
  updateState({
    selectedLines: hitTarget?.line
      ? (enclosingRanges.get(hitTarget.line) ?? [hitTarget.line, hitTarget.line])
      : null,
    status: hitTarget ? formatDetailLines(hitTarget.details) : "",
  });
}

/** @type {{keys: string[], button?: string, execute: () => void}[]} */
const COMMANDS = [
  { keys: ["+", "="], button: "zoom-in", execute: () => zoomTime(2) },
  { keys: ["-", "_"], button: "zoom-out", execute: () => zoomTime(1 / 2) },
  { keys: ["]"], button: "fewer-tasks", execute: () => taskAxis.zoom(2, taskAxis.begin) },
  { keys: ["["], button: "more-tasks", execute: () => taskAxis.zoom(1 / 2, taskAxis.begin) },
  { keys: ["0", "home"], button: "fit", execute: fitAll },
  { keys: ["n", "."], button: "step", execute: () => stepCursor(1) },
  { keys: ["p", ","], button: "step-back", execute: () => stepCursor(-1) },
  { keys: [" "], button: "play", execute: togglePlayback },
  { keys: ["arrowleft"], execute: () => timeAxis.pan(-timeAxis.length / 8) },
  { keys: ["arrowright"], execute: () => timeAxis.pan(timeAxis.length / 8) },
  { keys: ["arrowup"], execute: () => moveTaskSelection(-1) },
  { keys: ["arrowdown"], execute: () => moveTaskSelection(1) },
  { keys: ["shift+arrowleft"], execute: () => moveOperationSelection(-1) },
  { keys: ["shift+arrowright"], execute: () => moveOperationSelection(1) },
  { keys: ["enter"], execute: selectHitTargetLines },
  { keys: ["c"], execute: () => updateState({ showPath: !state.showPath }) },
  { keys: ["m"], execute: () => updateState({ showArrows: !state.showArrows }) },
  { keys: ["i"], execute: toggleCollectiveTraffic },
  { keys: ["escape"], execute: clearSelection },
];

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const modifier = event.shiftKey && event.key.length > 1 ? "shift+" : "";
  const key = modifier + event.key.toLowerCase();
  const command = COMMANDS.find(({ keys }) => keys.includes(key));
  // Keys with a default action (scrolling, activating a button) need focus on the canvas.
  const isGlobalKey = key === "escape" || (key.length === 1 && key !== " ");
  if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!isGlobalKey && event.target !== canvas) return;
  event.preventDefault();
  command.execute();
  updateState();
}

/**
 * @param {MouseEvent} event
 * @returns {import("./selection.js").Position | null} Null outside the plot.
 */
function getPointerPosition(event) {
  const [row, time] = [taskAxis.toValue(event.offsetY), timeAxis.toValue(event.offsetX)];
  const isInsidePlot =
    event.type !== "pointerleave" &&
    taskAxis.overlaps(row, row) &&
    isTaskInWindow(Math.floor(row)) &&
    timeAxis.overlaps(time, time);
  const task = Math.floor(row);
  return isInsidePlot ? { task, time, target: layer.hitTest(task, time) } : null;
}

/** @param {MouseEvent} event */
function updateHitTarget(event) {
  const hitTarget = getPointerPosition(event)?.target ?? null;
  showTooltip(event, hitTarget?.details ?? []);
  if (JSON.stringify(hitTarget) !== JSON.stringify(state.hitTarget)) updateState({ hitTarget });
}

/** @param {MouseEvent} event */
function handleClick(event) {
  if (taskAxis.toValue(event.offsetY) > taskAxis.end) {
    seekTo(Math.min(Math.max(timeAxis.toValue(event.offsetX), timeAxis.begin), lastWindowTime));
    return;
  }
  setSelectedPosition(getPointerPosition(event));
  updateHitTarget(event);
  selectHitTargetLines();
}

function initPointer() {
  /** @type {{x: number, y: number, moved: boolean} | null} */
  let drag = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    drag = { x: event.offsetX, y: event.offsetY, moved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!drag) {
      updateHitTarget(event);
    } else if (
      drag.moved ||
      Math.hypot(event.offsetX - drag.x, event.offsetY - drag.y) > DRAG_PIXELS
    ) {
      timeAxis.pan((drag.x - event.offsetX) / timeAxis.scale);
      taskAxis.pan((drag.y - event.offsetY) / taskAxis.scale);
      drag = { x: event.offsetX, y: event.offsetY, moved: true };
      showTooltip(event, []);
      updateState();
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (drag && !drag.moved) handleClick(event);
  });
  canvas.addEventListener("lostpointercapture", () => {
    drag = null;
  });
  canvas.addEventListener("pointerleave", updateHitTarget);
}

function initWheel() {
  let lastScrollTimestamp = -Infinity;
  addEventListener("scroll", () => {
    lastScrollTimestamp = performance.now();
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      const [axis, pixel] = event.shiftKey ? [taskAxis, event.offsetY] : [timeAxis, event.offsetX];
      const isHorizontal = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      const delta = isHorizontal ? event.deltaX : event.deltaY;
      const isZoomExhausted = axis.length === axis.maxLength && delta > 0;
      if (isZoomExhausted || performance.now() - lastScrollTimestamp < SCROLL_MILLISECONDS) return;
      event.preventDefault();
      if (isHorizontal && !event.shiftKey) axis.pan(delta / axis.scale);
      else axis.zoom(2 ** (-delta / (event.ctrlKey ? 80 : 240)), axis.toValue(pixel));
      updateState();
    },
    { passive: false },
  );
}

export function initControls() {
  for (const { button, execute } of COMMANDS) {
    if (!button) continue;
    getElement(button).addEventListener("click", () => {
      execute();
      updateState();
    });
  }
  addEventListener("keydown", handleKey);
  initPointer();
  initWheel();
  bindCheckbox(getElement("show-arrows"), "showArrows");
  bindCheckbox(getElement("show-collective-traffic"), "showCollectiveTraffic");
  bindCheckbox(getElement("show-path"), "showPath");
  getElement("task-zoom").hidden = timelineWindow.taskCount <= 16;
  getElement("arrows-toggle").hidden = !run.operations || run.messageCount === 0;
  getElement("collective-traffic-toggle").hidden = run.collectiveMessageCount === 0;
}
