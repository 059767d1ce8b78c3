/** @file The card of the communication matrix. */
import { attachKeyboardNavigation } from "./chart_navigation.js";
import { run } from "./data.js";
import {
  addCard,
  createCollapsedTable,
  createDataTable,
  createElement,
  createSvgElement,
  getElement,
} from "./dom.js";
import {
  formatBytes,
  formatCount,
  formatNumber,
  formatTaskBin,
  listTicks,
  roundUpTickInterval,
} from "./format.js";
import { addStateListener, bindCheckbox, state } from "./state.js";
import { attachTooltip } from "./tooltip.js";

const MATRIX_SIZE = Math.min(300, 120 + 25 * run.taskCount);
const MIN_CELL_OPACITY = 0.25;
const MATRIX_MARGIN = { left: 78, top: 44 };

/**
 * @param {number} cellSize
 * @returns {SVGElement[]}
 */
function createMatrixAxes(cellSize) {
  const step = Math.max(roundUpTickInterval(run.taskCount / (run.taskCount > 100 ? 5 : 10)), 1);
  const labels = listTicks(0, run.taskCount - 1, step).flatMap((task) => {
    const position = ((task + 0.5) / run.chartTasksPerBin) * cellSize;
    return [
      createSvgElement("text", { x: position, y: -8, "text-anchor": "middle" }, String(task)),
      createSvgElement("text", { x: -8, y: position + 4, "text-anchor": "end" }, String(task)),
    ];
  });
  const centered = { x: MATRIX_SIZE / 2, "text-anchor": "middle" };
  return [
    createSvgElement("rect", { class: "border", width: MATRIX_SIZE, height: MATRIX_SIZE }),
    createSvgElement("text", { ...centered, y: -28 }, `to ${run.taskNoun}`),
    createSvgElement(
      "text",
      { ...centered, y: -62, x: -centered.x, transform: "rotate(-90)" },
      `from ${run.taskNoun}`,
    ),
    ...labels,
  ];
}

/** @typedef {import("./data.js").MatrixCell} MatrixCell */

/**
 * @param {MatrixCell} cell
 * @returns {string[]}
 */
function describeMatrixCell([from, to, messageCount, bytes]) {
  return [
    `From ${formatTaskBin(from)} to ${formatTaskBin(to)}`,
    `${formatCount(messageCount, "message")}, ${formatBytes(bytes)}.`,
  ];
}

/** @returns {MatrixCell[]} Sorted, with the traffic inside collectives if that is enabled. */
function listMatrixCells() {
  /** @type {Map<number, MatrixCell>} */
  const cells = new Map();
  const addends = state.showCollectiveTraffic ? run.collectiveMatrix : [];
  for (const [from, to, messageCount, bytes] of [...run.matrix, ...addends]) {
    const index = from * run.taskTimes.length + to;
    const [, , previousCount, previousBytes] = cells.get(index) ?? [from, to, 0, 0];
    cells.set(index, [from, to, previousCount + messageCount, previousBytes + bytes]);
  }
  return [...cells.values()].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
}

/**
 * @param {string} maxLabel
 * @returns {HTMLElement}
 */
function createColorScale(maxLabel) {
  const gradient = createElement("span", {
    class: "gradient",
    style: `--min-opacity: ${100 * MIN_CELL_OPACITY}%`,
  });
  return createElement("div", { class: "color-scale" }, "0", gradient, maxLabel);
}

/**
 * @param {MatrixCell[]} matrix
 * @returns {HTMLElement}
 */
function createMatrixTable(matrix) {
  const rows = matrix.map(([from, to, messageCount, bytes]) => [
    formatTaskBin(from),
    formatTaskBin(to),
    formatNumber(messageCount, 15),
    formatBytes(bytes),
  ]);
  return createDataTable(["from", "to", "messages", "size"], rows);
}

/**
 * @param {MatrixCell[]} matrix
 * @param {boolean} hasBytes Whether the cells are weighted by bytes, or else by message count.
 * @returns {Element[]} The chart, and the elements below it.
 */
function createMatrixChart(matrix, hasBytes) {
  const weightIndex = hasBytes ? 3 : 2;
  const binCount = run.taskTimes.length;
  const cellSize = MATRIX_SIZE / binCount;
  const gap = cellSize > 10 ? 1 : 0;
  const maxWeight = Math.max(0, ...matrix.map((cell) => cell[weightIndex]));
  const cells = matrix.map((cell) => {
    const [from, to] = cell;
    const rect = createSvgElement("rect", {
      class: "cell",
      x: to * cellSize + gap,
      y: from * cellSize + gap,
      width: cellSize - 2 * gap,
      height: cellSize - 2 * gap,
      opacity: MIN_CELL_OPACITY + ((1 - MIN_CELL_OPACITY) * cell[weightIndex]) / maxWeight,
    });
    return attachTooltip(rect, () => describeMatrixCell(cell));
  });
  const cursor = createSvgElement("rect", { class: "cursor", width: cellSize, height: cellSize });
  const { left, top } = MATRIX_MARGIN;
  const chart = createSvgElement(
    "svg",
    {
      class: "matrix",
      style: `max-height: ${(MATRIX_SIZE + top) / 15}rem`,
      viewBox: `${-left} ${-top} ${MATRIX_SIZE + 2 * left} ${MATRIX_SIZE + top + 2}`,
    },
    ...createMatrixAxes(cellSize),
    ...cells,
    cursor,
  );
  const readout = attachKeyboardNavigation(chart, "The communication matrix", {
    rowCount: binCount,
    columnCount: binCount,
    selectCell(row, column) {
      cursor.setAttribute("transform", `translate(${column * cellSize} ${row * cellSize})`);
      const cell = matrix.find(([from, to]) => from === row && to === column);
      return describeMatrixCell(cell ?? [row, column, 0, 0]);
    },
  });
  const maxLabel = hasBytes ? formatBytes(maxWeight) : formatCount(maxWeight, "message");
  const table = createCollapsedTable(() => createMatrixTable(matrix));
  return matrix.length > 0 ? [chart, createColorScale(maxLabel), readout, table] : [chart, readout];
}

/**
 * @param {MatrixCell[]} matrix
 * @param {boolean} hasBytes
 * @returns {string}
 */
function formatMatrixNote(matrix, hasBytes) {
  if (matrix.length === 0) return "All messages of this run are inside collectives.";
  return [
    `The ${hasBytes ? "bytes" : "messages"} sent between each pair.`,
    ...(run.chartTasksPerBin > 1
      ? [`Aggregated: a row is ${formatCount(run.chartTasksPerBin, run.taskNoun)}.`]
      : []),
    ...(run.collectiveCount > 0
      ? [`Collectives are ${state.showCollectiveTraffic ? "included" : "left out"}.`]
      : []),
  ].join(" ");
}

export function showMatrix() {
  if (run.matrix.length + run.collectiveMatrix.length === 0) return;
  const checkbox = createElement("input", { type: "checkbox" });
  bindCheckbox(checkbox, "showCollectiveTraffic");
  const toggle = createElement("label", {}, checkbox, " Add the messages inside collectives");
  toggle.hidden = run.collectiveMatrix.length === 0;
  const content = createElement("div", { class: "content" });
  addCard({ id: "matrix" }, "Who sends to whom", "", toggle, content);
  const [, note] = getElement("matrix").children;
  const updateContent = () => {
    const matrix = listMatrixCells();
    const hasBytes = matrix.some(([, , , bytes]) => bytes > 0);
    note.textContent = formatMatrixNote(matrix, hasBytes);
    content.replaceChildren(...createMatrixChart(matrix, hasBytes));
  };
  updateContent();
  addStateListener((changes) => {
    if ("showCollectiveTraffic" in changes) updateContent();
  });
}
