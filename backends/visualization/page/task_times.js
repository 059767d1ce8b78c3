/** @file The card of time per task, with the efficiency metrics. */
import { createMetrics, createStackedBar, createTimeRuler } from "./breakdown.js";
import { attachKeyboardNavigation } from "./chart_navigation.js";
import { getTaskRange, run } from "./data.js";
import { addCard, createElement, createSwatch } from "./dom.js";
import { capitalize, formatCount, formatPercent, formatTaskBin, formatTime } from "./format.js";
import { describeRangeNodes } from "./nodes.js";
import { attachTooltip } from "./tooltip.js";

/** @returns {HTMLElement[]} */
function createEfficiencyMetrics() {
  /** @type {[share: number | null, name: string, description: string][]} */
  const metrics = [
    [run.loadBalance, "load balance", "mean ÷ longest computation"],
    [run.communicationEfficiency, "communication efficiency", "longest computation ÷ run time"],
    [run.parallelEfficiency, "parallel efficiency", "the product of those two"],
  ];
  if (run.parallelEfficiency === null) return [];
  return [createMetrics(metrics.map(([share, ...texts]) => [formatPercent(share ?? 0), ...texts]))];
}

/**
 * @param {number} taskBin
 * @returns {string[]}
 */
function describeTaskTimes(taskBin) {
  const times = Object.entries(run.taskTimes[taskBin]).map(
    ([name, time]) => `${capitalize(name)}: ${formatTime(time)}.`,
  );
  const nodes = describeRangeNodes(getTaskRange(taskBin, run.chartTasksPerBin));
  return [capitalize(formatTaskBin(taskBin)), ...times, ...nodes];
}

export function showTaskTimes() {
  if (run.end === 0) return;
  const rowCount = run.taskTimes.length;
  const labelInterval = rowCount > 12 ? Math.ceil(rowCount / 8) : 1;
  const bars = run.taskTimes.map((breakdown, taskBin) =>
    attachTooltip(createStackedBar(breakdown, run.end), () => describeTaskTimes(taskBin)),
  );
  const rows = bars.flatMap((bar, taskBin) => [
    createElement(
      "span",
      { class: "label" },
      taskBin % labelInterval === 0 ? formatTaskBin(taskBin) : "",
    ),
    bar,
  ]);
  const chart = createElement(
    "div",
    { class: "rows", style: `--row: ${Math.min(2.6, 16 / rowCount)}rem` },
    ...rows,
    createElement("span"),
    createTimeRuler(run.end),
  );
  const title = `Time per ${run.taskNoun}`;
  const cursor = createElement("div", { class: "cursor" });
  const readout = attachKeyboardNavigation(chart, title, {
    rowCount,
    columnCount: 1,
    selectCell(taskBin) {
      bars[taskBin].append(cursor);
      return describeTaskTimes(taskBin);
    },
  });
  const legendEntries = Object.keys(run.taskTimes[0])
    .filter((name) => run.taskTimes.some((breakdown) => breakdown[name] > 0))
    .map((name) => createElement("li", {}, createSwatch(name), name));
  const note =
    run.chartTasksPerBin > 1
      ? `Aggregated: each bar is the mean of ${formatCount(run.chartTasksPerBin, run.taskNoun)}.`
      : `How each ${run.taskNoun} spends the run.`;
  addCard(
    { id: "task-times" },
    title,
    note,
    chart,
    createElement("ul", { class: "legend" }, ...legendEntries),
    readout,
    ...createEfficiencyMetrics(),
  );
}
