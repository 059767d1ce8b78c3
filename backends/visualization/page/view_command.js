/** @file The command that gives the visible part of an aggregated run with exact operations. */
import { run } from "./data.js";
import { createElement, getElement } from "./dom.js";
import { addStateListener } from "./state.js";
import { getVisibleTasks, taskAxis, timeAxis } from "./view.js";

/** One word of a shell command, with its quotes. */
const SHELL_WORD = /(?:'[^']*'|\\.|[^ '\\])+/gs;

/**
 * @param {string} name
 * @returns {string} A built-in option's spelling that the pattern's own options do not shadow.
 */
function getBuiltinOption(name) {
  return run.parameterNames.includes(name) ? `--ncsim-${name}` : `--${name}`;
}

/**
 * @param {number} time
 * @param {(value: number) => number} round To a multiple of at most 1% of the visible range.
 * @returns {string} "12.5us"
 */
function formatTimeBound(time, round) {
  const exponent = Math.max(Math.floor(Math.log10(timeAxis.length / 100)), -3);
  const power = Math.min(Math.max(Math.floor(Math.log10(timeAxis.end) / 3), 0), 3);
  const value = round(time / 10 ** exponent) * 10 ** (exponent - 3 * power);
  return value.toFixed(Math.max(3 * power - exponent, 0)) + ["ns", "us", "ms", "s"][power];
}

/** @returns {string} */
function formatViewCommand() {
  const [firstTask, lastTask] = getVisibleTasks();
  const bounds = [`tasks=${firstTask}-${lastTask}`];
  if (timeAxis.begin > 0) bounds.push(`from=${formatTimeBound(timeAxis.begin, Math.floor)}`);
  if (timeAxis.end < run.axisDuration)
    bounds.push(`to=${formatTimeBound(timeAxis.end, Math.ceil)}`);
  const viewPrefix = `${getBuiltinOption("view")}=`;
  const words = [...(run.command.match(SHELL_WORD) ?? [])].filter(
    (word) => !word.startsWith(viewPrefix),
  );
  // The words after "--" are the pattern's. Without --output, the command would replace this page.
  words.splice(
    words.includes("--") ? words.indexOf("--") : words.length,
    0,
    viewPrefix + bounds.join(","),
    `${getBuiltinOption("output")}=view.html`,
  );
  return words.join(" ");
}

export function initViewCommand() {
  const label = createElement("p", { class: "note" });
  const command = createElement("pre", { id: "view-command", style: "user-select: all" });
  getElement("timeline-note").after(label, command);
  addStateListener(() => {
    const isZoomed = [timeAxis, taskAxis].some((axis) => axis.length < axis.maxLength);
    const text = isZoomed ? formatViewCommand() : "";
    label.textContent = isZoomed
      ? "This command writes the part on screen, which is exact up to a million operations:"
      : "Zoom in to get the command that shows a part of the run exactly.";
    // An assignment would clear the user's text selection.
    if (command.textContent !== text) command.textContent = text;
  });
}
