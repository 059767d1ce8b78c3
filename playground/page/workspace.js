/** @file The state that a draft, a reload and a link preserve. */
import { findEntry } from "./catalog.js";

/**
 * @typedef {object} Workspace
 * @property {string} entryId The lesson or example that it started from, or "".
 * @property {string} fileName
 * @property {string} text
 * @property {import("./command.js").RunOptions} options
 * @property {Record<string, string>} dataFiles The contents by file name.
 */

/**
 * @param {import("./catalog.js").CatalogEntry} entry
 * @returns {Workspace}
 */
export function createWorkspace({ id, fileName, text, options }) {
  return { entryId: id, fileName, text, options: structuredClone(options), dataFiles: {} };
}

/**
 * @param {Workspace} workspace
 * @returns {boolean} Whether it has text that the catalog does not.
 */
export function hasUserText({ entryId, text, dataFiles }) {
  return text !== findEntry(entryId)?.text || Object.keys(dataFiles).length > 0;
}

/**
 * @param {unknown} value
 * @returns {boolean}
 */
function isStringRecord(value) {
  return (
    typeof value === "object" &&
    value !== null &&
    Object.values(value).every((item) => typeof item === "string")
  );
}

/**
 * @param {string} name
 * @returns {boolean}
 */
function isFileName(name) {
  return /^(?!\.\.?$)[^/\p{Cc}]{1,255}$/u.test(name);
}

/**
 * @param {any} value Parsed JSON from a link or from storage.
 * @returns {value is Workspace}
 */
export function isWorkspace(value) {
  const { entryId, fileName, text, options, dataFiles } = value ?? {};
  const { tasks, network, sweeps, extra, parameters } = options ?? {};
  return (
    [[entryId, fileName, text, tasks, network, sweeps, extra], parameters, dataFiles].every(
      isStringRecord,
    ) && [fileName, ...Object.keys(dataFiles)].every(isFileName)
  );
}
