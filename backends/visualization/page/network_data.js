/** @file The diagram of the machine, whose layout is computed by network/diagram.c. */
import { run } from "./data.js";

/**
 * @typedef {[x: number, y: number]} DiagramPoint
 * @typedef {[load: number, paused: number, queueBytes: number]} EdgeState The mean load, the
 *   fraction of time paused and the peak queue, each the maximum over the edge's links.
 * @typedef {[sender: number, receiver: number, messages: number, bytes: number]} PairTraffic
 * @typedef {{name: string, label: string, kind: "switch" | "node" | "unused",
 *   center: DiagramPoint, size: DiagramPoint, fontSize: number}} DiagramVertex
 */

/**
 * All links from one vertex to another. Each series is Base 64 with a byte for each time bin, out
 * of `levelScale`, and is absent if it is always 0.
 * @typedef {object} DiagramEdge
 * @property {string} name
 * @property {number} linkCount
 * @property {string} path SVG path data.
 * @property {string} [arrowhead]
 * @property {DiagramPoint} [queuePosition]
 * @property {DiagramPoint} [pausePosition]
 * @property {DiagramPoint} [faultPosition] On one of the two directions.
 * @property {string} [fault]
 * @property {boolean} [isDown]
 * @property {number} bytes In the whole run.
 * @property {EdgeState} total From `begin` to `end`.
 * @property {string} [loads]
 * @property {string} [pauses]
 * @property {string} [queues] Relative to `maxQueueBytes`.
 * @property {number} [pairCount]
 * @property {PairTraffic[]} [pairs] Those with the most bytes.
 */

/**
 * The route of all messages of a pair, or of the one that arrives at `arrivalTime` if routes are
 * decided during the run. `shares` has the fraction of a sprayed message's packets on each edge.
 * @typedef {[sender: number, receiver: number, edgeIndices: number[], arrivalTime?: number,
 *   shares?: number[]]} Route
 */

/**
 * The messages of a pair of tasks: all, or those that arrive at `arrivalTime`.
 * @typedef {[sender: number, receiver: number, arrivalTime?: number]} RouteQuery
 */

/**
 * @typedef {object} NetworkData
 * @property {DiagramPoint} size
 * @property {number} lineWidth
 * @property {string} note
 * @property {{light: string, dark: string}[]} loadColors By load class.
 * @property {DiagramVertex[]} vertices
 * @property {{text: string, center: DiagramPoint}[]} captions
 * @property {number} begin
 * @property {number} end
 * @property {number} binCount
 * @property {number} levelScale
 * @property {number} meanLoadScale The maximum of the color scale without a time cursor.
 * @property {number} maxQueueBytes
 * @property {DiagramEdge[]} edges
 * @property {Route[]} routes
 */

/**
 * `network` is absent without links, and if `isNetworkOmitted` to limit the page's size.
 * @typedef {{network: NetworkData, isNetworkOmitted?: boolean}} NetworkMembers
 */

export const { network, isNetworkOmitted } = /** @type {typeof run & NetworkMembers} */ (run);

const edgeLevels = (network?.edges ?? []).map(({ loads, pauses, queues }) =>
  [loads, pauses, queues].map((series) => atob(series ?? "")),
);

/**
 * @param {RouteQuery} query
 * @returns {string} Times are rounded, as long ones differ in their last bits.
 */
function formatRouteKey([sender, receiver, arrivalTime]) {
  return `${sender} ${receiver} ${arrivalTime?.toPrecision(15) ?? ""}`;
}

const storedRoutes = network?.routes ?? [];
const routesByPair = Map.groupBy(storedRoutes, ([from, to]) => formatRouteKey([from, to]));
const routesByMessage = Map.groupBy(storedRoutes, ([from, to, , time]) =>
  formatRouteKey([from, to, time]),
);

/**
 * @param {RouteQuery} query
 * @returns {Route[]} Those that the page stores.
 */
export function findRoutes(query) {
  const pairKey = formatRouteKey([query[0], query[1]]);
  if (query[2] === undefined) return routesByPair.get(pairKey) ?? [];
  return routesByMessage.get(formatRouteKey(query)) ?? routesByMessage.get(pairKey) ?? [];
}

/**
 * @param {Route[]} routes
 * @returns {Map<number, number>} By edge index, the mean fraction of the routes' packets on it.
 */
export function computeEdgeShares(routes) {
  const edgeShares = new Map();
  for (const [, , edgeIndices, , shares] of routes)
    edgeIndices.forEach((edgeIndex, i) =>
      edgeShares.set(edgeIndex, (edgeShares.get(edgeIndex) ?? 0) + (shares?.[i] ?? 1)),
    );
  return new Map([...edgeShares].map(([edgeIndex, sum]) => [edgeIndex, sum / routes.length]));
}

/**
 * @param {number | null} time
 * @returns {number | null} Null if `time` is.
 */
export function getNetworkBin(time) {
  if (time === null) return null;
  const { begin, end, binCount } = network;
  return Math.min(Math.max(Math.floor(((time - begin) / (end - begin)) * binCount), 0), binCount - 1);
}

/**
 * @param {number} edgeIndex
 * @param {number | null} bin Null for all bins.
 * @returns {EdgeState}
 */
export function getEdgeState(edgeIndex, bin) {
  if (bin === null) return network.edges[edgeIndex].total;
  const [load, paused, queue] = edgeLevels[edgeIndex].map(
    (levels) => (levels.charCodeAt(bin) || 0) / network.levelScale,
  );
  return [load, paused, Math.round(queue * network.maxQueueBytes)];
}
