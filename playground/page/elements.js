/** @file Small DOM helpers that the playground's modules share. */
import { createElement, getElement } from "../../backends/visualization/page/dom.js";
import { splitQuotedWord } from "./command.js";

const TOAST_MILLISECONDS = 6000;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let toastTimer;

/**
 * @param {string} id Of a form control.
 * @returns {HTMLInputElement}
 */
export function getInput(id) {
  return /** @type {HTMLInputElement} */ (getElement(id));
}

/**
 * @param {string} id
 * @returns {HTMLDialogElement}
 */
export function getDialog(id) {
  return /** @type {HTMLDialogElement} */ (getElement(id));
}

/**
 * Shows a shell command, which wraps between words and after commas.
 * @param {HTMLElement} element
 * @param {string[]} commandArguments
 */
export function showCommand(element, commandArguments) {
  element.replaceChildren(
    "ncsim",
    ...commandArguments.flatMap((word) => [
      " ",
      ...splitQuotedWord(word).map((part) => createElement("span", {}, part)),
    ]),
  );
}

/** @param {string} text */
export function showToast(text) {
  getElement("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => getElement("toast").replaceChildren(), TOAST_MILLISECONDS);
}

/**
 * @param {string} text
 * @returns {Promise<boolean>} False if the browser refuses, as on a host without HTTPS.
 */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
