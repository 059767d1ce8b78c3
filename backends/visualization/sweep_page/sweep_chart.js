/** @file The chart, in which a click selects the nearest point. */
import { findMaxBy } from "../page/data.js";
import { createSvgElement, getElement } from "../page/dom.js";
import { formatTime } from "../page/format.js";
import { attachTooltip } from "../page/tooltip.js";
import { formatPointLabel, getPointResult, getValueIndex, replaceValue } from "./sweep_data.js";

/**
 * @typedef {import("./sweep_data.js").PointSelection} PointSelection
 * @typedef {import("./sweep_data.js").SweepData} SweepData
 */

const MAX_POINTER_DISTANCE = 90; // in the chart's coordinates

/**
 * @param {SweepData["positions"]} positions
 * @param {"selected" | "baseline"} role
 * @returns {SVGElement[]}
 */
function createMarks(positions, role) {
  const [label, radius, labelOffset] = role === "selected" ? ["B", 10, -11] : ["A", 13, 24];
  return positions.map(([, x, y]) =>
    createSvgElement(
      "g",
      { class: `mark ${role}` },
      createSvgElement("circle", { class: "halo", cx: x, cy: y, r: radius }),
      createSvgElement("circle", { cx: x, cy: y, r: radius }),
      createSvgElement("text", { x: x + 9, y: y + labelOffset }, label),
    ),
  );
}

/**
 * @param {SweepData} sweep
 * @param {PointSelection} selection Read at each event.
 * @param {(changes: Partial<PointSelection>) => void} select
 * @returns {() => void} Redraws the marks of `selection`.
 */
export function showSweepChart(sweep, selection, select) {
  const parsed = new DOMParser().parseFromString(sweep.chart, "image/svg+xml").documentElement;
  const svg = /** @type {SVGSVGElement} */ (/** @type {Element} */ (parsed));
  const marks = createSvgElement("g");
  const seeds = sweep.dimensions.slice(1).find(({ isSeed }) => isSeed);

  /** @type {(event: MouseEvent) => number | null} */
  const findPoint = ({ clientX, clientY }) => {
    if (sweep.positions.length === 0) return null;
    const pointer = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM()?.inverse());
    /** @type {(position: number[]) => number} */
    const getDistance = ([, x, y]) => Math.hypot(x - pointer.x, y - pointer.y);
    const nearest = findMaxBy(sweep.positions, (position) => -getDistance(position));
    if (getDistance(nearest) > MAX_POINTER_DISTANCE) return null;
    const [index] = nearest;
    return seeds ? replaceValue(seeds, index, getValueIndex(seeds, selection.selected)) : index;
  };

  attachTooltip(svg, (event) => {
    const index = findPoint(event);
    if (index === null) return [];
    const { status, end } = getPointResult(sweep, index);
    return [formatPointLabel(sweep, index), status === "ok" ? formatTime(end) : status];
  });
  svg.addEventListener("click", (event) => {
    const index = findPoint(event);
    if (index !== null) select({ [event.shiftKey ? "baseline" : "selected"]: index });
  });
  svg.querySelector("title")?.remove();
  svg.setAttribute("aria-label", `Chart of the sweep of ${sweep.name}`);
  svg.append(marks);
  getElement("chart").replaceChildren(svg);

  /** @type {(role: "selected" | "baseline") => SVGElement[]} */
  const markRole = (role) => {
    const drawnIndex = seeds ? replaceValue(seeds, selection[role], 0) : selection[role];
    return createMarks(
      sweep.positions.filter(([index, , , isMarked]) => isMarked && index === drawnIndex),
      role,
    );
  };
  return () => marks.replaceChildren(...markRole("baseline"), ...markRole("selected"));
}
