/** @file The card of link load over time. */
import { run } from "./data.js";
import { addCard } from "./dom.js";
import {
  capitalize,
  formatBytes,
  formatCount,
  formatLinkName,
  formatNumber,
  formatPercent,
  formatRoundedBytes,
  formatTime,
} from "./format.js";
import { createLinkChart, createStepArea, formatBinTime } from "./link_chart.js";

/** @typedef {import("./data.js").LinkStats} LinkStats */

const LINK_HEADINGS = [
  ...(run.hasMixedBandwidths ? ["bandwidth"] : []),
  "carried",
  "busy",
  "shared",
  "flows",
];

/**
 * @param {number} bytesPerSecond
 * @returns {string}
 */
function formatRate(bytesPerSecond) {
  const power = Math.min(Math.max(Math.floor(Math.log10(bytesPerSecond) / 3), 0), 4);
  const unit = ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"][power];
  return `${formatNumber(bytesPerSecond / 1000 ** power, 4)}\u00a0${unit}`;
}

/**
 * @param {LinkStats} link
 * @returns {string[]} In the order of LINK_HEADINGS.
 */
function formatLinkTotals({ bytes, bandwidth, busyTime, sharedTime, peakFlowCount }) {
  return [
    ...(run.hasMixedBandwidths ? [formatRate(bandwidth)] : []),
    (run.packets ? formatRoundedBytes : formatBytes)(bytes),
    formatPercent(busyTime / run.linksEnd),
    formatPercent(sharedTime / run.linksEnd),
    formatNumber(peakFlowCount, 15),
  ];
}

/**
 * @param {LinkStats} link
 * @param {number} timeBin
 * @returns {string[]}
 */
function describeLinkLoad(link, timeBin) {
  const { bytes, busyTime, sharedTime, peakFlowCount, loads, flowCounts } = link;
  return [
    capitalize(formatLinkName(link.name)),
    `Around ${formatBinTime(timeBin)}: ` +
      `${formatPercent(loads[timeBin])} of its bandwidth, ` +
      `about ${formatCount(Math.ceil(flowCounts[timeBin]), "flow")}.`,
    `In all: ${formatBytes(bytes)}, at most ${formatCount(peakFlowCount, "flow")} at once, ` +
      `busy for ${formatTime(busyTime)}, full and shared for ${formatTime(sharedTime)}.`,
  ];
}

/**
 * @param {LinkStats} link
 * @returns {SVGElement[]}
 */
function createLoadLayers({ loads, flowCounts }) {
  const contendedLoads = loads.map((load, bin) =>
    load > 0.98 && flowCounts[bin] > 1.02 ? load : 0,
  );
  return [createStepArea(loads, "transfer"), createStepArea(contendedLoads, "contention")];
}

/** @returns {string} */
function formatLinksNote() {
  const ranking = run.hasMixedBandwidths ? "with the highest load" : "that carry the most";
  const scope =
    run.links.length < run.usedLinkCount
      ? `the ${run.links.length} of ${formatCount(run.usedLinkCount, "link")} ${ranking}`
      : "each link that is used";
  const period =
    run.linksEnd > run.end ? `, until the last transfer ends at ${formatTime(run.linksEnd)}` : "";
  return `The share of the bandwidth in use over time, on ${scope}${period}.`;
}

export function showLinks() {
  if (run.links.length === 0) return;
  const elements = createLinkChart("Link load", {
    headings: LINK_HEADINGS,
    fullScaleLabel: "100%",
    legend: [
      ["transfer", "in use"],
      ["contention", "full, and shared by several messages"],
    ],
    rows: run.links.map((link) => ({
      name: link.name,
      totals: formatLinkTotals(link),
      layers: createLoadLayers(link),
      describeBin: (timeBin) => describeLinkLoad(link, timeBin),
    })),
  });
  addCard({ id: "links", class: "wide" }, "Link load", formatLinksNote(), ...elements);
}
