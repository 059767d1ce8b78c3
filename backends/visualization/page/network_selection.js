/** @file Describes a link with its users, and the routes of an operation's messages. */
import { run } from "./data.js";
import {
  capitalize,
  formatBytes,
  formatCount,
  formatPercent,
  formatRoundedBytes,
  formatTask,
  formatTime,
} from "./format.js";
import { computeEdgeShares, findRoutes, getEdgeState, network } from "./network_data.js";
import { getOperation } from "./operations.js";

/** @typedef {import("./network_data.js").RouteQuery} RouteQuery */

const MAX_LISTED_ROUTES = 3;
const MAX_LISTED_SPLIT_EDGES = 12;

/**
 * @param {number | null} bin Null for all bins.
 * @returns {string} "from 2 µs to 3 µs"
 */
export function formatNetworkInterval(bin) {
  const { begin, end, binCount } = network;
  const length = (end - begin) / (bin === null ? 1 : binCount);
  const start = begin + (bin ?? 0) * length;
  return `from ${formatTime(start, length)} to ${formatTime(start + length, length)}`;
}

/**
 * @param {number} edgeIndex
 * @param {number | null} bin
 * @returns {string[]} A title, and then sentences.
 */
export function describeEdge(edgeIndex, bin) {
  const { name, linkCount, fault, bytes } = network.edges[edgeIndex];
  const [load, paused, queueBytes] = getEdgeState(edgeIndex, bin);
  const values = [
    `load ${formatPercent(load)}${linkCount > 1 ? ` on the busiest of ${linkCount} links` : ""}`,
    ...(queueBytes > 0 ? [`queue up to ${formatRoundedBytes(queueBytes)}`] : []),
    ...(paused > 0 ? [`paused ${formatPercent(paused)} of the time`] : []),
  ];
  return [
    capitalize(name) + (fault ? ` (${fault})` : ""),
    `${capitalize(formatNetworkInterval(bin))}: ${values.join(", ")}.`,
    `In the whole run it carries ${formatBytes(bytes)}.`,
  ];
}

/**
 * @param {number} edgeIndex
 * @returns {string} The sentence before the list of the edge's users.
 */
export function describeEdgeUsers(edgeIndex) {
  const { pairCount = 0, pairs = [], bytes } = network.edges[edgeIndex];
  if (pairCount === 0) return bytes > 0 ? "None of that is the payload of a received message." : "";
  const subset = pairs.length < pairCount ? `; these ${pairs.length} send the most` : "";
  return `Used by ${formatCount(pairCount, "pair")} of ${run.taskNoun}s${subset}:`;
}

/**
 * @param {RouteQuery | import("./network_data.js").PairTraffic} pair
 * @returns {string}
 */
export function formatTaskPair([sender, receiver]) {
  return `${formatTask(sender)} to ${formatTask(receiver)}`;
}

/**
 * @param {number} awaitIndex
 * @returns {import("./operations.js").Message[]} Of the asynchronous sends that it completes.
 */
function listAwaitedSends(awaitIndex) {
  return getOperation(awaitIndex)
    .listAwaitedIndices()
    .map(getOperation)
    .flatMap((operation) => (operation.mnemonic === "isend" ? operation.messages : []));
}

/**
 * The target's messages. Those of a collective are the ones that the task sends or
 * receives inside it.
 * @param {import("./state.js").HitTarget | null} target
 * @returns {RouteQuery[]}
 */
export function listTargetMessages(target) {
  /** @type {RouteQuery[]} */
  const queries = [];
  for (const index of target?.operationIndices ?? []) {
    const { task, line, begin, end, mnemonic, messages, members } = getOperation(index);
    const sends = mnemonic === "await" ? listAwaitedSends(index) : [];
    for (const { send, receive, arrivalTime } of [...sends, ...messages])
      queries.push([send.task, receive.task, arrivalTime]);
    if (members.length === 0) continue;
    for (const [from, to, sourceLine, , arrivalTime] of run.collectiveMessages ?? []) {
      const isInside = sourceLine === line && begin < arrivalTime && arrivalTime <= end;
      if (isInside && (from === task || to === task)) queries.push([from, to, arrivalTime]);
    }
  }
  return queries.filter(([sender, receiver]) => sender !== receiver);
}

/**
 * The combined route of the selected messages of one pair. `edgeShares` is empty if the page does
 * not store it.
 * @typedef {{query: RouteQuery, edgeShares: Map<number, number>}} PairRoute
 */

/**
 * @param {RouteQuery[]} queries
 * @returns {PairRoute[]}
 */
export function combineRoutesByPair(queries) {
  return [...Map.groupBy(queries, ([from, to]) => `${from} ${to}`).values()].map((group) => ({
    query: group[0],
    edgeShares: computeEdgeShares([...new Set(group.flatMap(findRoutes))]),
  }));
}

/**
 * @param {PairRoute} route
 * @returns {string}
 */
function describeRoute({ query, edgeShares }) {
  const names = [...edgeShares].map(([index, share]) => {
    const { name } = network.edges[index];
    return share < 1 ? `${name} (${formatPercent(share)})` : name;
  });
  const isSplit = [...edgeShares.values()].some((share) => share < 1);
  if (isSplit && names.length > MAX_LISTED_SPLIT_EDGES) {
    const omitted = names.splice(MAX_LISTED_SPLIT_EDGES);
    names.push(`and ${omitted.length} more`);
  }
  return `From ${formatTaskPair(query)}: ${names.join(", ") || "the route is not stored"}.`;
}

/**
 * @param {PairRoute[]} routes
 * @returns {string}
 */
export function describeRoutes(routes) {
  const sentences = routes.slice(0, MAX_LISTED_ROUTES).map(describeRoute);
  const omittedCount = routes.length - sentences.length;
  if (omittedCount > 0) sentences.push(`And ${formatCount(omittedCount, "more route")}.`);
  if (routes.some(({ edgeShares }) => edgeShares.size === 0))
    sentences.push("The page has only some routes; use --view to select fewer tasks or a shorter time.");
  return sentences.join(" ");
}
