/** @file The aggregated timeline: each activity's share of each cell. */
import { context, getRemPixels } from "./canvas.js";
import { lastWindowTask, lastWindowTime, regionPaths, run, timelineWindow } from "./data.js";
import {
  capitalize,
  formatCount,
  formatPercent,
  formatRegion,
  formatTask,
  formatTasks,
  formatTime,
} from "./format.js";
import { describeRangeNodes } from "./nodes.js";
import { isLineSelected, state } from "./state.js";
import { getActivityColors, parseRgb } from "./theme.js";
import { taskAxis, timeAxis } from "./view.js";

const grid = run.grid ?? { tasksPerBin: 1, timeBinCount: 1, lines: [], regionIds: [], shares: "" };
const shareBytes = atob(grid.shares);
const totalTaskBins = Math.ceil(timelineWindow.taskCount / grid.tasksPerBin);
const binDuration = timeAxis.maxLength / grid.timeBinCount;

/**
 * @param {number} taskBin
 * @param {number} [binCount]
 * @returns {[first: number, last: number]} The tasks of `binCount` rows of the grid.
 */
function getGridTasks(taskBin, binCount = 1) {
  const first = timelineWindow.firstTask + taskBin * grid.tasksPerBin;
  return [first, Math.min(first + binCount * grid.tasksPerBin - 1, lastWindowTask)];
}

/**
 * @param {number} task
 * @returns {number} Not rounded.
 */
function getTaskBinPosition(task) {
  return (task - timelineWindow.firstTask) / grid.tasksPerBin;
}

/**
 * @param {number} timeBin
 * @returns {number}
 */
function getBinBegin(timeBin) {
  return timelineWindow.begin + timeBin * binDuration;
}

/** @returns {boolean} Whether a task bin is tall enough to stack shares in. */
function isStacked() {
  return taskAxis.scale * grid.tasksPerBin >= 1.5 * getRemPixels();
}

/** @returns {number} The minimum count for a row height of one pixel. */
function getTaskBinsPerRow() {
  return Math.ceil(1 / (taskAxis.scale * grid.tasksPerBin));
}

/** @returns {number} The minimum count for a column width of one pixel. */
function getTimeBinsPerColumn() {
  return Math.ceil(1 / (timeAxis.scale * binDuration));
}

/**
 * @param {number} time
 * @returns {number}
 */
function getTimeBin(time) {
  const timeBin = Math.floor((time - timelineWindow.begin) / binDuration + 1e-9);
  return Math.min(Math.max(timeBin, 0), grid.timeBinCount - 1);
}

/**
 * The mean over a block of cells.
 * @param {number} taskBin The first.
 * @param {number} taskBinCount
 * @param {number} timeBin The first.
 * @param {number} timeBinCount
 * @returns {{shares: number[], selectedFraction: number}} The latter is the fraction of
 *   samples on the selected lines.
 */
function computeBlockMean(taskBin, taskBinCount, timeBin, timeBinCount) {
  const shares = run.activities.map(() => 0);
  let [weight, selectedFraction] = [0, 0];
  for (let row = taskBin; row < Math.min(taskBin + taskBinCount, totalTaskBins); row++) {
    const tasks = Math.min(grid.tasksPerBin, timelineWindow.taskCount - row * grid.tasksPerBin);
    for (
      let column = timeBin;
      column < Math.min(timeBin + timeBinCount, grid.timeBinCount);
      column++
    ) {
      const cell = row * grid.timeBinCount + column;
      for (let activity = 0; activity < shares.length; activity++) {
        shares[activity] += tasks * shareBytes.charCodeAt(cell * shares.length + activity);
      }
      if (isLineSelected(grid.lines[cell])) selectedFraction += tasks;
      weight += tasks;
    }
  }
  return {
    shares: shares.map((sum) => sum / 255 / weight),
    selectedFraction: selectedFraction / weight,
  };
}

/**
 * @param {number[]} shares
 * @returns {string} "compute 80%, await 20%"
 */
function formatShares(shares) {
  const labels = shares.flatMap((share, activity) =>
    share > 0 ? [`${run.activities[activity].label} ${formatPercent(share)}`] : [],
  );
  return labels.join(", ") || "finished";
}

/** @param {number} taskBin */
function paintStacked(taskBin) {
  const [first, last] = getGridTasks(taskBin);
  const rowHeight = (last + 1 - first) * taskAxis.scale;
  const [top, height] = [
    Math.round(taskAxis.toPixel(first) + 0.075 * rowHeight),
    Math.round(0.85 * rowHeight),
  ];
  const [timeBinCount, start, colors] = [
    getTimeBinsPerColumn(),
    getTimeBin(timeAxis.begin),
    getActivityColors(),
  ];
  for (
    let timeBin = start - (start % timeBinCount);
    timeBin <= getTimeBin(timeAxis.end);
    timeBin += timeBinCount
  ) {
    const { shares, selectedFraction } = computeBlockMean(taskBin, 1, timeBin, timeBinCount);
    const left = Math.round(timeAxis.toPixel(getBinBegin(timeBin)));
    const width =
      Math.round(
        timeAxis.toPixel(getBinBegin(Math.min(timeBin + timeBinCount, grid.timeBinCount))),
      ) - left;
    context.globalAlpha = state.selectedLines ? 0.2 + 0.8 * selectedFraction : 1;
    let y = top;
    shares.forEach((share, activity) => {
      if (share === 0) return;
      context.fillStyle = colors[`activity${activity}`];
      context.fillRect(left, y, width, share * height);
      y += share * height;
    });
  }
}

/** The grid rendered at one pixel per cell. `key` identifies the colors and selected lines. */
const blendCache = { canvas: document.createElement("canvas"), key: "" };

/** @param {string[]} colors */
function blendCells(colors) {
  const palette = colors.map(parseRgb);
  const image = new ImageData(grid.timeBinCount, totalTaskBins);
  grid.lines.forEach((line, cell) => {
    let [red, green, blue, sum] = [0, 0, 0, 0];
    for (let activity = 0; activity < palette.length; activity++) {
      const share = shareBytes.charCodeAt(cell * palette.length + activity);
      red += share * palette[activity][0];
      green += share * palette[activity][1];
      blue += share * palette[activity][2];
      sum += share;
    }
    const opacity = state.selectedLines && !isLineSelected(line) ? sum / 5 : sum;
    image.data.set([red / sum, green / sum, blue / sum, opacity], 4 * cell);
  });
  Object.assign(blendCache.canvas, { width: image.width, height: image.height });
  blendCache.canvas.getContext("2d")?.putImageData(image, 0, 0);
}

function paintBlended() {
  const colors = Object.values(getActivityColors()).slice(0, run.activities.length);
  const key = String([colors, state.selectedLines]);
  if (key !== blendCache.key) blendCells(colors);
  blendCache.key = key;
  context.imageSmoothingEnabled = getTimeBinsPerColumn() * getTaskBinsPerRow() > 1;
  context.drawImage(
    blendCache.canvas,
    timeAxis.toPixel(timelineWindow.begin),
    taskAxis.toPixel(timelineWindow.firstTask),
    timeAxis.maxLength * timeAxis.scale,
    totalTaskBins * grid.tasksPerBin * taskAxis.scale,
  );
}

/**
 * @param {number} task
 * @param {number} time
 * @returns {import("./state.js").HitTarget}
 */
function createCellTarget(task, time) {
  const [taskBinCount, timeBin] = [getTaskBinsPerRow(), getTimeBin(time)];
  const taskBin = Math.floor(getTaskBinPosition(task));
  const rowStart = taskBin - (taskBin % taskBinCount);
  const tasks = getGridTasks(rowStart, taskBinCount);
  const cell = taskBin * grid.timeBinCount + timeBin;
  const [begin, line] = [getBinBegin(timeBin), grid.lines[cell]];
  const location = `line ${line}${formatRegion(regionPaths.get(grid.regionIds[cell]))}`;
  const [first, last] = getGridTasks(taskBin);
  const details = [
    capitalize(formatTasks(tasks)),
    `From ${formatTime(begin, binDuration)}, for ${formatTime(binDuration)}.`,
    `${capitalize(formatShares(computeBlockMean(rowStart, taskBinCount, timeBin, 1).shares))}.`,
    ...(line ? [`Half-way through, ${formatTask((first + last) >> 1)} is at ${location}.`] : []),
    ...describeRangeNodes(tasks),
  ];
  return { tasks, begin, end: begin + binDuration, line, operationIndices: [], details };
}

/** @type {import("./operation_layer.js").Layer} */
export const aggregateLayer = {
  paint() {
    if (isStacked()) {
      const start = Math.floor(getTaskBinPosition(taskAxis.begin));
      const end = Math.min(getTaskBinPosition(taskAxis.end), totalTaskBins);
      for (let taskBin = start; taskBin < end; taskBin++) paintStacked(taskBin);
    } else {
      paintBlended();
    }
    return (
      `Aggregated: a row is ${formatCount(getTaskBinsPerRow() * grid.tasksPerBin, run.taskNoun)} ` +
      `and a column is ${formatTime(getTimeBinsPerColumn() * binDuration)}. Activities are ` +
      `${isStacked() ? "stacked" : "mixed"} by their share, and source lines are sampled.` +
      (state.showCollectiveTraffic ? " The run is too large for arrows: see the matrix." : "")
    );
  },

  getTasksPerRow: () => getTaskBinsPerRow() * grid.tasksPerBin,

  hitTest: createCellTarget,

  findAdjacentTarget: ({ tasks: [task], begin }, direction) =>
    createCellTarget(task, begin + direction * binDuration),

  findStepTime(time, direction) {
    const stride = 4 * getTimeBinsPerColumn() * binDuration;
    return Math.min(Math.max(time + direction * stride, timelineWindow.begin), lastWindowTime);
  },

  describeEventsAt: (time) => ({
    descriptions: [formatShares(computeBlockMean(0, totalTaskBins, getTimeBin(time), 1).shares)],
    eventCount: 1,
  }),

  listTaskLinesAt: (time) =>
    Array.from({ length: totalTaskBins }, (_, taskBin) => ({
      task: getGridTasks(taskBin)[0],
      line: grid.lines[taskBin * grid.timeBinCount + getTimeBin(time)],
    })),
};
