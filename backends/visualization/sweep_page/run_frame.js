/** @file The selected point's own page, in a frame. */
import { findMaxBy } from "../page/data.js";
import { createElement, getElement } from "../page/dom.js";
import { formatCount } from "../page/format.js";
import { addStateListener } from "../page/state.js";
import { formatPointLabel, getPointResult, getValueIndex } from "./sweep_data.js";

/** @typedef {import("./sweep_data.js").SweepData} SweepData */

/** @param {HTMLIFrameElement} frame */
function copyThemeToFrame({ contentDocument }) {
  if (contentDocument?.documentElement.dataset.theme !== document.documentElement.dataset.theme)
    contentDocument?.getElementById("theme")?.click();
}

/**
 * Replaces the children of `container` with the page of a single run, once that has loaded.
 * @param {HTMLElement} container
 * @param {SweepData["runTemplate"]} template
 * @param {import("./sweep_data.js").RunData} runData
 */
export function showRunPage(container, [beforeData, afterData], runData) {
  // The JSON is inside a script element, which an end tag in a string would close.
  const srcdoc = beforeData + JSON.stringify(runData).replaceAll("<", "\\u003c") + afterData;
  const frame = /** @type {HTMLIFrameElement} */ (
    createElement("iframe", { class: "loading", title: runData.command, srcdoc })
  );
  frame.addEventListener("load", () => {
    copyThemeToFrame(frame);
    frame.contentDocument?.getElementById("theme")?.setAttribute("hidden", "");
    while (frame.previousSibling) frame.previousSibling.remove();
    frame.classList.remove("loading");
  });
  container.querySelector(".loading")?.remove();
  container.append(frame);
}

/**
 * @param {SweepData} sweep
 * @param {number} index Of a point that is not in `sweep.runs`.
 * @param {(changes: {selected: number}) => void} select
 * @returns {HTMLElement[]}
 */
function describeOmittedRun(sweep, index, select) {
  const text =
    `To stay within 20 MB, this page has only ${formatCount(sweep.runs.length, "timeline")}. ` +
    "For this point's, sweep fewer values, or run the pattern with these values alone.";
  if (sweep.runs.length === 0) return [createElement("p", {}, text)];
  /** @type {(other: number) => number} */
  const getDistance = (other) =>
    sweep.dimensions.reduce((sum, dimension) => {
      const steps = Math.abs(getValueIndex(dimension, other) - getValueIndex(dimension, index));
      return sum + steps / dimension.values.length;
    }, 0);
  const [nearest] = findMaxBy(sweep.runs, ([other]) => -getDistance(other));
  const label = `Select the nearest timeline: ${formatPointLabel(sweep, nearest)}`;
  const button = createElement("button", { type: "button" }, label);
  button.addEventListener("click", () => select({ selected: nearest }));
  return [createElement("p", {}, text), button];
}

/**
 * @param {SweepData} sweep
 * @param {number} index
 * @param {(changes: {selected: number}) => void} select
 */
export function showSelectedRun(sweep, index, select) {
  const container = getElement("selected-run");
  const runData = sweep.runs.find(([runIndex]) => runIndex === index)?.[1];
  if (runData) {
    const { source, sourceLineCount } = sweep;
    showRunPage(container, sweep.runTemplate, { ...runData, source, sourceLineCount });
    return;
  }
  const { status, message } = getPointResult(sweep, index);
  container.replaceChildren(
    createElement(
      "div",
      { class: "card" },
      createElement("h2", {}, formatPointLabel(sweep, index)),
      ...(status === "error"
        ? [createElement("pre", { class: "error" }, message)]
        : describeOmittedRun(sweep, index, select)),
    ),
  );
}

export function initFrameTheme() {
  addStateListener(() => document.querySelectorAll("iframe").forEach(copyThemeToFrame));
}
