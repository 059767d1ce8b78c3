/** @file A slider for each dimension of the sweep. */
import { createElement, getElement } from "../page/dom.js";
import { formatValue, getValueIndex, replaceValue } from "./sweep_data.js";

/** @typedef {import("./sweep_data.js").PointSelection} PointSelection */

/**
 * @param {import("./sweep_data.js").SweepData} sweep
 * @param {PointSelection} selection Read at each event.
 * @param {(changes: Partial<PointSelection>) => void} select
 * @returns {() => void} Moves the sliders to `selection`.
 */
export function showSliders(sweep, selection, select) {
  const sliders = sweep.dimensions.map((dimension) => {
    const { name, values } = dimension;
    const input = /** @type {HTMLInputElement} */ (
      createElement("input", { type: "range", min: 0, max: values.length - 1, "aria-label": name })
    );
    input.hidden = values.length === 1;
    input.addEventListener("input", () => {
      select({ selected: replaceValue(dimension, selection.selected, input.valueAsNumber) });
    });
    return { dimension, input, readout: createElement("span") };
  });
  getElement("sliders").replaceChildren(
    ...sliders.map(({ dimension, input, readout }) =>
      createElement("label", {}, createElement("span", {}, dimension.name), input, readout),
    ),
  );
  return () => {
    for (const { dimension, input, readout } of sliders) {
      input.valueAsNumber = getValueIndex(dimension, selection.selected);
      const text = formatValue(dimension, selection.selected);
      input.setAttribute("aria-valuetext", text);
      readout.textContent = readout.title = text;
    }
  };
}
