/** @file The difference between the critical paths of two points, by cause and by line. */
import { TIME_CATEGORIES, createStackedBar } from "../page/breakdown.js";
import { findMaxBy, sumTimes } from "../page/data.js";
import { createElement, createSwatch, getElement } from "../page/dom.js";
import { formatNumber, formatPercent, formatTime } from "../page/format.js";
import { formatPointLabel, getPointResult } from "./sweep_data.js";

/**
 * @typedef {import("../page/data.js").TimeBreakdown} TimeBreakdown
 * @typedef {import("./sweep_data.js").PointResult} PointResult
 * @typedef {import("./sweep_data.js").SweepData} SweepData
 * @typedef {{line: number, changes: TimeBreakdown}} LineChange `line` is 0 for all other lines.
 */

const MAX_COMPARED_LINES = 5;
const TIME_RESOLUTION = 0.0005; // half a picosecond: a smaller difference is a rounding error

/**
 * @param {TimeBreakdown} minuend
 * @param {TimeBreakdown} subtrahend
 * @returns {TimeBreakdown}
 */
function subtractTimes(minuend, subtrahend) {
  return Object.fromEntries(
    Object.keys({ ...minuend, ...subtrahend }).map((name) => [
      name,
      (minuend[name] ?? 0) - (subtrahend[name] ?? 0),
    ]),
  );
}

/**
 * @param {TimeBreakdown} changes
 * @param {number} sign 1 or -1.
 * @returns {TimeBreakdown} The magnitudes of the changes with that sign.
 */
function filterBySign(changes, sign) {
  return Object.fromEntries(
    Object.entries(changes).map(([name, time]) => [name, Math.max(sign * time, 0)]),
  );
}

/**
 * @param {TimeBreakdown} changes
 * @returns {number} The greater of the total increase and the total decrease.
 */
function getMagnitude(changes) {
  return Math.max(sumTimes(filterBySign(changes, 1)), sumTimes(filterBySign(changes, -1)));
}

/**
 * @param {number} time
 * @returns {string}
 */
function formatChange(time) {
  if (Math.abs(time) < TIME_RESOLUTION) return "0";
  return (time > 0 ? "+" : "−") + formatTime(Math.abs(time));
}

/**
 * @param {PointResult} a
 * @param {PointResult} b
 * @returns {LineChange[]} The largest first. They add up to the difference of the run times.
 */
function listLineChanges(a, b) {
  const listed = [...new Set([...a.lines.keys(), ...b.lines.keys()])]
    .filter((line) => [a, b].every(({ lines, hasAllLines }) => hasAllLines || lines.has(line)))
    .map((line) => ({
      line,
      changes: subtractTimes(b.lines.get(line) ?? {}, a.lines.get(line) ?? {}),
    }))
    .sort((first, second) => getMagnitude(second.changes) - getMagnitude(first.changes))
    .slice(0, MAX_COMPARED_LINES);
  const remainder = listed
    .map(({ changes }) => changes)
    .reduce(subtractTimes, subtractTimes(b.costs, a.costs));
  return [...listed, { line: 0, changes: remainder }].filter(
    ({ changes }) => getMagnitude(changes) >= TIME_RESOLUTION,
  );
}

/**
 * @param {PointResult} a
 * @param {PointResult} b
 * @param {LineChange[]} lineChanges
 * @returns {string}
 */
function describeDifference(a, b, lineChanges) {
  const difference = b.end - a.end;
  if (Math.abs(difference) < TIME_RESOLUTION) return "B takes as long as A.";
  const sign = Math.sign(difference);
  let ratio = "";
  if (a.end > 0) {
    ratio =
      b.end >= 2 * a.end
        ? ` (${formatNumber(b.end / a.end, 3)} times as long)`
        : ` (${formatPercent(Math.abs(difference) / a.end)})`;
  }
  const [cause, causeChange] = findMaxBy(
    Object.entries(subtractTimes(b.costs, a.costs)),
    ([, time]) => sign * time,
  );
  const { line, changes } = findMaxBy(lineChanges, (change) => sign * sumTimes(change.changes));
  return (
    `B takes ${formatTime(Math.abs(difference))} ${sign > 0 ? "more" : "less"} than A${ratio}. ` +
    `The main cause is ${TIME_CATEGORIES[cause].label} (${formatChange(causeChange)})` +
    (line ? `, and the main line is ${line} (${formatChange(sumTimes(changes))}).` : ".")
  );
}

/**
 * @param {string} id
 * @param {string[]} headings
 * @param {{cells: HTMLElement[], changes: TimeBreakdown}[]} rows Each ends with its change.
 * @returns {HTMLElement}
 */
function createChangeTable(id, headings, rows) {
  const maxMagnitude = Math.max(...rows.map(({ changes }) => getMagnitude(changes))) || 1;
  const headingCells = [...headings, "", "B − A"].map((heading, column) =>
    createElement("th", { scope: "col", class: column > 0 ? "numeric" : "" }, heading),
  );
  const bodyRows = rows.map(({ cells, changes }) => {
    const bars = [-1, 1].map((sign) => createStackedBar(filterBySign(changes, sign), maxMagnitude));
    return createElement(
      "tr",
      {},
      ...cells,
      createElement(
        "td",
        { class: "bar-cell" },
        createElement("div", { class: "difference" }, ...bars),
      ),
      createElement("td", { class: "numeric" }, formatChange(sumTimes(changes))),
    );
  });
  return createElement(
    "table",
    { id, class: "top-border" },
    createElement("thead", {}, createElement("tr", {}, ...headingCells)),
    createElement("tbody", {}, ...bodyRows),
  );
}

/**
 * @param {SweepData} sweep
 * @param {PointResult} a
 * @param {PointResult} b
 * @returns {HTMLElement[]}
 */
function createComparison(sweep, a, b) {
  const lineChanges = listLineChanges(a, b);
  const causeRows = sweep.costNames
    .filter((name) => a.costs[name] + b.costs[name] > 0)
    .map((name) => ({
      cells: [
        createElement("th", { scope: "row" }, createSwatch(name), TIME_CATEGORIES[name].label),
        ...[a, b].map(({ costs }) =>
          createElement("td", { class: "numeric" }, formatTime(costs[name])),
        ),
      ],
      changes: { [name]: b.costs[name] - a.costs[name] },
    }));
  const lineRows = lineChanges.map(({ line, changes }) => ({
    cells: [
      createElement("th", { scope: "row" }, line ? `line ${line}` : "other lines"),
      createElement("td", { class: "source-excerpt" }, sweep.source[line - 1]?.trim() ?? ""),
    ],
    changes,
  }));
  return [
    createElement("p", { id: "difference", role: "status" }, describeDifference(a, b, lineChanges)),
    createChangeTable("causes", ["Critical path", "A", "B"], causeRows),
    ...(lineRows.length > 0 ? [createChangeTable("lines", ["By line", ""], lineRows)] : []),
  ];
}

/**
 * @param {SweepData} sweep
 * @param {"baseline" | "selected"} role
 * @param {number} index
 * @returns {HTMLElement}
 */
function createPointSummary(sweep, role, index) {
  const { status, end } = getPointResult(sweep, index);
  const time = formatTime(end);
  const result = { ok: time, deadlock: `deadlock at ${time}`, error: "error" }[status];
  return createElement(
    "p",
    { id: `${role}-summary` },
    createElement("span", { class: `badge ${role}` }, role === "baseline" ? "A" : "B"),
    `${formatPointLabel(sweep, index)}: `,
    createElement("strong", { class: status === "ok" ? "" : "error" }, result),
  );
}

/**
 * @param {SweepData} sweep
 * @param {import("./sweep_data.js").PointSelection} selection
 */
export function showComparison(sweep, { baseline, selected }) {
  const [a, b] = [baseline, selected].map((index) => getPointResult(sweep, index));
  const isComparable = a.status === "ok" && b.status === "ok";
  const note = isComparable
    ? "Select another run to compare it with this baseline."
    : "Only runs that complete can be compared.";
  getElement("comparison").replaceChildren(
    createElement("h2", {}, "Comparison"),
    createPointSummary(sweep, "baseline", baseline),
    createPointSummary(sweep, "selected", selected),
    ...(isComparable && baseline !== selected
      ? createComparison(sweep, a, b)
      : [createElement("p", { class: "note" }, note)]),
  );
}
