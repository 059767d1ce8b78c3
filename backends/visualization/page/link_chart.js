/** @file A chart with a row for each link, over the time from 0 to `run.linksEnd`. */
import { createTimeRuler } from "./breakdown.js";
import { attachKeyboardNavigation } from "./chart_navigation.js";
import { run } from "./data.js";
import { createElement, createSvgElement, createSwatch } from "./dom.js";
import { formatLinkName, formatTime } from "./format.js";
import { attachTooltip } from "./tooltip.js";

/**
 * @typedef {object} LinkChartRow
 * @property {string} name
 * @property {string[]} totals One for each heading.
 * @property {SVGElement[]} layers With x in time bins, and y from 0 to 1.
 * @property {(timeBin: number) => string[]} describeBin Returns a title, and then sentences.
 */

/**
 * @param {number[]} heights From 0 to 1, by time bin.
 * @param {string} color
 * @returns {SVGElement}
 */
export function createStepArea(heights, color) {
  const outline = heights.map((height, bin) => `V${1 - height}H${bin + 1}`).join("");
  return createSvgElement("path", { d: `M0 1${outline}V1z`, fill: `var(--${color})` });
}

/**
 * @param {number} timeBin
 * @returns {string} The time of its center.
 */
export function formatBinTime(timeBin) {
  return formatTime((run.linksEnd * (timeBin + 0.5)) / run.linkBinCount);
}

/**
 * @param {LinkChartRow} row
 * @returns {SVGElement}
 */
function createRowPlot({ layers, describeBin }) {
  const plot = createSvgElement(
    "svg",
    { class: "link-load", viewBox: `0 0 ${run.linkBinCount} 1`, preserveAspectRatio: "none" },
    ...layers,
  );
  return attachTooltip(plot, (event) => {
    const { left, width } = plot.getBoundingClientRect();
    const timeBin = Math.floor(((event.clientX - left) / width) * run.linkBinCount);
    return describeBin(Math.min(Math.max(timeBin, 0), run.linkBinCount - 1));
  });
}

/**
 * @param {string[]} texts
 * @param {string} className
 * @returns {HTMLElement[]}
 */
function createGridCells(texts, className) {
  return texts.map((text) => createElement("span", { class: className }, text));
}

/**
 * @param {string} label The chart's accessible name.
 * @param {{rows: LinkChartRow[], headings: string[], fullScaleLabel: string,
 *   legend: [color: string, label: string][]}} content
 * @returns {HTMLElement[]} The chart, its legend and its readout.
 */
export function createLinkChart(label, { rows, headings, fullScaleLabel, legend }) {
  const plots = rows.map(createRowPlot);
  const cells = rows.flatMap(({ name, totals }, index) => [
    createElement("span", { class: "label" }, formatLinkName(name)),
    createElement("span", { class: "load-scale" }, ...createGridCells([fullScaleLabel, "0"], "")),
    plots[index],
    ...createGridCells(totals, "label total"),
  ]);
  const chart = createElement(
    "div",
    { class: "rows link-rows", style: `--totals: ${headings.length}` },
    ...createGridCells(["", "", "", ...headings], "heading"),
    ...cells,
    ...createGridCells(["", ""], ""),
    createTimeRuler(run.linksEnd),
  );
  const cursor = createSvgElement("rect", { class: "cursor", width: 1, height: 1 });
  const readout = attachKeyboardNavigation(chart, label, {
    rowCount: rows.length,
    columnCount: run.linkBinCount,
    selectCell(index, timeBin) {
      cursor.setAttribute("x", String(timeBin));
      plots[index].append(cursor);
      return rows[index].describeBin(timeBin);
    },
  });
  const entries = legend.map(([color, text]) => createElement("li", {}, createSwatch(color), text));
  return [chart, createElement("ul", { class: "legend" }, ...entries), readout];
}
