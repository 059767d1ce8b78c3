/** @file Paints the timeline, with its legend and notes, whenever anything changes. */
import { aggregateLayer } from "./aggregate_layer.js";
import { canvas, context, getRemPixels } from "./canvas.js";
import { lastWindowTask, run, timelineWindow } from "./data.js";
import { createElement, createSwatch, getElement } from "./dom.js";
import { formatCount, formatTask, formatTasks, formatTime } from "./format.js";
import { measureNodeAxis } from "./nodes.js";
import { operationLayer } from "./operation_layer.js";
import { blockingMemberIndices } from "./operations.js";
import {
  paintCellHighlight,
  paintCriticalPath,
  paintTaskAxis,
  paintTimeAxis,
  paintTimeCursor,
  paintWaitForEdges,
} from "./overlays.js";
import { addStateListener, state } from "./state.js";
import { taskAxis, timeAxis } from "./view.js";
import { initViewCommand } from "./view_command.js";

export const layer = run.grid ? aggregateLayer : operationLayer;

const HINT = "Point for details. Click an operation or a line to find the other. Scroll to zoom.";

/** Sizes and clears the canvas, and positions the axes in it. */
function layOutCanvas() {
  const { clientWidth, clientHeight } = getElement("plot");
  const remPixels = getRemPixels();
  // A fractional CSS size would blur the canvas.
  Object.assign(canvas.style, { width: `${clientWidth}px`, height: `${clientHeight}px` });
  canvas.width = Math.round(clientWidth * devicePixelRatio);
  canvas.height = Math.round(clientHeight * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `${0.9 * remPixels}px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  timeAxis.pixelOrigin = Math.ceil(
    context.measureText(formatTask(lastWindowTask)).width + remPixels + measureNodeAxis(),
  );
  timeAxis.pixelLength = Math.max(clientWidth - timeAxis.pixelOrigin - 1.8 * remPixels, 1);
  taskAxis.pixelOrigin = 0.5 * remPixels;
  taskAxis.pixelLength = Math.max(clientHeight - 2.3 * remPixels, 1);
}

/** @returns {string} */
function formatPathNote() {
  if (!state.showPath || run.steps.length === run.stepCount) return "";
  return ` The critical path is sampled from its ${formatCount(run.stepCount, "step")}.`;
}

/** @returns {string} */
function formatWindowNote() {
  if (!run.window) return "";
  const { firstTask, begin, end } = run.window;
  const [from, to] = [begin, end].map((time) => formatTime(time, (end - begin) / 100));
  return (
    `The timeline has only ${formatTasks([firstTask, lastWindowTask])} from ${from} to ${to}. ` +
    "The rest of the page covers the whole run. "
  );
}

function paintTimeline() {
  layOutCanvas();
  paintTimeAxis();
  paintTaskAxis();
  context.beginPath();
  context.rect(
    timeAxis.pixelOrigin - 2,
    taskAxis.pixelOrigin,
    timeAxis.pixelLength + 8,
    taskAxis.pixelLength,
  );
  context.clip();
  const note = formatWindowNote() + layer.paint() + formatPathNote();
  if (state.showPath) paintCriticalPath();
  paintWaitForEdges();
  paintTimeCursor();
  if (state.cursorTime !== null) layer.paintMessagesInFlight?.(state.cursorTime);
  paintCellHighlight();

  const resolution = timeAxis.length / 100;
  const end = Math.max(Math.min(timeAxis.end, run.end), timeAxis.begin);
  getElement("visible-range").textContent =
    end > 0 ? `${formatTime(timeAxis.begin, resolution)} to ${formatTime(end, resolution)}` : "";
  getElement("timeline-note").textContent = note;
  getElement("timeline-note").hidden = note === "";
}

function showLegend() {
  const colors = run.activities.flatMap(({ label, isUsed }, index) =>
    isUsed ? [[`activity${index}`, label]] : [],
  );
  if (run.secondaryCompute.line)
    colors.splice(1, 0, ["secondary-compute", `compute, line ${run.secondaryCompute.line}`]);
  /** @type {[shown: unknown, style: string, label: string][]} */
  const strokes = [
    [run.operations && run.messageCount && state.showArrows, "message", "message"],
    [
      run.collectiveMessages && state.showCollectiveTraffic,
      "collective-message",
      "message inside a collective",
    ],
    [blockingMemberIndices.length, "collective", "one collective"],
    [run.operations && run.deadlockedCount, "wait-for", "waits for"],
    [state.showPath, "path", "critical path"],
  ];
  getElement("legend").replaceChildren(
    ...colors.map(([color, label]) => createElement("li", {}, createSwatch(color), label)),
    ...strokes.flatMap(([isShown, style, label]) =>
      isShown
        ? [createElement("li", {}, createElement("span", { class: `stroke ${style}` }), label)]
        : [],
    ),
  );
}

export function initTimeline() {
  let frameRequest = 0;
  getElement("plot").style.setProperty("--rows", String(timelineWindow.taskCount));
  getElement("status").textContent = HINT;
  addStateListener((changes) => {
    if ("status" in changes) getElement("status").textContent = state.status || HINT;
    if ("showArrows" in changes || "showCollectiveTraffic" in changes || "showPath" in changes)
      showLegend();
    // A pending request must stay: playback updates the state in every frame, before the paint.
    frameRequest ||= requestAnimationFrame(() => {
      frameRequest = 0;
      paintTimeline();
    });
  });
  showLegend();
  if (run.grid) initViewCommand();
  new ResizeObserver(paintTimeline).observe(getElement("plot"));
}
