/** @file Timeline overlays: axes, critical path, wait-for edges and time cursor. */
import { addLine, beginStyledPath, context, fillArrowhead, getRemPixels } from "./canvas.js";
import { DEADLOCKED, run } from "./data.js";
import { formatTask, formatTime, listTicks, roundUpTickInterval } from "./format.js";
import { paintNodeAxis } from "./nodes.js";
import { state } from "./state.js";
import { getBarHalfHeight, getRowCenter, taskAxis, timeAxis } from "./view.js";

export function paintTimeAxis() {
  const remPixels = getRemPixels();
  const bottom = taskAxis.pixelOrigin + taskAxis.pixelLength;
  const maxLabelWidth = context.measureText(formatTime(timeAxis.end, timeAxis.length / 20)).width;
  const tickInterval = roundUpTickInterval((maxLabelWidth + 2 * remPixels) / timeAxis.scale);
  const times = listTicks(timeAxis.begin, Math.min(timeAxis.end, run.end), tickInterval);
  beginStyledPath("border");
  for (const x of times.map((time) => Math.round(timeAxis.toPixel(time)) + 0.5)) {
    addLine(x, taskAxis.pixelOrigin, x, bottom + remPixels / 3);
  }
  addLine(timeAxis.pixelOrigin, bottom, timeAxis.pixelOrigin + timeAxis.pixelLength, bottom);
  context.stroke();
  beginStyledPath("muted");
  context.textAlign = "center";
  for (const time of times) {
    context.fillText(formatTime(time, tickInterval), timeAxis.toPixel(time), bottom + remPixels);
  }
}

export function paintTaskAxis() {
  const remPixels = getRemPixels();
  const tickInterval = Math.max(
    roundUpTickInterval(((taskAxis.length > 32 ? 2 : 1.2) * remPixels) / taskAxis.scale),
    1,
  );
  const tasks = listTicks(taskAxis.begin - 0.5, taskAxis.end - 0.5, tickInterval).map(Math.abs);
  paintNodeAxis(tasks);
  context.textAlign = "right";
  for (const task of tasks) {
    beginStyledPath(task === run.straggler?.task ? "error" : "muted");
    context.fillText(formatTask(task), timeAxis.pixelOrigin - remPixels / 2, getRowCenter(task));
  }
}

/**
 * Whether a thick line through `steps` would leave the bars visible.
 * @param {typeof run.steps} steps
 * @returns {boolean}
 */
export function isPathLegible(steps) {
  const rowDistance = steps.reduce((sum, [from, , to]) => sum + Math.abs(to - from), 0);
  return steps.length < 2000 && rowDistance < 25 * run.taskCount;
}

/** Follows the message arrows and the lower edge of the bars, where it covers no label. */
export function paintCriticalPath() {
  const steps = run.steps.filter(([, begin, , end]) => timeAxis.overlaps(begin, end));
  const halfHeight = run.grid ? 0 : getBarHalfHeight();
  /** @type {[color: string, width: number][]} */
  const strokes = isPathLegible(steps)
    ? [
        ["card", 0.34],
        ["path", 0.22],
      ]
    : [["path", 0.05]];
  context.lineCap = context.lineJoin = "round";
  for (const [color, width] of strokes) {
    beginStyledPath(color, width);
    for (const [from, begin, to, end] of steps) {
      const [left, right] = [timeAxis.toPixel(begin), timeAxis.toPixel(end)];
      context.beginPath();
      context.moveTo(left, getRowCenter(from) + halfHeight);
      if (to < from) context.lineTo(left, getRowCenter(from) - halfHeight);
      if (to > from) context.lineTo(right, getRowCenter(to) - halfHeight);
      context.lineTo(right, getRowCenter(to) + halfHeight);
      context.stroke();
    }
  }
  context.lineCap = "butt";
}

/** Downward and upward arrows curve in opposite directions, so that they do not overlap. */
export function paintWaitForEdges() {
  const remPixels = getRemPixels();
  if (taskAxis.scale < 5) {
    // Rows are too thin for arrows: mark each deadlocked task with a 4-pixel bar.
    beginStyledPath(`activity${DEADLOCKED}`);
    for (const { task } of run.blockedTasks) {
      context.fillRect(
        timeAxis.toPixel(run.end),
        getRowCenter(task) - 2,
        (run.axisDuration - run.end) * timeAxis.scale,
        4,
      );
    }
    return;
  }
  beginStyledPath("text", 0.13);
  for (const { task, waitsFor } of run.blockedTasks) {
    if (waitsFor >= run.taskCount) continue;
    const direction = waitsFor > task ? 1 : -1;
    const x = timeAxis.toPixel(run.axisDuration) - (2.6 + 0.8 * direction) * remPixels;
    const [from, to] = [
      getRowCenter(task) + direction * getBarHalfHeight(),
      getRowCenter(waitsFor) - direction * getBarHalfHeight(),
    ];
    const curveOffset = direction * Math.min(Math.abs(to - from) / 3, 2.6 * remPixels);
    context.setLineDash([remPixels / 2.5, remPixels / 5]);
    context.beginPath();
    context.moveTo(x, from);
    context.quadraticCurveTo(x - curveOffset, (from + to) / 2, x, to);
    context.stroke();
    fillArrowhead(x, to, Math.atan2((to - from) / 2, curveOffset), 0.7 * remPixels);
  }
}

/** Also dims everything after the cursor time. */
export function paintTimeCursor() {
  if (state.cursorTime === null) return;
  const x = timeAxis.toPixel(state.cursorTime);
  const left = Math.max(x + 0.3 * getRemPixels(), 0);
  beginStyledPath("card");
  context.globalAlpha = 0.72;
  context.fillRect(
    left,
    taskAxis.pixelOrigin,
    context.canvas.clientWidth,
    taskAxis.pixelLength - 1,
  );
  beginStyledPath("accent", 0.14);
  addLine(x, taskAxis.pixelOrigin, x, taskAxis.pixelOrigin + taskAxis.pixelLength);
  context.stroke();
}

/** Outlines a grid cell. The operation layer paints its own highlight. */
export function paintCellHighlight() {
  if (!state.hitTarget || state.hitTarget.operationIndices.length > 0) return;
  const {
    tasks: [first, last],
    begin,
    end,
  } = state.hitTarget;
  beginStyledPath("text", 0.1);
  context.strokeRect(
    timeAxis.toPixel(begin) - 1,
    taskAxis.toPixel(first),
    (end - begin) * timeAxis.scale + 2,
    (last + 1 - first) * taskAxis.scale,
  );
}
