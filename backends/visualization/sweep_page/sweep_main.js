/** @file Builds the page of a sweep. */
import { findMaxBy, run } from "../page/data.js";
import { getElement } from "../page/dom.js";
import { initTheme } from "../page/theme.js";
import { showComparison } from "./comparison.js";
import { initFrameTheme, showRunPage, showSelectedRun } from "./run_frame.js";
import { showSliders } from "./sliders.js";
import { showSweepChart } from "./sweep_chart.js";
import { getPointResult, getValueIndex, replaceValue } from "./sweep_data.js";

/**
 * @typedef {import("./sweep_data.js").PointSelection} PointSelection
 * @typedef {import("./sweep_data.js").SweepData} SweepData
 */

/**
 * The first and the last completed point, preferring those with a timeline. If the chart shows
 * means over seeds, both have the seed whose baseline is nearest to its mean.
 * @param {SweepData} sweep
 * @returns {PointSelection}
 */
function chooseInitialSelection(sweep) {
  const completed = sweep.runs
    .map(([index]) => index)
    .filter((index) => sweep.points[index][0] === "ok");
  const [baseline, selected] = [completed[0] ?? 0, completed.at(-1) ?? 0];
  const seeds = sweep.dimensions.slice(1).find(({ isSeed }) => isSeed);
  if (!seeds || completed.length === 0) return { baseline, selected };
  const completedSet = new Set(completed);
  const candidates = seeds.values
    .map((_, seedIndex) => replaceValue(seeds, baseline, seedIndex))
    .filter((index) => completedSet.has(index))
    .map((index) => ({ index, end: getPointResult(sweep, index).end }));
  const mean = candidates.reduce((sum, { end }) => sum + end, 0) / candidates.length;
  const typical = findMaxBy(candidates, ({ end }) => -Math.abs(end - mean)).index;
  const partner = replaceValue(seeds, selected, getValueIndex(seeds, typical));
  const isUsable = completedSet.has(partner) && partner !== typical;
  return { baseline: typical, selected: isUsable ? partner : selected };
}

/**
 * Draws `sweep`, and replaces any earlier one.
 * @param {SweepData} sweep
 */
function showSweep(sweep) {
  const selection = chooseInitialSelection(sweep);
  /** @type {(changes: Partial<PointSelection>) => void} */
  const select = (changes) => {
    Object.assign(selection, changes);
    updateMarks();
    updateSliders();
    showComparison(sweep, selection);
    if ("selected" in changes) showSelectedRun(sweep, selection.selected, select);
  };
  const updateMarks = showSweepChart(sweep, selection, select);
  const updateSliders = showSliders(sweep, selection, select);
  document.title = `${sweep.name} – ncsim`;
  getElement("name").textContent = sweep.name;
  getElement("command").textContent = sweep.command;
  getElement("version").textContent = `Simulated by ncsim ${sweep.version}.`;
  getElement("set-baseline").onclick = () => select({ baseline: selection.selected });
  select(selection);
}

initTheme();
initFrameTheme();
// data.js parses the embedded JSON, which here is a sweep with the colors of a run.
showSweep(/** @type {SweepData} */ (/** @type {unknown} */ (run)));
Object.assign(globalThis, { ncsim: { showSweep, showRunPage } });
