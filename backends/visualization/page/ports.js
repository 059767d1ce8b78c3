/** @file The card of queue depth, pauses, marks and drops over time. */
import { run } from "./data.js";
import { addCard, createSvgElement } from "./dom.js";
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

/**
 * @typedef {import("./data.js").PortStats} PortStats
 * @typedef {[total: number, color: string, legend: string, heading: string,
 *   format: (port: PortStats) => string]} PortQuantity Shown unless its total is 0.
 */

/** The height of the strip of marks, and of that of drops, as a fraction of a row. */
const STRIP_HEIGHT = 0.16;

/**
 * @param {number[]} counts By time bin; empty if all are 0.
 * @param {number} y
 * @param {string} color
 * @returns {SVGElement}
 */
function createEventStrip(counts, y, color) {
  const bars = counts.map((count, bin) => (count ? `M${bin} ${y}h1v${STRIP_HEIGHT}h-1z` : ""));
  return createSvgElement("path", { d: bars.join(""), fill: `var(--${color})` });
}

/**
 * @param {PortStats} port
 * @param {number} timeBin
 * @returns {string[]}
 */
function describePort(port, timeBin) {
  const [paused, marks, drops] = [port.paused, port.marks, port.drops].map(
    (series) => series[timeBin] ?? 0,
  );
  const states = [
    port.queueBytes.length > 0
      ? `a queue of up to ${formatBytes(port.queueBytes[timeBin])}`
      : "the sender's own queue is not counted",
    ...(paused > 0 ? [`paused for ${formatPercent(paused)} of the time`] : []),
    ...(marks > 0 ? [formatCount(marks, "mark")] : []),
    ...(drops > 0 ? [formatCount(drops, "drop")] : []),
  ];
  return [
    capitalize(formatLinkName(port.name)),
    `Around ${formatBinTime(timeBin)}: ${states.join(", ")}.`,
    `In all: ${formatCount(port.hopCount, "packet")}, ${formatCount(port.pauseCount, "pause")}, ` +
      `${formatCount(port.markCount, "mark")} and ${formatCount(port.dropCount, "drop")}.`,
  ];
}

export function showPorts() {
  const { packets, ports } = run;
  if (!packets || ports.length === 0) return;
  const fullScale = Math.max(packets.peakQueueBytes, 1);
  /** @type {(port: PortStats) => string} */
  const formatPeak = ({ peakQueueBytes: bytes }) => (bytes > 0 ? formatRoundedBytes(bytes) : "–");
  /** @type {(count: number) => string} */
  const formatExact = (count) => formatNumber(count, 15);
  /** @type {PortQuantity[]} */
  const quantities = [
    [1, "queue", "queue depth", "peak queue", formatPeak],
    [packets.pauseCount, "pause-band", "paused", "paused", (port) => formatTime(port.pausedTime)],
    [packets.markCount, "marked", "marked", "marks", (port) => formatExact(port.markCount)],
    [packets.dropCount, "dropped", "dropped", "drops", (port) => formatExact(port.dropCount)],
  ];
  const shown = quantities.filter(([total]) => total > 0);
  const elements = createLinkChart("Port queues", {
    headings: shown.map(([, , , heading]) => heading),
    legend: shown.map(([, color, label]) => [color, label]),
    fullScaleLabel: formatRoundedBytes(fullScale),
    rows: ports.map((port) => ({
      name: port.name,
      totals: shown.map(([, , , , format]) => format(port)),
      layers: [
        createStepArea(port.paused, "pause-band"),
        createStepArea(
          port.queueBytes.map((bytes) => bytes / fullScale),
          "queue",
        ),
        createEventStrip(port.marks, 0, "marked"),
        createEventStrip(port.drops, packets.markCount > 0 ? STRIP_HEIGHT : 0, "dropped"),
      ],
      describeBin: (timeBin) => describePort(port, timeBin),
    })),
  });
  const scope =
    ports.length < run.portCount
      ? `the ${ports.length} worst of ${formatCount(run.portCount, "congested port")}`
      : "the most congested ports";
  addCard(
    { id: "ports", class: "wide" },
    "Port queues",
    `Queue depth over time, at ${scope}. In all: ${formatCount(packets.hopCount, "packet hop")}, ` +
      `${formatCount(packets.pauseCount, "pause")}, ${formatCount(packets.markCount, "mark")} ` +
      `and ${formatCount(packets.dropCount, "drop")}.`,
    ...elements,
  );
}
