/** @file Shows a lesson's text around the editor, and its question in place of the report. */
import { getElement } from "../../backends/visualization/page/dom.js";

/** @typedef {import("./catalog.js").CatalogEntry} CatalogEntry */

/** @param {CatalogEntry | undefined} entry Its HTML is from the build, never from a link. */
export function showLesson(entry) {
  getElement("introduction").innerHTML = entry?.introductionHtml ?? "";
  getElement("lesson").innerHTML = entry?.lessonHtml ?? "";
  getElement("question-text").innerHTML = entry?.questionHtml ?? "";
  getElement("question-title").textContent = `Lesson ${entry?.title}`;
  getElement("document").scrollTop = 0;
}

/** @param {boolean} isVisible */
export function setQuestionVisible(isVisible) {
  if (!isVisible && document.activeElement === getElement("reveal")) getElement("run").focus();
  getElement("question").hidden = !isVisible;
}

/** @param {number} runIndex The lesson's command that the controls show, or -1. */
export function markCurrentRun(runIndex) {
  getElement("lesson")
    .querySelectorAll(".lesson-run")
    .forEach((button, index) => {
      button.ariaCurrent = String(index === runIndex);
    });
}

/**
 * @param {(runIndex: number, cardId: string) => void} selectRun
 * @param {(entryId: string) => void} openEntry
 */
export function initLesson(selectRun, openEntry) {
  getElement("reveal").addEventListener("click", () => {
    selectRun(0, "");
    getElement("lesson").querySelector("summary")?.scrollIntoView({ block: "nearest" });
  });
  getElement("document").addEventListener("click", (event) => {
    const control = /** @type {Element} */ (event.target).closest("[data-run], [data-entry]");
    if (!(control instanceof HTMLElement)) return;
    event.preventDefault();
    if (control.dataset.entry) {
      openEntry(control.dataset.entry);
      getElement("menu").focus(); // `control` has been removed
    } else {
      selectRun(Number(control.dataset.run), control.dataset.card ?? "");
    }
  });
}
