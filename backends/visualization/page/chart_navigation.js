/** @file Keyboard access to the charts below the timeline. */
import { createElement } from "./dom.js";
import { formatDetailLines } from "./format.js";

/** @type {Record<string, [rows: number, columns: number]>} */
const ARROW_OFFSETS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
const SHIFT_STRIDE = 10;
const NAVIGATION_HINT = "For numbers, point at the chart, or focus it and use the arrow keys.";

/**
 * @typedef {object} ChartGrid
 * @property {number} rowCount
 * @property {number} columnCount
 * @property {(row: number, column: number) => string[]} selectCell Moves the chart's `.cursor`
 *   element to the cell, and returns a title and sentences that describe the cell.
 */

/**
 * Makes `chart` one tab stop, in which the arrow keys select a cell.
 * @param {HTMLElement | SVGElement} chart
 * @param {string} label The chart's accessible name.
 * @param {ChartGrid} grid
 * @returns {HTMLElement} The live region that describes the selected cell.
 */
export function attachKeyboardNavigation(chart, label, { rowCount, columnCount, selectCell }) {
  const readout = createElement("p", { class: "readout note", role: "status" }, NAVIGATION_HINT);
  let [row, column] = [0, 0];
  const showCell = () => {
    readout.textContent = formatDetailLines(selectCell(row, column));
  };
  Object.assign(chart, { tabIndex: 0, role: "application", ariaLabel: label });
  /** @type {GlobalEventHandlers} */
  const target = chart;
  target.addEventListener("focus", showCell);
  target.addEventListener("blur", () => {
    readout.textContent = NAVIGATION_HINT;
  });
  target.addEventListener("keydown", (event) => {
    const offset = ARROW_OFFSETS[event.key];
    if (!offset || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const stride = event.shiftKey ? SHIFT_STRIDE : 1;
    row = Math.min(Math.max(row + stride * offset[0], 0), rowCount - 1);
    column = Math.min(Math.max(column + stride * offset[1], 0), columnCount - 1);
    showCell();
  });
  return readout;
}
