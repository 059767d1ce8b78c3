/**
 * @file Shows the page of the `html` back end in a frame. A new page loads in a transparent frame
 * and replaces the old one once it is painted. Both inherit this page's Content-Security-Policy,
 * which allows no script but the back end's own.
 */
import { createElement, getElement } from "../../backends/visualization/page/dom.js";

const container = getElement("report");

/** @type {HTMLIFrameElement | undefined} */
let visibleFrame;
/** @type {string | undefined} Undefined if the next report keeps the scroll position. */
let nextCardId;
/** @type {Map<string, boolean>} The report's check boxes that the user has changed, by id or label. */
const checkboxChoices = new Map();

/** @param {Document} report */
function copyTheme(report) {
  if (report.documentElement.dataset.theme !== document.documentElement.dataset.theme)
    report.getElementById("theme")?.click();
}

export function updateReportTheme() {
  if (visibleFrame?.contentDocument) copyTheme(visibleFrame.contentDocument);
}

/**
 * @param {HTMLIFrameElement | null | undefined} source
 * @param {HTMLIFrameElement | null | undefined} target
 */
function copyScrollPosition(source, target) {
  if (!source?.contentWindow || !target?.contentWindow) return;
  target.contentWindow.scrollTo(source.contentWindow.scrollX, source.contentWindow.scrollY);
  // A sweep's page has the selected run in a frame of its own.
  copyScrollPosition(
    source.contentDocument?.querySelector("iframe"),
    target.contentDocument?.querySelector("iframe"),
  );
}

/** @param {Document} report */
function restoreCheckboxes(report) {
  for (const checkbox of report.querySelectorAll("input")) {
    if (checkbox.type !== "checkbox") continue;
    const key = checkbox.id || (checkbox.closest("label")?.textContent ?? "");
    if (checkboxChoices.get(key) === !checkbox.checked) checkbox.click();
    checkbox.addEventListener("change", () => checkboxChoices.set(key, checkbox.checked));
  }
}

/**
 * @param {Document} report
 * @param {(lines: number[]) => void} handleSelection
 */
function observeSelectedLines(report, handleSelection) {
  const sourcePane = report.getElementById("source");
  if (!sourcePane) return;
  let previousLines = "";
  new MutationObserver(() => {
    const lines = [...sourcePane.querySelectorAll(".selected .number")].map(({ textContent }) =>
      Number(textContent),
    );
    if (String(lines) !== previousLines) handleSelection(lines);
    previousLines = String(lines);
  }).observe(sourcePane, { subtree: true, attributeFilter: ["class"] });
}

/**
 * @param {string} html
 * @param {AbortSignal} signal Discards the new frame, and rejects with `signal.reason`.
 * @param {(lines: number[]) => void} handleSelection Receives the selected source lines.
 * @returns {Promise<void>} Resolves once the report is visible.
 */
export async function showReport(html, signal, handleSelection) {
  const frame = /** @type {HTMLIFrameElement} */ (
    createElement("iframe", { class: "loading", title: "Report", inert: "", srcdoc: html })
  );
  await new Promise((resolve) => {
    frame.addEventListener("load", resolve);
    signal.addEventListener("abort", resolve);
    container.append(frame);
  });
  const report = /** @type {Document} */ (frame.contentDocument);
  if (!signal.aborted) {
    copyTheme(report);
    report.getElementById("theme")?.setAttribute("hidden", "");
    restoreCheckboxes(report);
    // The report paints its canvas in the rendering update that follows this callback.
    await new Promise(requestAnimationFrame);
  }
  if (signal.aborted) frame.remove();
  signal.throwIfAborted();

  const hadFocus = document.activeElement === visibleFrame;
  if (nextCardId === undefined) copyScrollPosition(visibleFrame, frame);
  else if (nextCardId) report.getElementById(nextCardId)?.scrollIntoView();
  nextCardId = undefined;
  visibleFrame?.remove();
  visibleFrame = frame;
  frame.classList.remove("loading");
  frame.inert = false;
  if (hadFocus) frame.focus();
  observeSelectedLines(report, handleSelection);
}

/** @param {string} [cardId] The next report opens at this card, or at its top, with its defaults. */
export function resetReportView(cardId = "") {
  nextCardId = cardId;
  checkboxChoices.clear();
}

export function clearReport() {
  resetReportView();
  visibleFrame?.remove();
  visibleFrame = undefined;
}

/** @param {boolean} isStale Whether the report is of an earlier text or earlier options. */
export function setReportStale(isStale) {
  container.classList.toggle("stale", isStale);
}
