/** @file The card of the network view. It follows the timeline's cursor and selection. */
import { lastWindowTime, run } from "./data.js";
import { addCard, createElement, createSvgElement, getElement } from "./dom.js";
import {
  formatBytes,
  formatCount,
  formatDetailLines,
  formatNumber,
  formatRoundedBytes,
} from "./format.js";
import { findRoutes, getNetworkBin, isNetworkOmitted, network } from "./network_data.js";
import {
  createDiagramView,
  createPauseSymbol,
  getLoadColor,
  highlightEdges,
  paintEdgeStates,
} from "./network_diagram.js";
import {
  combineRoutesByPair,
  describeEdge,
  describeEdgeUsers,
  describeRoutes,
  formatNetworkInterval,
  formatTaskPair,
  listTargetMessages,
} from "./network_selection.js";
import { pausePlayback, seekTo, togglePlayback } from "./playback.js";
import { addStateListener, state, updateState } from "./state.js";
import { attachTooltip } from "./tooltip.js";

const networkSelection = {
  /** @type {number | null} */
  edgeIndex: null,
  /** @type {import("./network_selection.js").PairRoute[]} */
  routes: [],
};

/**
 * @param {number | null} edgeIndex
 * @param {import("./network_data.js").RouteQuery[]} messages Their routes are highlighted.
 */
function setNetworkSelection(edgeIndex, messages) {
  const hasEdgeChanged = edgeIndex !== networkSelection.edgeIndex;
  Object.assign(networkSelection, { edgeIndex, routes: combineRoutesByPair(messages) });
  if (!hasEdgeChanged) return;
  const users = edgeIndex === null ? [] : (network.edges[edgeIndex].pairs ?? []);
  getElement("network-users").replaceChildren(...users.map(createUserItem));
}

/**
 * @param {import("./network_data.js").PairTraffic} pair
 * @returns {HTMLElement}
 */
function createUserItem(pair) {
  const [sender, receiver, messageCount, bytes] = pair;
  const name = findRoutes([sender, receiver]).length
    ? createElement("button", { type: "button", class: "link", title: "Show the route" })
    : createElement("span");
  name.append(formatTaskPair(pair));
  if (name instanceof HTMLButtonElement)
    name.addEventListener("click", () => {
      setNetworkSelection(networkSelection.edgeIndex, [[sender, receiver]]);
      updateState();
    });
  const traffic = `: ${formatBytes(bytes)} in ${formatCount(messageCount, "message")}`;
  return createElement("li", {}, name, traffic);
}

/** @param {import("./network_diagram.js").DiagramView} view */
function initEdgeSelection({ svg, edges }) {
  const inMachineOrder = edges.map((_, index) => index);
  const byLoad = [...inMachineOrder].sort(
    (a, b) => network.edges[b].total[0] - network.edges[a].total[0],
  );
  /** @type {Record<string, [order: number[], direction: number]>} */
  const moves = {
    ArrowUp: [byLoad, -1],
    ArrowDown: [byLoad, 1],
    ArrowLeft: [inMachineOrder, -1],
    ArrowRight: [inMachineOrder, 1],
  };
  edges.forEach(({ group }, index) =>
    attachTooltip(group, () => describeEdge(index, getNetworkBin(state.cursorTime))),
  );
  Object.assign(svg, { tabIndex: 0, role: "application", ariaLabel: "Network" });
  svg.addEventListener("click", ({ target }) => {
    const index = edges.findIndex(({ group }) => group.contains(/** @type {Node} */ (target)));
    setNetworkSelection(index < 0 ? null : index, []);
    updateState();
  });
  svg.addEventListener("keydown", (event) => {
    const move = moves[event.key];
    if ((!move && event.key !== " ") || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (move) {
      const [order, direction] = move;
      const { edgeIndex } = networkSelection;
      const index = edgeIndex === null ? 0 : order.indexOf(edgeIndex) + direction;
      setNetworkSelection(order[index] ?? edgeIndex, []);
    } else {
      togglePlayback();
    }
    updateState();
  });
}

/** @returns {HTMLElement} */
function createNetworkToolbar() {
  const { begin, end, binCount } = network;
  const play = createElement("button", { id: "network-play", type: "button" });
  const mean = createElement("button", { id: "network-mean", type: "button" }, "Mean");
  const beside = createElement("input", { id: "network-beside", type: "checkbox" });
  const slider = /** @type {HTMLInputElement} */ (
    createElement("input", { id: "network-time", type: "range", max: binCount - 1 })
  );
  slider.ariaLabel = "Time";
  mean.title = "Remove the time cursor, and show the mean load";
  slider.addEventListener("input", () => {
    const time = begin + ((slider.valueAsNumber + 0.5) * (end - begin)) / binCount;
    seekTo(Math.min(time, lastWindowTime));
  });
  play.addEventListener("click", togglePlayback);
  mean.addEventListener("click", () => {
    pausePlayback();
    updateState({ cursorTime: null, status: "" });
  });
  beside.addEventListener("change", () => {
    getElement("run").classList.toggle("network-beside");
    getElement("network").scrollIntoView({ block: "nearest" });
  });
  return createElement(
    "div",
    { class: "toolbar" },
    createElement("h2", {}, "Network"),
    slider,
    createElement("span", { class: "group" }, play, mean),
    createElement("label", {}, beside, " Beside the timeline"),
  );
}

/** @returns {HTMLElement} */
function createNetworkLegend() {
  /** @type {(symbol: SVGElement, label: string) => HTMLElement} */
  const createEntry = (symbol, label) =>
    createElement("li", {}, createSvgElement("svg", { viewBox: "-12 -12 24 24" }, symbol), label);
  const legend = createElement(
    "ul",
    { class: "legend" },
    createElement(
      "li",
      {},
      createElement("span", { id: "network-interval" }),
      ...network.loadColors.map((_, loadClass) =>
        createElement("span", { class: "load", style: `background: ${getLoadColor(loadClass)}` }),
      ),
      createElement("span", { id: "network-scale" }),
    ),
  );
  if (network.maxQueueBytes > 0) {
    const label = `queue of ${formatRoundedBytes(network.maxQueueBytes)}`;
    legend.append(createEntry(createSvgElement("circle", { class: "queue", r: 11 }), label));
  }
  if (network.edges.some((edge) => edge.pauses))
    legend.append(createEntry(createPauseSymbol(), "paused port"));
  return legend;
}

/**
 * @param {import("./network_selection.js").PairRoute[]} routes
 * @param {number | null} bin
 * @returns {string}
 */
function describeNetworkSelection(routes, bin) {
  const { edgeIndex } = networkSelection;
  if (routes.length > 0) return describeRoutes(routes);
  if (edgeIndex !== null)
    return `${formatDetailLines(describeEdge(edgeIndex, bin))} ${describeEdgeUsers(edgeIndex)}`;
  const hint = "Click a link, or focus the diagram and use the arrow keys.";
  return run.operations ? `${hint} Select a message in the timeline to see its route.` : hint;
}

/** @param {import("./network_diagram.js").DiagramView} view */
function paintNetwork(view) {
  const bin = getNetworkBin(state.cursorTime);
  const loadScale = bin === null ? network.meanLoadScale : 1;
  paintEdgeStates(view, bin, loadScale);
  getElement("network-interval").textContent = `Mean load ${formatNetworkInterval(bin)}: 0 `;
  getElement("network-scale").textContent = ` ${formatNumber(100 * loadScale, 3)}%`;
  getElement("network-play").textContent = getElement("play").textContent;
  Object.assign(getElement("network-time"), { valueAsNumber: bin ?? 0 });

  const isHovering = getElement("timeline").matches(":hover");
  const hoveredRoutes = combineRoutesByPair(isHovering ? listTargetMessages(state.hitTarget) : []);
  const routes = hoveredRoutes.length > 0 ? hoveredRoutes : networkSelection.routes;
  const { edgeIndex } = networkSelection;
  const edgeShares = new Map(routes.length > 0 || edgeIndex === null ? [] : [[edgeIndex, 1]]);
  for (const [index, share] of routes.flatMap((route) => [...route.edgeShares]))
    edgeShares.set(index, Math.max(share, edgeShares.get(index) ?? 0));
  highlightEdges(view, edgeShares);
  const status = getElement("network-status");
  const text = describeNetworkSelection(routes, bin);
  if (status.textContent !== text) status.textContent = text;
}

export function showNetwork() {
  if (isNetworkOmitted)
    addCard({}, "Network", "The diagram is too large for this page. Run this point alone.");
  if (!network?.edges.length) return;
  const view = createDiagramView();
  getElement("run").append(
    createElement(
      "section",
      { id: "network", class: "card", "aria-label": "Network" },
      createNetworkToolbar(),
      view.svg,
      createNetworkLegend(),
      createElement("p", { class: "note" }, network.note),
      createElement("p", { id: "network-status", role: "status" }),
      createElement("ul", { id: "network-users", class: "legend" }),
    ),
  );
  initEdgeSelection(view);
  let frameRequest = 0;
  addStateListener((changes) => {
    // A click or a key in the timeline sets `status`. Pointing at an operation does not.
    const isChosen = "status" in changes && state.hitTarget && !("cursorTime" in changes);
    if (isChosen) setNetworkSelection(null, listTargetMessages(state.hitTarget));
    else if (changes.selectedLines === null) setNetworkSelection(null, []);
    frameRequest ||= requestAnimationFrame(() => {
      frameRequest = 0;
      paintNetwork(view);
    });
  });
  paintNetwork(view);
}
