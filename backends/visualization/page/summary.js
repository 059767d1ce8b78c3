/** @file The summary at the top of the page. */
import { TIME_CATEGORIES } from "./breakdown.js";
import { findMaxBy, run, sumTimes } from "./data.js";
import { createElement, getElement } from "./dom.js";
import {
  capitalize,
  formatBytes,
  formatCount,
  formatNumber,
  formatPercent,
  formatTask,
  formatTime,
} from "./format.js";
import { describePlacement } from "./nodes.js";
import { describePathCauses } from "./path_causes.js";
import { createLineLink } from "./source.js";

/** @typedef {import("./dom.js").Child[]} TextFragments */

/**
 * @param {import("./data.js").TimeBreakdown} breakdown
 * @returns {[name: string, time: number][]} Largest first.
 */
function sortCategories(breakdown) {
  return Object.entries(breakdown).sort((a, b) => b[1] - a[1]);
}

/** @returns {string} */
function formatHeadline() {
  const tasks = formatCount(run.taskCount, "task");
  if (run.deadlockedCount > 0) {
    const when = run.end > 0 ? `after ${formatTime(run.end)}` : "at once";
    const blockedCount = formatNumber(run.deadlockedCount, 15);
    return `The run deadlocks ${when}, with ${blockedCount} of ${tasks} blocked.`;
  }
  const volume = run.bytes > 0 ? ` (${formatBytes(run.bytes)})` : "";
  const traffic = [
    ...(run.messageCount ? [formatCount(run.messageCount, "message") + volume] : []),
    ...(run.collectiveCount ? [formatCount(run.collectiveCount, "collective")] : []),
  ];
  const verb = run.taskCount === 1 ? "takes" : "take";
  const time = run.end > 0 ? formatTime(run.end) : "no time";
  const noTraffic = run.unmatchedSendCount > 0 ? "no message received" : "no communication";
  const nodes = run.nodes ? ` on ${formatCount(run.nodes.count, "node")}` : "";
  return `${tasks}${nodes} ${verb} ${time}, with ${traffic.join(" and ") || noTraffic}.`;
}

/** @returns {TextFragments} */
function describeDeadlock() {
  const fragments = run.blockedTasks
    .slice(0, 2)
    .flatMap(({ task, line, reason }) => [
      `${capitalize(formatTask(task))}, at `,
      createLineLink(line),
      `, ${reason}. `,
    ]);
  const cycle = `The waits form a cycle of ${formatCount(run.cycleLength, "task")}. `;
  return run.cycleLength > 0 ? [...fragments, cycle] : fragments;
}

/** @returns {TextFragments} */
function describeCriticalPath() {
  const [[first, firstTime], [second, secondTime]] = sortCategories(run.total.path);
  if (firstTime === 0 || run.lines.length === 0) return [];
  const costs =
    `${formatPercent(firstTime / run.end)} goes to ${TIME_CATEGORIES[first].phrase}` +
    (secondTime > run.end / 20
      ? ` and ${formatPercent(secondTime / run.end)} to ${TIME_CATEGORIES[second].phrase}`
      : "");
  const { line, path } = findMaxBy(run.lines, (totals) => sumTimes(totals.path));
  return [
    `On the critical path, ${costs}. The costliest is `,
    createLineLink(line),
    `, with ${formatPercent(sumTimes(path) / run.end)}. `,
  ];
}

/** @returns {TextFragments} */
function describeWaiting() {
  const total = sumTimes(run.total.waiting);
  if (run.end === 0 || run.lines.length === 0) return [];
  if (total === 0) return ["No task ever waits. "];
  const mainCauses = sortCategories(run.total.waiting)
    .filter(([, time]) => time > 0.15 * total)
    .slice(0, 3);
  const causes = mainCauses.flatMap(([cause], index) => [
    index === 0 ? "" : index === mainCauses.length - 1 ? " and " : ", ",
    `${TIME_CATEGORIES[cause].phrase} `,
    createElement(
      "span",
      { class: "unbroken" },
      "(",
      createLineLink(findMaxBy(run.lines, (totals) => totals.waiting[cause]).line),
      ")",
    ),
  ]);
  const share = formatPercent(total / (run.end * run.taskCount));
  return [`The average task waits for ${share} of the run, chiefly for `, ...causes, ". "];
}

/** @returns {TextFragments} */
function describeNotices() {
  const unmatchedNotice =
    `${formatCount(run.unmatchedSendCount, "message")} ` +
    `${run.unmatchedSendCount === 1 ? "is" : "are"} never received. `;
  const timedLoops = run.hasUnfilledTimedLoop ? ", and runs a timed loop 3 times" : "";
  const logical = [
    `The logical clock charges nothing for sizes${timedLoops}: try `,
    createElement("code", {}, "--network=loggops"),
    ".",
  ];
  return [
    run.unmatchedSendCount > 0 && run.deadlockedCount === 0 ? unmatchedNotice : "",
    ...(run.physical ? [] : logical),
  ];
}

export function showSummary() {
  const [model, ...parameters] = run.clock.split(",");
  document.title = `${run.name} – ncsim`;
  getElement("name").textContent = run.name;
  getElement("clock").textContent = run.physical
    ? `${model} network: ${parameters.join(", ")}`
    : model;
  getElement("headline").textContent = formatHeadline();
  getElement("headline").classList.toggle("error", run.deadlockedCount > 0);
  getElement("summary-text").append(
    describePlacement(),
    ...(run.deadlockedCount > 0
      ? describeDeadlock()
      : [...describeCriticalPath(), ...describePathCauses(), ...describeWaiting()]),
    ...describeNotices(),
  );
  getElement("command").textContent = run.command;
  getElement("version").textContent = `Simulated by ncsim ${run.version}.`;
}
