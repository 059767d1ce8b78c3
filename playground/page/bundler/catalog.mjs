/** @file Builds the catalog from examples/, lang/ and the simulator itself. */
import { globSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { split } from "shlex";
import { buildArguments, parseArguments } from "../command.js";
import { renderLesson } from "./markdown.mjs";

/**
 * @typedef {import("../catalog.js").CatalogEntry} CatalogEntry
 * @typedef {import("../../simulator.js").Simulator} Simulator
 */

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));

/** Under the default logical clock, sizes cost no time and the report has no network. */
const EXAMPLE_OPTIONS = ["--network=star"];

/**
 * @param {string} path Relative to the repository's root.
 * @returns {string}
 */
export function readSource(path) {
  return readFileSync(posix.join(ROOT, path), "utf8");
}

/**
 * @param {string} text
 * @param {RegExp} pattern Global, with one group.
 * @returns {string[]} At least one match of the group.
 */
export function extractMatches(text, pattern) {
  const matches = [...text.matchAll(pattern)].map((match) => match[1]);
  if (matches.length === 0) throw new Error(`no match of ${pattern} in "${text.slice(0, 200)}"`);
  return matches;
}

/**
 * @param {Simulator} simulator
 * @param {Pick<CatalogEntry, "id" | "group" | "title" | "fileName" | "text">} fields
 * @param {string[]} optionWords
 */
async function createEntry(simulator, fields, optionWords) {
  const { fileName, text } = fields;
  const { parameters } = await simulator.describePattern(fileName, { [fileName]: text });
  if (!parameters) throw new Error(`${fileName} does not parse`);
  const options = parseArguments(optionWords, parameters);
  /** @type {CatalogEntry} */
  const entry = {
    ...fields,
    options,
    introductionHtml: "",
    lessonHtml: "",
    questionHtml: "",
    runs: [],
  };
  return { entry, parameters };
}

/**
 * @param {Simulator} simulator
 * @param {string} id
 * @param {string[]} entryIds
 * @returns {Promise<CatalogEntry>}
 */
async function loadEntry(simulator, id, entryIds) {
  const text = readSource(`examples/${id}.ncptl`);
  const directiveOptions = text.match(/^# args:(.*)/m)?.[1] ?? "";
  const name = posix.basename(id);
  const isLesson = id.startsWith("lessons/");
  const { entry, parameters } = await createEntry(
    simulator,
    {
      id,
      group: isLesson ? "Lessons" : "Examples",
      title: name,
      fileName: `${name}.ncptl`,
      text,
    },
    [...EXAMPLE_OPTIONS, ...split(directiveOptions)],
  );
  if (!isLesson) return entry;
  const lesson = renderLesson(readSource(`examples/${id}.md`), entryIds, (optionWords) => {
    const options = parseArguments(optionWords, parameters);
    const labelWords = buildArguments(entry.fileName, options, parameters, "").slice(1);
    return { runIndex: entry.runs.push(options) - 1, labelWords };
  });
  return { ...entry, ...lesson, options: entry.runs[0] };
}

/**
 * @param {Simulator} simulator
 * @param {string} firstLessonId
 * @returns {Promise<CatalogEntry>}
 */
async function loadWelcomeEntry(simulator, firstLessonId) {
  const text = readSource("playground/page/welcome.ncptl");
  const { entry } = await createEntry(
    simulator,
    {
      id: "welcome",
      group: "",
      title: "Welcome: one slow task in a ring",
      fileName: "welcome.ncptl",
      text,
    },
    [...EXAMPLE_OPTIONS, "--tasks=6"],
  );
  const introductionHtml =
    "<p>This pattern runs on a simulated network. <strong>Change a number</strong>, and the report " +
    `follows as you type. Then try <a href="#" data-entry="${firstLessonId}">the first lesson</a>.</p>`;
  return { ...entry, introductionHtml };
}

/**
 * @param {Simulator} simulator
 * @returns {Promise<import("../catalog.js").Catalog>}
 */
export async function buildCatalog(simulator) {
  const entryIds = ["lessons/*.ncptl", "*.ncptl"]
    .flatMap((pattern) => globSync(pattern, { cwd: posix.join(ROOT, "examples") }).sort())
    .map((path) => path.replace(/\.ncptl$/, ""));
  const entries = [await loadWelcomeEntry(simulator, entryIds[0])];
  for (const id of entryIds) entries.push(await loadEntry(simulator, id, entryIds));

  const dataPaths = globSync("examples/**/*.{csv,txt}", { cwd: ROOT }).sort();
  const files = { "a.ncptl": "all tasks synchronize" };
  const { backends } = await simulator.describePattern("a.ncptl", files);
  const { stderr } = await simulator.runCommand(["a.ncptl", "--network=unknown"], files);
  const keywordRule = /^([a-z][a-z?|()]*) +(?:return |RETURN_UNRESERVED\()TOKEN_/gm;
  return {
    entries,
    dataFiles: Object.fromEntries(dataPaths.map((path) => [path, readSource(path)])),
    keywordPattern: extractMatches(readSource("lang/parse/scanner.l"), keywordRule).join("|"),
    functionNames: extractMatches(readSource("lang/eval/functions.c"), /^ +\{"([A-Z0-9_]+)",/gm),
    networkModels: extractMatches(stderr, /\(there are (.*)\)/g)[0].split(", "),
    backends,
  };
}
