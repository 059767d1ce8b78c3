/** @file The menu of lessons, examples and drafts. */
import { createElement, getElement } from "../../backends/visualization/page/dom.js";
import { catalog } from "./catalog.js";
import { getInput } from "./elements.js";
import { listDrafts } from "./storage.js";

const DRAFT_VALUE_PREFIX = "draft:";

const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * @param {string} label
 * @param {HTMLOptionElement[]} options
 * @returns {HTMLElement[]}
 */
function createGroup(label, options) {
  if (!label || options.length === 0) return options;
  return [createElement("optgroup", { label }, ...options)];
}

/** @param {import("./storage.js").Session} session Its item is selected. */
export function showMenu({ workspace, draftId }) {
  const entriesByGroup = Map.groupBy(catalog.entries, ({ group }) => group);
  const draftOptions = listDrafts().map(
    (draft) =>
      new Option(
        `${draft.workspace.fileName}, edited ${timeFormat.format(draft.savedAt)}`,
        DRAFT_VALUE_PREFIX + draft.draftId,
      ),
  );
  const [firstGroup, ...otherGroups] = [...entriesByGroup].map(([group, entries]) =>
    createGroup(
      group,
      entries.map(({ title, id }) => new Option(title, id)),
    ),
  );
  getElement("menu").replaceChildren(
    ...firstGroup,
    ...createGroup("Your drafts", draftOptions),
    ...otherGroups.flat(),
  );
  getInput("menu").value = draftId ? DRAFT_VALUE_PREFIX + draftId : workspace.entryId;
}

/**
 * @param {(entryId: string) => void} openEntry
 * @param {(draftId: string) => void} openDraft
 */
export function initMenu(openEntry, openDraft) {
  getElement("menu").addEventListener("change", () => {
    const { value } = getInput("menu");
    if (value.startsWith(DRAFT_VALUE_PREFIX)) openDraft(value.slice(DRAFT_VALUE_PREFIX.length));
    else openEntry(value);
  });
}
