/** @file The card of the collectives: their totals, sizes and algorithms. */
import { run } from "./data.js";
import { addCard, createElement } from "./dom.js";
import { formatBytes, formatCount, formatNumber } from "./format.js";
import { createLineLink } from "./source.js";

/**
 * @param {import("./data.js").SizeRange} range
 * @returns {string}
 */
function formatSizeRange({ minBytes, maxBytes }) {
  return formatBytes(minBytes) + (maxBytes > minBytes ? ` to ${formatBytes(maxBytes)}` : "");
}

/**
 * @param {import("./data.js").CollectiveSummary} summary
 * @returns {HTMLElement}
 */
function createCollectiveEntry(summary) {
  const size = formatSizeRange(summary) + (summary.blockUnit && ` per ${summary.blockUnit}`);
  const note = summary.name.endsWith("sync") ? "" : `of ${size}`;
  const noteElement = createElement("span", { class: "note" }, note);
  return createElement("div", {}, summary.name, " ", noteElement);
}

/**
 * @param {import("./data.js").AlgorithmUse} use
 * @param {import("./data.js").AlgorithmUse[]} lineUses All those of the same line.
 * @returns {HTMLElement}
 */
function createAlgorithmEntry(use, lineUses) {
  const hasAlternative = lineUses.some((other) => other !== use && other.routine === use.routine);
  const origin = use.isAuto ? "chosen by auto" : "named in --collectives";
  const note = hasAlternative ? `${origin} for ${formatSizeRange(use)}` : origin;
  return createElement(
    "div",
    { class: "algorithm" },
    createElement("code", {}, `${use.routine}=${use.name}`),
    " ",
    createElement("span", { class: "note" }, note),
  );
}

/** @returns {string} */
function formatCollectiveTotals() {
  const counts = Object.entries(run.collectiveCounts).map(
    ([kind, count]) => `${formatNumber(count, 15)} ${kind}`,
  );
  const traffic = run.physical
    ? `Inside them: ${formatCount(run.collectiveMessageCount, "message")}, ` +
      `carrying ${formatBytes(run.collectiveBytes)}.`
    : "Under the logical clock they have no algorithm and no messages.";
  return `${counts.join(", ")}. ${traffic}`;
}

export function showCollectives() {
  if (run.collectiveCount === 0) return;
  const lines = [...new Set(run.collectiveSummaries.map(({ line }) => line))];
  const rows = lines.map((line) => {
    const summaries = run.collectiveSummaries.filter((summary) => summary.line === line);
    const uses = run.algorithms.filter((use) => use.line === line);
    return createElement(
      "tr",
      {},
      createElement("th", { scope: "row" }, createLineLink(line)),
      createElement("td", {}, ...summaries.map(createCollectiveEntry)),
      createElement("td", {}, ...uses.map((use) => createAlgorithmEntry(use, uses))),
    );
  });
  const omittedCount = run.collectiveLineCount - lines.length;
  addCard(
    { id: "collectives" },
    "Collectives",
    formatCollectiveTotals(),
    createElement("div", { class: "scrollable", tabindex: 0 }, createElement("table", {}, ...rows)),
    omittedCount > 0 ? `And ${formatCount(omittedCount, "more line")}.` : "",
  );
}
