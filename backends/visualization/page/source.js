/** @file The source pane, and links to its lines. */
import { run, sumTimes } from "./data.js";
import { createElement, getElement } from "./dom.js";
import { formatBytes, formatCount, formatPercent, formatTime } from "./format.js";
import { addStateListener, isLineSelected, state, updateState } from "./state.js";
import { layer } from "./timeline.js";

/** @typedef {[first: number, last: number]} LineRange */

/**
 * The innermost statement or loop that each line belongs to.
 * @type {Map<number, LineRange>}
 */
export const enclosingRanges = new Map();
for (const range of run.statementRanges) {
  for (let line = range[0]; line <= Math.min(range[1], run.source.length); line++) {
    enclosingRanges.set(line, range);
  }
}

/**
 * @param {LineRange} range
 * @returns {string}
 */
function describeLines([line, last]) {
  const rangeTotals = run.lines.filter((totals) => line <= totals.line && totals.line <= last);
  /** @type {(getValue: (totals: import("./data.js").LineTotals) => number) => number} */
  const sumBy = (getValue) => rangeTotals.reduce((total, totals) => total + getValue(totals), 0);
  const messageCount = sumBy((totals) => totals.messageCount);
  const phrases = [
    formatCount(
      sumBy((totals) => totals.operationCount),
      "operation",
    ),
    ...(messageCount
      ? [`${formatCount(messageCount, "message")} with ${formatBytes(sumBy((t) => t.bytes))}`]
      : []),
    `${formatTime(sumBy((totals) => totals.time))} over all tasks`,
    `${formatTime(sumBy((totals) => sumTimes(totals.waiting)))} of it waiting`,
    `${formatTime(sumBy((totals) => sumTimes(totals.path)))} on the critical path`,
  ];
  return `${last > line ? `Lines ${line}–${last}` : `Line ${line}`}: ${phrases.join("; ")}.`;
}

/** @param {LineRange} range */
function selectLines(range) {
  updateState({ selectedLines: range, status: describeLines(range) });
}

/**
 * @param {number} line
 * @returns {HTMLElement} "line 7", which shows that line in the source and the timeline.
 */
export function createLineLink(line) {
  const range = enclosingRanges.get(line);
  if (!range) return createElement("span", {}, `line ${line}`);
  const link = createElement("button", { class: "link", type: "button" }, `line ${line}`);
  link.addEventListener("click", () => {
    selectLines(range);
    getElement("run").scrollIntoView({ block: "nearest" });
  });
  return link;
}

/**
 * @param {HTMLElement} row
 * @param {LineRange} range
 */
function addSelectionHandlers(row, range) {
  const toggleSelection = () => {
    if (state.selectedLines?.[0] === range[0]) updateState({ selectedLines: null, status: "" });
    else selectLines(range);
  };
  row.setAttribute("role", "button");
  row.addEventListener("click", toggleSelection);
  row.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggleSelection();
  });
}

/**
 * @param {string} text
 * @param {number} index
 * @returns {{row: HTMLElement, badge: HTMLElement}}
 */
function createSourceRow(text, index) {
  const line = index + 1;
  const code = /^(?:[^"#]|"(?:[^"\\]|\\.)*"?)*/.exec(text)?.[0] ?? text;
  const hangingIndent = Math.min(text.length - text.trimStart().length + 3, 16);
  const badge = createElement("span", { class: "badge" });
  const row = createElement(
    "div",
    { class: "line", "data-line": line },
    createElement("span", { class: "number" }, String(line)),
    createElement(
      "span",
      { class: "code", style: `--hanging-indent: ${hangingIndent}ch` },
      code,
      createElement("span", { class: "comment" }, text.slice(code.length)),
    ),
    badge,
  );
  const range = enclosingRanges.get(line);
  if (range) addSelectionHandlers(row, range);
  if (range?.[0] === line) row.tabIndex = 0;
  if (run.blockedTasks.some((blockedTask) => blockedTask.line === line))
    row.classList.add("deadlocked");
  return { row, badge };
}

/**
 * @param {{task: number, line: number}[]} taskLines
 * @param {number} tasksPerEntry The number of tasks that each entry represents.
 * @returns {Map<number, string>} The badge text by line number.
 */
function formatTaskBadges(taskLines, tasksPerEntry) {
  /** @type {Map<number, number[]>} */
  const tasksByLine = new Map();
  for (const { task, line } of taskLines) {
    if (!tasksByLine.has(line)) tasksByLine.set(line, []);
    tasksByLine.get(line)?.push(task);
  }
  return new Map(
    [...tasksByLine].map(([line, tasks]) => {
      if (tasksPerEntry > 1) return [line, `◂ ${formatPercent(tasks.length / taskLines.length)}`];
      if (tasks.length > 2) return [line, `◂ ${tasks.length} tasks`];
      return [line, `◂ ${run.taskNoun} ${tasks.join(", ")}`];
    }),
  );
}

/** @returns {[note: string, badges: Map<number, string>]} */
function getCurrentBadges() {
  if (state.cursorTime !== null) {
    return [
      "where tasks are now",
      formatTaskBadges(layer.listTaskLinesAt(state.cursorTime), run.grid?.tasksPerBin ?? 1),
    ];
  }
  if (run.deadlockedCount > run.blockedTasks.length) {
    return [
      "where tasks are blocked",
      new Map(run.blockedTasks.map(({ line }) => [line, "◂ blocked"])),
    ];
  }
  if (run.deadlockedCount > 0)
    return ["where tasks are blocked", formatTaskBadges(run.blockedTasks, 1)];
  return [
    "share of the critical path",
    new Map(
      run.lines
        .filter(({ path }) => sumTimes(path) > 0)
        .map(({ line, path }) => [line, formatPercent(sumTimes(path) / run.end)]),
    ),
  ];
}

/** @param {HTMLElement | undefined} row Scrolled into view without scrolling the page. */
function scrollSourceTo(row) {
  const pane = getElement("source");
  const viewportOffset = (row?.offsetTop ?? pane.scrollTop) - pane.scrollTop;
  if (viewportOffset < 0 || viewportOffset + (row?.offsetHeight ?? 0) > pane.clientHeight) {
    pane.scrollTop += viewportOffset - pane.clientHeight / 3;
  }
}

export function initSourcePane() {
  const rows = run.source.map(createSourceRow);
  const omittedLineCount = run.sourceLineCount - rows.length;
  getElement("source").style.setProperty("--digits", String(String(rows.length).length));
  getElement("source").append(
    ...rows.map(({ row }) => row),
    omittedLineCount > 0
      ? createElement(
          "p",
          { class: "note" },
          ` … and ${formatCount(omittedLineCount, "more line")}`,
        )
      : "",
  );

  const showBadges = () => {
    const [note, badges] = getCurrentBadges();
    getElement("source-note").textContent = badges.size > 0 ? note : "";
    rows.forEach(({ badge }, index) => {
      badge.textContent = badges.get(index + 1) ?? "";
    });
  };
  addStateListener((changes) => {
    if ("cursorTime" in changes) showBadges();
    rows.forEach(({ row }, index) => {
      row.classList.toggle("selected", isLineSelected(index + 1));
      if (row.tabIndex === 0) row.ariaPressed = String(isLineSelected(index + 1));
      row.classList.toggle("hovered", state.hitTarget?.line === index + 1);
    });
    if (changes.selectedLines) scrollSourceTo(rows[changes.selectedLines[0] - 1]?.row);
  });
  showBadges();
  // Scroll past a leading comment that would push the first statement out of view.
  const [line, last] = run.statementRanges[0] ?? [1, 1];
  requestAnimationFrame(() => {
    const [pane, top] = [getElement("source"), rows[line - 1]?.row];
    const end = rows[last - 1]?.row.offsetTop ?? 0;
    if (top && end + top.offsetHeight > pane.clientHeight) pane.scrollTop = top.offsetTop;
  });
}
