/** @file Time categories, and the stacked bars and axes that show a time breakdown. */
import { createElement } from "./dom.js";
import { formatTime, listTicks, roundUpTickInterval } from "./format.js";

/**
 * Keyed by the name in the JSON and the style sheet. `phrase` follows "goes to" for a cost and
 * "waits for" for a cause.
 * @type {Record<string, {label: string, description: string, phrase: string}>}
 */
export const TIME_CATEGORIES = {
  computation: { label: "computation", description: "the tasks' own work", phrase: "computation" },
  overhead: {
    label: "overhead",
    description: "processor time per message, at any size",
    phrase: "the overhead of sending and receiving",
  },
  latency: {
    label: "latency",
    description: "crossing the network, at any size",
    phrase: "latency",
  },
  transfer: {
    label: "transfer",
    description: "moving the bytes, on an idle network",
    phrase: "moving bytes",
  },
  contention: {
    label: "contention",
    description: "queueing for a link, interface or processor",
    phrase: "a busy link or interface",
  },
  late_sender: {
    label: "late sender",
    description: "the receive was ready before the send",
    phrase: "a late sender",
  },
  late_receiver: {
    label: "late receiver",
    description: "the send was ready before the receive",
    phrase: "a late receiver",
  },
  imbalance: {
    label: "imbalance",
    description: "others had not reached the collective",
    phrase: "others to reach a collective",
  },
  in_flight: {
    label: "in flight",
    description: "the message was on its way",
    phrase: "messages in flight",
  },
  deadlock: { label: "deadlock", description: "for what never comes", phrase: "a deadlock" },
};

/**
 * Why a link delays the critical path. Each is a part of the category `cost`, and `phrase` follows
 * "because".
 * @type {Record<string, {cost: string, label: string, description: string, phrase: string}>}
 */
export const DELAY_CAUSES = {
  slow: {
    cost: "transfer",
    label: "slow link",
    description: "a link has less bandwidth than the rest",
    phrase: "it is slow",
  },
  long: {
    cost: "latency",
    label: "long link",
    description: "a link has more latency than the rest",
    phrase: "it has a long latency",
  },
  detour: {
    cost: "latency",
    label: "failed link",
    description: "the route around it is longer",
    phrase: "it is down, and the route around it is longer",
  },
  shared: {
    cost: "contention",
    label: "shared link",
    description: "other messages use its bandwidth",
    phrase: "messages share it",
  },
  queued: {
    cost: "contention",
    label: "in queues",
    description: "behind other messages' packets",
    phrase: "packets queue at its port",
  },
  paused: {
    cost: "contention",
    label: "paused",
    description: "the next switch has stopped the port",
    phrase: "back-pressure pauses its port",
  },
  dropped: {
    cost: "contention",
    label: "after drops",
    description: "until a dropped packet is sent again",
    phrase: "its port drops packets",
  },
  window: {
    cost: "contention",
    label: "full window",
    description: "the sender waits for acknowledgements",
    phrase: "its sender's window is too small",
  },
};

/**
 * @param {[value: string, name: string, description: string][]} metrics
 * @returns {HTMLElement} A row of large figures.
 */
export function createMetrics(metrics) {
  return createElement(
    "div",
    { class: "metrics" },
    ...metrics.map(([value, name, description]) =>
      createElement(
        "div",
        {},
        createElement("strong", {}, value),
        name,
        createElement("span", { class: "note" }, description),
      ),
    ),
  );
}

/**
 * @param {import("./data.js").TimeBreakdown} breakdown
 * @param {number} total The time that corresponds to the full width.
 * @param {string} [sizeClass] A CSS class.
 * @returns {HTMLElement}
 */
export function createStackedBar(breakdown, total, sizeClass = "") {
  return createElement(
    "div",
    { class: `stack ${sizeClass}` },
    ...Object.entries(breakdown).map(([name, time]) =>
      createElement("span", {
        style: `width: ${(100 * time) / total}%; background: var(--${name})`,
      }),
    ),
  );
}

/**
 * @param {number} total The time that corresponds to the full width.
 * @returns {HTMLElement}
 */
export function createTimeRuler(total) {
  return createElement(
    "div",
    { class: "axis" },
    ...listTicks(0, total * 0.97, roundUpTickInterval(total / 7)).map((time) =>
      createElement("span", { style: `left: ${(100 * time) / total}%` }, formatTime(time)),
    ),
  );
}
