/** @file The analysis cards: deadlock, critical path and waiting time. */
import { DELAY_CAUSES, TIME_CATEGORIES, createStackedBar } from "./breakdown.js";
import { run, sumTimes } from "./data.js";
import { addCard, createElement, createSwatch } from "./dom.js";
import { capitalize, formatCount, formatPercent, formatTask, formatTime } from "./format.js";
import { createSensitivityElements } from "./path_causes.js";
import { createLineLink } from "./source.js";

const MAX_TABLE_LINES = 6;

/**
 * @param {import("./data.js").TimeBreakdown} breakdown
 * @param {import("./data.js").TimeBreakdown} delays The parts of its categories that links cause.
 * @returns {HTMLElement}
 */
function createCategoryTable(breakdown, delays) {
  const total = sumTimes(breakdown);
  /** @type {(name: string, time: number) => HTMLElement} */
  const createRow = (name, time) => {
    const isPart = name in DELAY_CAUSES;
    const { label, description } = DELAY_CAUSES[name] ?? TIME_CATEGORIES[name];
    return createElement(
      "tr",
      isPart ? { class: "part" } : {},
      createElement("th", { scope: "row" }, isPart ? "" : createSwatch(name), label),
      createElement("td", { class: "fill-width note" }, description),
      createElement("td", { class: "numeric" }, formatTime(time)),
      createElement("td", { class: "numeric" }, formatPercent(time / total)),
    );
  };
  const rows = Object.entries(breakdown)
    .flatMap((category) => [
      category,
      ...Object.entries(delays).filter(([cause]) => DELAY_CAUSES[cause].cost === category[0]),
    ])
    .filter(([, time]) => time > 0)
    .map(([name, time]) => createRow(name, time));
  return createElement("table", {}, ...rows);
}

/**
 * @param {"path" | "waiting"} kind
 * @returns {HTMLElement}
 */
function createLineTable(kind) {
  const topLines = run.lines
    .filter((totals) => sumTimes(totals[kind]) > 0)
    .sort((a, b) => sumTimes(b[kind]) - sumTimes(a[kind]))
    .slice(0, MAX_TABLE_LINES);
  return createElement(
    "table",
    { class: "top-border" },
    ...topLines.map((totals) =>
      createElement(
        "tr",
        {},
        createElement("th", { scope: "row" }, createLineLink(totals.line)),
        createElement("td", { class: "source-excerpt" }, run.source[totals.line - 1]?.trim() ?? ""),
        createElement(
          "td",
          { class: "bar-cell" },
          createStackedBar(totals[kind], sumTimes(topLines[0][kind])),
        ),
        createElement("td", { class: "numeric" }, formatTime(sumTimes(totals[kind]))),
      ),
    ),
  );
}

/**
 * @param {"path" | "waiting"} kind
 * @returns {HTMLElement[]}
 */
function createBreakdownElements(kind) {
  const breakdown = run.total[kind];
  return [
    createStackedBar(breakdown, sumTimes(breakdown), "large"),
    createCategoryTable(breakdown, kind === "path" ? run.pathDelays : {}),
    createLineTable(kind),
  ];
}

function showDeadlock() {
  const items = run.blockedTasks.map(({ task, line, reason }) =>
    createElement(
      "li",
      {},
      `${capitalize(formatTask(task))}, at `,
      createLineLink(line),
      `, ${reason}.`,
    ),
  );
  const count = run.cycleLength || run.deadlockedCount;
  const truncationNote = items.length < count ? ` These are the first ${items.length}.` : "";
  const note =
    run.cycleLength > 0
      ? `A cycle of ${formatCount(count, "task")}: each waits for the next, the last for the first.`
      : `${formatCount(count, "task")} blocked, with no cycle.`;
  addCard(
    { id: "deadlock", class: "wide" },
    "The deadlock",
    note + truncationNote,
    createElement("ol", {}, ...items),
    createElement("pre", { class: "report" }, run.deadlockReport),
  );
}

export function showAnalysis() {
  if (run.deadlockedCount > 0) {
    showDeadlock();
  } else if (run.deadlockReport) {
    addCard(
      { class: "wide" },
      "Incomplete operations",
      "The run ends with messages that are never received, or operations that are never awaited.",
      createElement("pre", { class: "report" }, run.deadlockReport),
    );
  }
  if (run.end === 0) return;
  const waiting = sumTimes(run.total.waiting);
  addCard(
    { id: "critical-path", class: waiting > 0 ? "" : "wide" },
    "The critical path",
    run.deadlockedCount > 0
      ? `The chain of steps that leads to the deadlock at ${formatTime(run.end)}.`
      : `The chain of steps that decides the run's ${formatTime(run.end)}. To finish sooner, ` +
          "shorten it.",
    ...createBreakdownElements("path"),
    ...createSensitivityElements(),
  );
  if (waiting === 0) return;
  addCard(
    { id: "waiting" },
    "Waiting",
    `Together the tasks wait for ${formatTime(waiting)}.`,
    ...createBreakdownElements("waiting"),
  );
}
