/** @file The dialog that downloads the output of any back end, and the pattern. */
import { createElement, getElement } from "../../backends/visualization/page/dom.js";
import { catalog } from "./catalog.js";
import { buildArguments, splitWords } from "./command.js";
import { getDialog, getInput, showCommand } from "./elements.js";
import { Runner } from "./runner.js";
import { collectInputFiles, extractMessages } from "./simulation.js";

/**
 * @typedef {() => {workspace: import("./workspace.js").Workspace,
 *   parameters: import("./command.js").Parameter[]}} RunGetter
 */

const URL_LIFETIME_MILLISECONDS = 60_000;

const runner = new Runner();
/** @type {AbortController | undefined} Set while a download is being written. */
let controller;

/** @param {File} file */
function saveFile(file) {
  const url = URL.createObjectURL(file);
  createElement("a", { href: url, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(url), URL_LIFETIME_MILLISECONDS);
}

/**
 * @param {string} text
 * @param {boolean} [isError]
 */
function showDownloadStatus(text, isError = false) {
  getElement("download-status").textContent = text;
  getElement("download-status").classList.toggle("error", isError);
}

function getSelectedBackend() {
  return (
    catalog.backends.find(({ name }) => name === getInput("format").value) ?? catalog.backends[0]
  );
}

/**
 * @param {RunGetter} getRun
 * @returns {string[]}
 */
function buildDownloadArguments(getRun) {
  const { workspace, parameters } = getRun();
  const names = new Set([getSelectedBackend().name]);
  if (getInput("with-truth").checked) names.add("truth");
  const words = splitWords(getInput("download-options").value, "Options for this download");
  return buildArguments(
    workspace.fileName,
    workspace.options,
    parameters,
    [...names].join(),
    words,
  );
}

/** @param {RunGetter} getRun */
function updateDialog(getRun) {
  getElement("format-description").textContent = getSelectedBackend().description;
  try {
    showCommand(getElement("download-command"), buildDownloadArguments(getRun));
    if (!controller) showDownloadStatus("");
  } catch (error) {
    showDownloadStatus(/** @type {Error} */ (error).message, true);
  }
}

/** @param {RunGetter} getRun */
async function downloadOutput(getRun) {
  const { workspace } = getRun();
  const { name, extension } = getSelectedBackend();
  controller = new AbortController();
  const { signal } = controller;
  getElement("download").textContent = "Stop";
  showDownloadStatus("Writing…");
  try {
    const { file, stderr } = await runner.callHandler(
      signal,
      "createDownload",
      buildDownloadArguments(getRun),
      collectInputFiles(workspace),
      `${workspace.fileName.replace(/\.ncptl$/, "")}-${name}`,
      extension === null,
    );
    if (file) saveFile(file);
    const lines = [extractMessages(stderr), file && `Downloaded ${file.name}`];
    showDownloadStatus(lines.filter(Boolean).join("\n"), !file);
  } catch (error) {
    if (signal.aborted) showDownloadStatus("Stopped");
    else showDownloadStatus(/** @type {Error} */ (error).message, true);
  } finally {
    controller = undefined;
    getElement("download").textContent = "Download";
  }
}

/** @param {RunGetter} getRun */
export function initDownloadDialog(getRun) {
  const dialog = getDialog("download-dialog");
  getElement("format").append(
    ...catalog.backends.map(
      ({ name, extension }) => new Option(extension ? `${name} (${extension})` : name, name),
    ),
  );
  getElement("show-download").addEventListener("click", () => {
    updateDialog(getRun);
    dialog.showModal();
  });
  dialog.addEventListener("input", () => updateDialog(getRun));
  dialog.addEventListener("close", () => controller?.abort());
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    if (controller) controller.abort();
    else downloadOutput(getRun);
  });
  getElement("close-download").addEventListener("click", () => dialog.close());
  getElement("download-pattern").addEventListener("click", () => {
    const { fileName, text } = getRun().workspace;
    saveFile(new File([text], fileName, { type: "application/octet-stream" }));
  });
}
