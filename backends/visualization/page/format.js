/** @file Locale-independent formatting of numbers, times and sizes. */
import { getTaskRange, run } from "./data.js";

/**
 * @param {number} value
 * @param {number} digits The maximum number of significant digits.
 * @returns {string}
 */
export function formatNumber(value, digits) {
  return value.toLocaleString("en-US", { maximumSignificantDigits: Math.min(digits, 15) });
}

/**
 * @param {number} ns
 * @param {number} [resolution] The smallest difference to keep distinguishable, in nanoseconds.
 * @returns {string}
 */
export function formatTime(ns, resolution = ns) {
  if (ns === 0) return "0";
  const power = Math.min(Math.max(Math.floor(Math.log10(ns) / 3), 0), 3);
  const digits = Math.max(4, Math.ceil(Math.log10(ns / resolution)) + 1);
  return `${formatNumber(ns / 1000 ** power, digits)}\u00a0${["ns", "µs", "ms", "s"][power]}`;
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function formatCount(count, noun) {
  return `${formatNumber(count, 15)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} bytes
 * @returns {string}
 */
export function formatRoundedBytes(bytes) {
  // The same rule as label_is_decimal_size() in chart/labels.c.
  const isDecimal = bytes % 250 === 0;
  const power = Math.floor(isDecimal ? Math.log10(bytes) / 3 : Math.log2(bytes) / 10);
  if (power < 1) return formatCount(bytes, "byte");
  const unit = isDecimal ? `${"kMGTPE"[power - 1]}B` : `${"KMGTPE"[power - 1]}iB`;
  return `${formatNumber(bytes / (isDecimal ? 1000 : 1024) ** power, 4)}\u00a0${unit}`;
}

/**
 * @param {number} bytes
 * @returns {string} Exact below 10 MB.
 */
export function formatBytes(bytes) {
  return bytes < 1e7 && bytes % 1024 !== 0 ? formatCount(bytes, "byte") : formatRoundedBytes(bytes);
}

/**
 * Never rounds a nonzero fraction to 0%, or a fraction below 1 to 100%.
 * @param {number} fraction
 * @returns {string}
 */
export function formatPercent(fraction) {
  const percent = Math.round(fraction * 100);
  if (percent === 0 && fraction > 0) return "<1%";
  return percent === 100 && fraction < 1 - 1e-12 ? ">99%" : `${percent}%`;
}

/**
 * @param {number} task
 * @returns {string} "task 3", or "processor 3" if the pattern reassigns tasks.
 */
export function formatTask(task) {
  return `${run.taskNoun} ${task}`;
}

/**
 * @param {[number, number]} tasks The first and the last.
 * @returns {string}
 */
export function formatTasks([first, last]) {
  return first === last ? formatTask(first) : `${run.taskNoun}s ${first}–${last}`;
}

/**
 * @param {string} text
 * @returns {string}
 */
export function capitalize(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * The smallest of 1, 2 or 5 times a power of ten that is at least `minInterval`.
 * @param {number} minInterval
 * @returns {number}
 */
export function roundUpTickInterval(minInterval) {
  const power = 10 ** Math.floor(Math.log10(minInterval));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= minInterval) ?? 10);
}

/**
 * The multiples of `interval` from `min` to `max`.
 * @param {number} min
 * @param {number} max
 * @param {number} interval
 * @returns {number[]}
 */
export function listTicks(min, max, interval) {
  const first = Math.ceil(min / interval - 1e-9);
  const length = Math.floor(max / interval + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * interval);
}

/**
 * @param {string[]} details A title, and then sentences.
 * @returns {string} The same as one paragraph.
 */
export function formatDetailLines([title, ...sentences]) {
  return [`${title}.`, ...sentences].join(" ");
}

/**
 * @param {number} taskBin A row of `taskTimes` or `matrix`.
 * @returns {string}
 */
export function formatTaskBin(taskBin) {
  return formatTasks(getTaskRange(taskBin, run.chartTasksPerBin));
}

/**
 * @param {string | undefined} path
 * @returns {string} A suffix for a line number; empty outside any region.
 */
export function formatRegion(path) {
  return path === undefined ? "" : ` in region “${path}”`;
}

/**
 * @param {string} name "node 3 -> switch"
 * @returns {string}
 */
export function formatLinkName(name) {
  return name.replace(" -> ", " → ");
}
