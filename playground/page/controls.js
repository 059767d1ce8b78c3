/** @file The form with the tasks, the network, the pattern's options and the other options. */
import { createElement, getElement } from "../../backends/visualization/page/dom.js";
import { catalog } from "./catalog.js";
import { getInput } from "./elements.js";

/**
 * @typedef {import("./command.js").Parameter} Parameter
 * @typedef {import("./command.js").RunOptions} RunOptions
 */

const [DEFAULT_MODEL] = catalog.networkModels;

/** The placeholder of the keys of each model that is not a topology. */
const KEY_EXAMPLES = new Map([
  ["logical", "none: sizes cost no time"],
  ["loggops", "e.g. L=2us,o=500ns"],
]);
const TOPOLOGY_KEY_EXAMPLE = "e.g. bandwidth=10GB/s,latency=2us";

/** Keys whose values do not carry over from one topology to another. */
const TOPOLOGY_SPECIFIC_KEY = /^\s*(shape|routing|oversubscription|rails|file)\b/;

const modelSelect = getInput("network-model");
const keysInput = getInput("network-keys");

/** @type {RunOptions["parameters"]} Keeps the value of an option while it is not declared. */
let parameterValues = {};
/** @type {Parameter[]} */
let shownParameters = [];
/** @type {Map<string, string>} The keys that each model last had. */
const keysByModel = new Map();
let previousModel = DEFAULT_MODEL;

function updateKeysInput() {
  previousModel = modelSelect.value;
  keysInput.placeholder = KEY_EXAMPLES.get(modelSelect.value) ?? TOPOLOGY_KEY_EXAMPLE;
  keysInput.disabled = modelSelect.value === DEFAULT_MODEL && !keysInput.value;
}

/** Keeps the keys that the newly selected model shares with the previous one. */
function convertNetworkKeys() {
  keysByModel.set(previousModel, keysInput.value);
  /** @type {(keys: string, isSpecific: boolean) => string[]} */
  const filterKeys = (keys, isSpecific) =>
    keys.split(",").filter((key) => key && TOPOLOGY_SPECIFIC_KEY.test(key) === isSpecific);
  const earlierKeys = keysByModel.get(modelSelect.value) ?? "";
  keysInput.value = [previousModel, modelSelect.value].some((model) => KEY_EXAMPLES.has(model))
    ? earlierKeys
    : [...filterKeys(earlierKeys, true), ...filterKeys(keysInput.value, false)].join(",");
  updateKeysInput();
}

/** @returns {RunOptions} */
function readOptions() {
  const keys = keysInput.value
    .trim()
    .split(/\s*,\s*/)
    .filter(Boolean);
  const network = [modelSelect.value, ...keys].join(",");
  return {
    tasks: getInput("tasks").value,
    network: network === DEFAULT_MODEL ? "" : network,
    parameters: { ...parameterValues },
    sweeps: getInput("sweeps").value,
    extra: getInput("extra-options").value,
  };
}

/** @param {RunOptions} options */
export function showOptions(options) {
  const [model, ...keys] = (options.network || DEFAULT_MODEL).split(",");
  const models = new Set([...catalog.networkModels, model]);
  modelSelect.replaceChildren(...[...models].map((name) => new Option(name, name)));
  modelSelect.value = model;
  keysInput.value = keys.join(",");
  keysByModel.clear();
  updateKeysInput();
  getInput("tasks").value = options.tasks;
  getInput("sweeps").value = options.sweeps;
  getInput("extra-options").value = options.extra;
  parameterValues = { ...options.parameters };
  renderParameters();
}

function renderParameters() {
  const values = new Map(Object.entries(parameterValues));
  getElement("parameters").replaceChildren(
    ...shownParameters.map(({ longName, description, defaultValue }) =>
      createElement(
        "label",
        { title: `--${longName}: ${description} (default ${defaultValue})` },
        createElement(
          "span",
          {},
          createElement("code", {}, longName),
          createElement("span", { class: "description" }, ` ${description}`),
        ),
        createElement("input", {
          "data-parameter": longName,
          inputmode: "numeric",
          placeholder: defaultValue,
          value: values.get(longName) ?? "",
        }),
      ),
    ),
  );
}

/** @param {Parameter[]} parameters If they are unchanged, the fields keep their focus. */
export function showParameters(parameters) {
  if (JSON.stringify(parameters) === JSON.stringify(shownParameters)) return;
  shownParameters = parameters;
  renderParameters();
}

/**
 * @param {string[]} fileNames
 * @param {(fileName: string) => void} removeFile
 */
export function showDataFiles(fileNames, removeFile) {
  getElement("data-files").replaceChildren(
    ...fileNames.map((fileName) => {
      const attributes = { type: "button", class: "link", "aria-label": `Remove ${fileName}` };
      const button = createElement("button", attributes, "Remove");
      button.addEventListener("click", () => removeFile(fileName));
      return createElement("li", {}, createElement("code", {}, fileName), " ", button);
    }),
  );
}

/**
 * Steps a numeric field with the arrow keys. type="number" would refuse a value such as 64K.
 * @param {KeyboardEvent} event
 */
function stepNumber(event) {
  const input = /** @type {HTMLInputElement} */ (event.target);
  if (input.inputMode !== "numeric" || !["ArrowUp", "ArrowDown"].includes(event.key)) return;
  const match = (input.value || input.placeholder).trim().match(/^(-?\d+)([kmgt]?)$/i);
  if (!match && input.value) return;
  event.preventDefault();
  // --tasks has no fixed default. It is 4 for most patterns.
  const [, digits, suffix] = match ?? ["", "4", ""];
  input.value = `${BigInt(digits) + (event.key === "ArrowUp" ? 1n : -1n)}${suffix}`;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {(options: RunOptions) => void} handleChange */
export function initControls(handleChange) {
  const form = getElement("controls");
  form.addEventListener("keydown", stepNumber);
  form.addEventListener("beforeinput", (event) => {
    if (event.inputType === "insertLineBreak") event.preventDefault();
  });
  form.addEventListener("focusin", ({ target }) => {
    getElement("hint").textContent = /** @type {Element} */ (target).closest("label")?.title ?? "";
  });
  form.addEventListener("focusout", () => getElement("hint").replaceChildren());
  form.addEventListener("input", ({ target }) => {
    const { dataset, value } = /** @type {HTMLInputElement} */ (target);
    if (target === modelSelect) convertNetworkKeys();
    if (dataset.parameter) parameterValues = { ...parameterValues, [dataset.parameter]: value };
    handleChange(readOptions());
  });
}
