/** @file Saves drafts in localStorage, and each tab's workspace in sessionStorage. */
import { isWorkspace } from "./workspace.js";

/**
 * @typedef {import("./workspace.js").Workspace} Workspace
 * @typedef {{workspace: Workspace, draftId: string}} Session `draftId` is "" without a draft.
 * @typedef {Session & {savedAt: number}} Draft
 * @typedef {"localStorage" | "sessionStorage"} StorageName
 */

const DRAFT_PREFIX = "ncsim-playground/draft/";
const SESSION_KEY = "ncsim-playground/session";
const THEME_KEY = "ncsim-playground/theme";

/**
 * Drafts that localStorage refused, because it is full or disabled. They last until the tab closes.
 * @type {Map<string, Draft>}
 */
const unsavedDrafts = new Map();

/**
 * @template T
 * @param {StorageName} storageName
 * @param {(storage: Storage) => T} operation
 * @returns {T | undefined} Undefined if the storage is disabled or full, or an item is not JSON.
 */
function accessStorage(storageName, operation) {
  try {
    return operation(window[storageName]);
  } catch {
    return undefined;
  }
}

/**
 * @param {StorageName} storageName
 * @param {string} key
 * @returns {any}
 */
function readItem(storageName, key) {
  return accessStorage(storageName, (storage) => JSON.parse(storage.getItem(key) ?? "null"));
}

/**
 * @param {StorageName} storageName
 * @param {string} key
 * @param {unknown} value
 * @returns {boolean} Whether it was stored.
 */
function writeItem(storageName, key, value) {
  const isStored = accessStorage(storageName, (storage) => {
    storage.setItem(key, JSON.stringify(value));
    return true;
  });
  return isStored ?? false;
}

/**
 * @param {string} draftId
 * @returns {Draft | undefined}
 */
export function loadDraft(draftId) {
  const draft = unsavedDrafts.get(draftId) ?? readItem("localStorage", DRAFT_PREFIX + draftId);
  return isWorkspace(draft?.workspace) ? draft : undefined;
}

/** @returns {Draft[]} The most recently saved first. */
export function listDrafts() {
  const storedIds = (accessStorage("localStorage", Object.keys) ?? [])
    .filter((key) => key.startsWith(DRAFT_PREFIX))
    .map((key) => key.slice(DRAFT_PREFIX.length));
  return [...new Set([...storedIds, ...unsavedDrafts.keys()])]
    .flatMap((draftId) => loadDraft(draftId) ?? [])
    .sort((left, right) => right.savedAt - left.savedAt);
}

/** @param {Session} session */
export function saveDraft(session) {
  const draft = { ...session, savedAt: Date.now() };
  if (writeItem("localStorage", DRAFT_PREFIX + draft.draftId, draft))
    unsavedDrafts.delete(draft.draftId);
  else unsavedDrafts.set(draft.draftId, draft);
}

/** @param {string} draftId */
export function deleteDraft(draftId) {
  unsavedDrafts.delete(draftId);
  accessStorage("localStorage", (storage) => storage.removeItem(DRAFT_PREFIX + draftId));
}

/** @returns {boolean} */
export function hasUnsavedDrafts() {
  return unsavedDrafts.size > 0;
}

/** @param {Session} session */
export function saveSession(session) {
  writeItem("sessionStorage", SESSION_KEY, session);
  writeItem("localStorage", SESSION_KEY, session);
}

/** @returns {Session | undefined} That of this tab, or in a new tab the last one saved. */
export function loadSession() {
  return [readItem("sessionStorage", SESSION_KEY), readItem("localStorage", SESSION_KEY)].find(
    (session) => isWorkspace(session?.workspace),
  );
}

/** @param {boolean} isDark */
export function saveThemeChoice(isDark) {
  writeItem("localStorage", THEME_KEY, isDark);
}

/** @returns {boolean | undefined} Whether the user chose the dark theme. */
export function loadThemeChoice() {
  return readItem("localStorage", THEME_KEY) ?? undefined;
}
