/** @file Owns the current workspace, and connects the playground's parts to it. */
import { getElement } from "../../backends/visualization/page/dom.js";
import { catalog, findEntry } from "./catalog.js";
import { initControls, showDataFiles, showOptions } from "./controls.js";
import { initDownloadDialog } from "./download.js";
import { PatternEditor } from "./editor.js";
import { copyText, getDialog, getInput, showToast } from "./elements.js";
import { initLesson, markCurrentRun, setQuestionVisible, showLesson } from "./lesson.js";
import { decodeFragment, encodeFragment, LINK_PREFIX } from "./link.js";
import { initMenu, showMenu } from "./menu.js";
import { clearReport, resetReportView } from "./report_frame.js";
import { Simulation } from "./simulation.js";
import { initSplitter } from "./splitter.js";
import * as storage from "./storage.js";
import { readTextFile } from "./text_file.js";
import { initTheme } from "./theme.js";
import { createWorkspace, hasUserText } from "./workspace.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */

/** Replaced, never modified, so that a run and a draft can hold a reference. */
let workspace = createWorkspace(catalog.entries[0]);
/** The draft that stores `workspace`, or "" if it has no text of the user's. */
let draftId = "";

const editor = new PatternEditor(getElement("editor"), (text) => changeWorkspace({ text }));
const simulation = new Simulation(editor);

/**
 * @param {Workspace} left
 * @param {Workspace} right
 * @returns {boolean}
 */
function hasSameText(left, right) {
  return (
    left.text === right.text && JSON.stringify(left.dataFiles) === JSON.stringify(right.dataFiles)
  );
}

/** Saves the session, and updates everything that names the workspace. */
function saveAndShowSession() {
  storage.saveSession({ workspace, draftId });
  showMenu({ workspace, draftId });
  const isUnsaved = draftId !== "" && storage.hasUnsavedDrafts();
  const note = getElement("draft-note");
  note.classList.toggle("error", isUnsaved);
  if (isUnsaved) note.textContent = "Not saved: this browser's storage is full or disabled";
  else note.textContent = draftId ? "saved in this browser" : "";
  getElement("delete-draft").hidden = !draftId;
  getElement("file-name").textContent = workspace.fileName;
  document.title = `${workspace.fileName} – ncsim playground`;
  showDataFiles(Object.keys(workspace.dataFiles), removeDataFile);
  const runs = findEntry(workspace.entryId)?.runs ?? [];
  markCurrentRun(
    runs.findIndex((run) => JSON.stringify(run) === JSON.stringify(workspace.options)),
  );
}

/** Creates, updates or deletes the draft of `workspace`. */
function updateDraft() {
  if (hasUserText(workspace)) {
    draftId ||= crypto.getRandomValues(new Uint8Array(8)).toHex();
    storage.saveDraft({ workspace, draftId });
  } else {
    storage.deleteDraft(draftId);
    draftId = "";
  }
}

/** If another tab has changed the draft, this tab continues in a new one. */
function detachChangedDraft() {
  const draft = storage.loadDraft(draftId);
  if (draft && !hasSameText(draft.workspace, workspace)) draftId = "";
}

/** Removes a link's fragment once it no longer describes the workspace. */
function clearFragment() {
  if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
}

/** @param {Partial<Workspace>} changes */
function changeWorkspace(changes) {
  detachChangedDraft();
  workspace = { ...workspace, ...changes };
  updateDraft();
  saveAndShowSession();
  clearFragment();
  setQuestionVisible(false);
  simulation.scheduleRun(workspace);
}

/**
 * The previous workspace's text remains in its draft.
 * @param {import("./storage.js").Session} session
 * @param {{showsQuestion?: boolean}} [mode] Whether to show a lesson's question before its run.
 */
function openSession(session, { showsQuestion = false } = {}) {
  ({ workspace, draftId } = session);
  detachChangedDraft();
  if (!storage.loadDraft(draftId)) updateDraft();
  editor.loadText(workspace.text);
  showOptions(workspace.options);
  showLesson(findEntry(workspace.entryId));
  saveAndShowSession();
  clearFragment();
  clearReport();
  setQuestionVisible(showsQuestion);
  if (showsQuestion) markCurrentRun(-1);
  simulation.reset();
  simulation.run(workspace, { parseOnly: showsQuestion });
}

/** @param {Workspace} imported From a link or a file. An equal draft is reused. */
function importWorkspace(imported) {
  const equalDraft = storage
    .listDrafts()
    .find((draft) => JSON.stringify(draft.workspace) === JSON.stringify(imported));
  openSession({ workspace: imported, draftId: equalDraft?.draftId ?? "" });
}

/** @param {string} entryId */
function openEntry(entryId) {
  const entry = findEntry(entryId) ?? catalog.entries[0];
  openSession(
    { workspace: createWorkspace(entry), draftId: "" },
    { showsQuestion: entry.questionHtml !== "" },
  );
}

/** @param {string} id */
function openDraft(id) {
  const draft = storage.loadDraft(id);
  if (draft) openSession(draft);
  else saveAndShowSession(); // another tab has deleted it
}

/** @returns {Promise<boolean>} Whether the URL has a valid link, which is now open. */
async function openLink() {
  const fragment = location.hash;
  if (!fragment.startsWith(LINK_PREFIX)) return false;
  const linked = await decodeFragment(fragment);
  if (linked) {
    importWorkspace(linked);
    history.replaceState(null, "", fragment);
  } else {
    showToast("This link is incomplete or damaged, so it was not opened.");
  }
  return linked !== undefined;
}

async function shareLink() {
  try {
    history.replaceState(null, "", encodeFragment(workspace));
  } catch (error) {
    showToast(/** @type {Error} */ (error).message);
    return;
  }
  const result = (await copyText(location.href))
    ? "Link copied."
    : "Copy the link from the address bar.";
  const localNote = " It names a file on this computer; the part from # on works with any copy.";
  showToast(result + (location.protocol === "file:" ? localNote : ""));
}

async function copyCommand() {
  const command = getElement("command");
  const isCopied = await copyText(command.textContent);
  if (!isCopied) getSelection()?.selectAllChildren(command);
  showToast(isCopied ? "Command copied." : "The command is selected: press Ctrl+C to copy it.");
}

/** @param {File[]} files A .ncptl file becomes the pattern, and any other a data file. */
async function openFiles(files) {
  const isPattern = (/** @type {File} */ { name }) => /\.ncptl$/i.test(name);
  try {
    for (const file of files.filter(isPattern)) {
      const options = { tasks: "", network: "star", parameters: {}, sweeps: "", extra: "" };
      const text = await readTextFile(file);
      importWorkspace({ entryId: "", fileName: file.name, text, options, dataFiles: {} });
    }
    for (const file of files.filter((candidate) => !isPattern(candidate))) {
      const text = await readTextFile(file);
      changeWorkspace({ dataFiles: { ...workspace.dataFiles, [file.name]: text } });
      showToast(`${file.name} is now a data file of this run. A pattern's name ends in .ncptl.`);
    }
  } catch (error) {
    showToast(/** @type {Error} */ (error).message);
  }
}

/** @param {string} fileName */
function removeDataFile(fileName) {
  const dataFiles = { ...workspace.dataFiles };
  delete dataFiles[fileName];
  changeWorkspace({ dataFiles });
  getElement("extra-options").focus(); // the button has been removed
}

function deleteCurrentDraft() {
  if (!confirm(`Delete your draft of ${workspace.fileName}? This cannot be undone.`)) return;
  storage.deleteDraft(draftId);
  openEntry(workspace.entryId);
  getElement("menu").focus();
}

/** @param {Partial<Workspace>} [changes] */
function runNow(changes = {}) {
  changeWorkspace(changes);
  simulation.run(workspace);
}

/**
 * @param {number} runIndex
 * @param {string} cardId The report's card to scroll to, or "".
 */
function selectLessonRun(runIndex, cardId) {
  const options = findEntry(workspace.entryId)?.runs[runIndex] ?? workspace.options;
  showOptions(options);
  resetReportView(cardId);
  runNow({ options });
}

/** @param {KeyboardEvent} event */
function handleShortcut(event) {
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") simulation.stop();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) runNow();
}

initTheme();
initSplitter();
initMenu(openEntry, openDraft);
initLesson(selectLessonRun, openEntry);
initControls((options) => changeWorkspace({ options }));
initDownloadDialog(() => ({ workspace, parameters: simulation.parameters }));

const clickHandlers = {
  run: () => runNow(),
  stop: () => simulation.stop(),
  open: () => getElement("file-input").click(),
  share: shareLink,
  "copy-command": copyCommand,
  "delete-draft": deleteCurrentDraft,
  "go-to-error": () => editor.goToDiagnostic(),
  "show-help": () => getDialog("help-dialog").showModal(),
};
for (const [id, handler] of Object.entries(clickHandlers))
  getElement(id).addEventListener("click", handler);

getElement("file-input").addEventListener("change", () => {
  const input = getInput("file-input");
  openFiles([...(input.files ?? [])]);
  input.value = "";
});
addEventListener("keydown", handleShortcut);
addEventListener("hashchange", openLink);
addEventListener("storage", () => showMenu({ workspace, draftId }));
addEventListener("beforeunload", (event) => {
  if (storage.hasUnsavedDrafts()) event.preventDefault();
});

if (!(await openLink())) openSession(storage.loadSession() ?? { workspace, draftId });
