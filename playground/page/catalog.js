/** @file The lessons, examples and language data that bundle.mjs embeds in the page. */
import { getElement } from "../../backends/visualization/page/dom.js";

/**
 * @typedef {object} CatalogEntry
 * @property {string} id The path below examples/, without the extension.
 * @property {"Lessons" | "Examples" | ""} group Its group in the menu.
 * @property {string} title
 * @property {string} fileName
 * @property {string} text The pattern.
 * @property {import("./command.js").RunOptions} options Those with which it opens.
 * @property {string} introductionHtml Shown above the editor.
 * @property {string} lessonHtml Shown below the editor.
 * @property {string} questionHtml Shown instead of the report until the first run.
 * @property {import("./command.js").RunOptions[]} runs By the `data-run` of a lesson's buttons.
 */

/**
 * @typedef {object} Catalog
 * @property {CatalogEntry[]} entries The first is opened on the first visit.
 * @property {Record<string, string>} dataFiles Those of examples/, by the path in a command.
 * @property {string} keywordPattern A regular expression.
 * @property {string[]} functionNames
 * @property {string[]} networkModels The first is the default.
 * @property {{name: string, description: string, extension: string | null}[]} backends
 */

/** @type {Catalog} */
export const catalog = JSON.parse(getElement("catalog").textContent);

/**
 * @param {string} id
 * @returns {CatalogEntry | undefined}
 */
export function findEntry(id) {
  return catalog.entries.find((entry) => entry.id === id);
}
