/** @file The links and tasks that the critical path depends on, and its sensitivity. */
import { DELAY_CAUSES, createMetrics, createStackedBar } from "./breakdown.js";
import { run, sumTimes } from "./data.js";
import { addCard, createElement, createSwatch } from "./dom.js";
import {
  capitalize,
  formatCount,
  formatLinkName,
  formatNumber,
  formatPercent,
  formatTask,
  formatTime,
} from "./format.js";

/** The summary omits a link below this fraction of the run, and a cause below it of the link. */
const MIN_NOTABLE_FRACTION = 0.05;

/**
 * @param {number} time
 * @returns {string} "9 ms (89%)"
 */
function formatPathShare(time) {
  return `${formatTime(time)} (${formatPercent(time / run.end)})`;
}

/** @returns {string} A sentence with a trailing space, or nothing if no link is notable. */
function describeCostliestLink() {
  if (run.pathLinks.length === 0) return "";
  const [{ name, delays, bypassedLink }] = run.pathLinks;
  if (sumTimes(delays) < MIN_NOTABLE_FRACTION * run.end) return "";
  const reasons = Object.entries(delays)
    .filter(([, time]) => time >= MIN_NOTABLE_FRACTION * sumTimes(delays))
    .map(([cause]) => DELAY_CAUSES[cause].phrase);
  const detour = bypassedLink
    ? `It carries the detour around the failed link ${formatLinkName(bypassedLink)}. `
    : "";
  return (
    `The link ${formatLinkName(name)} costs ${formatPathShare(sumTimes(delays))}, ` +
    `because ${reasons.join(" and ")}. ${detour}`
  );
}

/** @returns {string} A sentence with a trailing space, or nothing without a straggler. */
function describeStraggler() {
  if (!run.straggler || run.end === 0) return "";
  const { task, slowdown, delay } = run.straggler;
  const effect =
    delay > 0 ? `costs ${formatPathShare(delay)}` : "adds nothing to the critical path";
  return (
    `${capitalize(formatTask(task))} is a straggler: it computes ` +
    `${formatNumber(slowdown, 4)} times as long, which ${effect}. `
  );
}

/** @returns {string[]} Sentences on the costliest link and the straggler, the costlier first. */
export function describePathCauses() {
  const sentences = [describeCostliestLink(), describeStraggler()];
  const linkDelay = sumTimes(run.pathLinks[0]?.delays ?? {});
  return (run.straggler?.delay ?? 0) > linkDelay ? sentences.reverse() : sentences;
}

/** @returns {HTMLElement[]} */
export function createSensitivityElements() {
  if (run.deadlockedCount > 0) return [];
  /** @type {(time: number) => string} */
  const formatIncrease = (time) => (time > 0 ? `+${formatPathShare(time)}` : "Nothing");
  const { latencyDoubled, bandwidthHalved } = run.sensitivity;
  const note = "an estimate along this path";
  const metrics = createMetrics([
    [formatIncrease(latencyDoubled), "if the latency doubles", note],
    [
      formatIncrease(bandwidthHalved),
      "if the bandwidth halves",
      run.physical ? note : "the logical clock ignores sizes",
    ],
  ]);
  metrics.id = "sensitivity";
  return [metrics];
}

/**
 * @param {string} id
 * @param {[label: string, times: import("./data.js").TimeBreakdown][]} rows The largest first.
 * @param {string} omittedNote
 * @returns {HTMLElement}
 */
function createRankingTable(id, rows, omittedNote) {
  const categories = Object.keys(rows[0][1]).filter((name) => rows.some((row) => row[1][name] > 0));
  const tableRows = rows.map(([label, times]) =>
    createElement(
      "tr",
      {},
      createElement("th", { scope: "row" }, label),
      createElement("td", { class: "fill-width" }, createStackedBar(times, sumTimes(rows[0][1]))),
      createElement("td", { class: "numeric" }, formatTime(sumTimes(times))),
      createElement("td", { class: "numeric" }, formatPercent(sumTimes(times) / run.end)),
    ),
  );
  const legendEntries = categories.map((name) =>
    createElement("li", {}, createSwatch(name), DELAY_CAUSES[name]?.label ?? name),
  );
  return createElement(
    "div",
    { id },
    createElement("table", {}, ...tableRows),
    createElement(
      "ul",
      { class: "legend" },
      ...legendEntries,
      createElement("li", { class: "note" }, omittedNote),
    ),
  );
}

export function showPathCauses() {
  if (run.taskCount === 1 || run.pathTasks.length === 0) return;
  /** @type {(count: number, listedCount: number, noun: string) => string} */
  const formatOmitted = (count, listedCount, noun) =>
    count > listedCount ? `${formatCount(count - listedCount, `more ${noun}`)} not shown` : "";
  const tables = [
    createRankingTable(
      "path-tasks",
      run.pathTasks.map(({ task, costs }) => [
        formatTask(task) + (task === run.straggler?.task ? " (straggler)" : ""),
        costs,
      ]),
      formatOmitted(run.pathTaskCount, run.pathTasks.length, run.taskNoun),
    ),
  ];
  const hasLinks = run.pathLinks.length > 0;
  if (hasLinks) {
    tables.unshift(
      createRankingTable(
        "path-links",
        run.pathLinks.map(({ name, delays, bypassedLink }) => [
          formatLinkName(name) + (bypassedLink ? " (detour)" : ""),
          delays,
        ]),
        formatOmitted(run.pathLinkCount, run.pathLinks.length, "link"),
      ),
    );
  }
  addCard(
    { id: "path-causes", class: "wide" },
    `The critical path by ${hasLinks ? "link and by " : ""}${run.taskNoun}`,
    (hasLinks ? "A link has the delay that it adds. " : "") +
      `A ${run.taskNoun} has its own work and the messages that it starts.`,
    createElement("div", { class: "columns" }, ...tables),
  );
}
