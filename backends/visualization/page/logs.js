/** @file The cards of the pattern's own output: LOGS tables and OUTPUTS lines. */
import { run } from "./data.js";
import {
  addCard,
  createCollapsedTable,
  createDataTable,
  createElement,
  createSvgElement,
} from "./dom.js";
import { formatCount, formatNumber, formatTask, listTicks, roundUpTickInterval } from "./format.js";
import { attachTooltip } from "./tooltip.js";

const PLOT = { width: 600, height: 250, left: 72, right: 570, top: 28, bottom: 200 };
const MAX_PLOTS_PER_TABLE = 4;

/**
 * @typedef {import("./data.js").LogColumn} LogColumn
 * @typedef {{toPosition: (value: number) => number, tickValues: number[], note: string}} PlotScale
 */

/**
 * Logarithmic where the values spread over orders of magnitude, as message sizes do.
 * @param {number[]} values
 * @param {number} from The position of the low end.
 * @param {number} to
 * @returns {PlotScale}
 */
function createScale(values, from, to) {
  const sorted = [...values].sort((a, b) => a - b);
  const [min, max] = [sorted[0], sorted[sorted.length - 1]];
  const minPositive = sorted.find((value) => value > 0) ?? 1;
  const median = sorted[sorted.length >> 1];
  if (min >= 0 && max > 100 * minPositive && median < max / 5) {
    const low = Math.floor(Math.log10(minPositive));
    const high = Math.log10(max);
    // Zero, which has no logarithm, is plotted at an extra tick before the first power of ten.
    const start = min === 0 ? low - (high - low) / 12 : low;
    const powers = listTicks(low, high, Math.ceil((high - low) / 6)).map((power) => 10 ** power);
    return {
      toPosition: (value) =>
        from + ((to - from) * (Math.max(Math.log10(value), start) - start)) / (high - start),
      tickValues: min === 0 ? [0, ...powers] : powers,
      note: ", log scale",
    };
  }
  const [low, high] = [Math.min(min, 0), Math.max(max, 0) || 1];
  return {
    toPosition: (value) => from + ((to - from) * (value - low)) / (high - low),
    tickValues: listTicks(low, high, roundUpTickInterval((high - low) / 6)),
    note: "",
  };
}

/**
 * @param {LogColumn} column
 * @returns {string}
 */
function formatHeading({ title, aggregate }) {
  return ["all data", "only value", ""].includes(aggregate) ? title : `${title} (${aggregate})`;
}

/**
 * @param {number} value
 * @returns {string}
 */
function formatTickLabel(value) {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e9 || (magnitude > 0 && magnitude < 1e-4))
    return Number(value.toPrecision(6)).toExponential();
  return magnitude >= 1e6 ? `${formatNumber(value / 1e6, 6)}M` : formatNumber(value + 0, 6);
}

/**
 * @param {LogColumn} xColumn
 * @param {LogColumn} yColumn
 * @returns {SVGElement[]} One plot, or none if there are fewer than two points.
 */
function createPlot(xColumn, yColumn) {
  const points = yColumn.values.flatMap((y, row) => {
    const x = xColumn.values[row] ?? null;
    return x === null || y === null ? [] : [{ x, y }];
  });
  if (points.length < 2) return [];
  const { width, height, left, right, top, bottom } = PLOT;
  const xScale = createScale(
    points.map(({ x }) => x),
    left,
    right,
  );
  const yScale = createScale(
    points.map(({ y }) => y),
    bottom,
    top,
  );
  const isIncreasing = points.every(({ x }, row) => row === 0 || x > points[row - 1].x);
  const line = points
    .map(({ x, y }) => `${xScale.toPosition(x)},${yScale.toPosition(y)}`)
    .join(" ");
  return [
    createSvgElement(
      "svg",
      {
        class: "plot",
        role: "img",
        "aria-label": formatHeading(yColumn),
        viewBox: `0 0 ${width} ${height}`,
      },
      ...xScale.tickValues.flatMap((x) => [
        createSvgElement("path", {
          class: "border",
          d: `M${xScale.toPosition(x)} ${top}V${bottom}`,
        }),
        createSvgElement(
          "text",
          { x: xScale.toPosition(x), y: bottom + 18, "text-anchor": "middle" },
          formatTickLabel(x),
        ),
      ]),
      ...yScale.tickValues.flatMap((y) => [
        createSvgElement("path", {
          class: "border",
          d: `M${left} ${yScale.toPosition(y)}H${right}`,
        }),
        createSvgElement(
          "text",
          { x: left - 8, y: yScale.toPosition(y) + 4, "text-anchor": "end" },
          formatTickLabel(y),
        ),
      ]),
      createSvgElement("text", { x: left, y: 14 }, formatHeading(yColumn) + yScale.note),
      createSvgElement(
        "text",
        { x: right, y: height - 8, "text-anchor": "end" },
        formatHeading(xColumn) + xScale.note,
      ),
      createSvgElement("polyline", {
        points: isIncreasing ? line : "",
        fill: "none",
        stroke: "var(--accent)",
      }),
      ...points.map(({ x, y }) =>
        attachTooltip(
          createSvgElement("circle", {
            cx: xScale.toPosition(x),
            cy: yScale.toPosition(y),
            r: points.length > 60 ? 2 : 3.5,
            fill: "var(--accent)",
          }),
          () => [
            `${formatHeading(yColumn)}: ${formatNumber(y, 10)}`,
            `${formatHeading(xColumn)}: ${formatNumber(x, 10)}`,
          ],
        ),
      ),
    ),
  ];
}

/**
 * @param {LogColumn[]} columns
 * @param {number} length
 * @returns {HTMLElement}
 */
function createValueTable(columns, length) {
  const rows = Array.from({ length }, (_, row) =>
    columns.map(({ values }) => {
      const value = values[row] ?? null;
      return value === null ? "" : formatNumber(value, 10);
    }),
  );
  return createDataTable(columns.map(formatHeading), rows);
}

/**
 * Each column is plotted against the first, and a lone column against the row's number.
 * @param {import("./data.js").LogTable} table
 */
function showLog({ task, rowCount, stride, columnCount, columns }) {
  const length = Math.ceil(rowCount / stride);
  const rowNumbers = { title: "row", aggregate: "", values: listTicks(0, rowCount - 1, stride) };
  const [xColumn, ...yColumns] = columns.length > 1 ? columns : [rowNumbers, ...columns];
  const plots = yColumns
    .slice(0, MAX_PLOTS_PER_TABLE)
    .flatMap((column) => createPlot(xColumn, column));
  const createTable = () => createValueTable(columns, length);
  const notes = [
    `${formatCount(rowCount, "row")} from LOGS${stride > 1 ? `, sampled down to ${length}` : ""}.`,
    columnCount > columns.length ? `The first ${columns.length} of ${columnCount} columns.` : "",
    run.logCount > run.logs.length ? `${run.logs.length} of ${run.logCount} tables shown.` : "",
  ];
  addCard(
    { class: "log" },
    `Logged by ${formatTask(task)}`,
    notes.join(" ").trim(),
    ...plots,
    plots.length ? createCollapsedTable(createTable) : createTable(),
  );
}

export function showLogs() {
  run.logs.forEach(showLog);
  if (run.outputCount === 0) return;
  const first = run.outputs.length < run.outputCount ? `The first ${run.outputs.length} of ` : "";
  addCard(
    { id: "outputs" },
    "Output",
    `${first}${formatCount(run.outputCount, "line")} from OUTPUTS.`,
    createElement(
      "pre",
      { tabindex: 0 },
      run.outputs.map(([task, text]) => `${formatTask(task)}: ${text}`).join("\n"),
    ),
  );
}
