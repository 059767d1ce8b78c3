/** @file Draws the diagram of the machine, in the style of network/network_svg.c. */
import { createSvgElement } from "./dom.js";
import { getEdgeState, network } from "./network_data.js";
import { attachTooltip } from "./tooltip.js";

const MAX_QUEUE_RADIUS = 11;
const MIN_QUEUE_RADIUS = 2.5; // a smaller queue is not drawn
const VERTICAL_MARGIN = 50;
const MAX_BOX_SCALE = 1.55;

/**
 * @typedef {{group: SVGElement, queue?: SVGElement, pause?: SVGElement, loadClass: number}} EdgeView
 * @typedef {{svg: SVGElement, layers: SVGElement[], highlight: SVGElement, edges: EdgeView[]}}
 *   DiagramView `layers` has a group for each load class, so that higher loads are in front.
 */

/**
 * @param {number} loadClass
 * @returns {string}
 */
export function getLoadColor(loadClass) {
  const { light, dark } = network.loadColors[loadClass];
  return `light-dark(${light}, ${dark})`;
}

/**
 * @param {import("./network_data.js").DiagramPoint} position
 * @param {...SVGElement} children
 * @returns {SVGElement}
 */
function createMarker([x, y], ...children) {
  const scale = Math.min(0.3 + network.lineWidth / 5, 1);
  return createSvgElement("g", { transform: `translate(${x} ${y}) scale(${scale})` }, ...children);
}

/** @returns {SVGElement} */
export function createPauseSymbol() {
  return createSvgElement(
    "g",
    { class: "pause" },
    createSvgElement("circle", { r: 7 }),
    createSvgElement("path", { d: "M-2 -3.5v7M2 -3.5v7" }),
  );
}

/**
 * @param {Omit<import("./network_data.js").DiagramVertex, "kind"> & {kind: string}} box
 * @returns {SVGElement}
 */
function createLabeledBox({ name, label, kind, center: [x, y], size: [width, height], fontSize }) {
  const rx = kind === "switch" || kind === "fault" ? 3 : height / 2;
  const box = createSvgElement(
    "g",
    { class: `box ${kind}` },
    createSvgElement("rect", { x: x - width / 2, y: y - height / 2, width, height, rx }),
    createSvgElement("text", { x, y: y + 0.35 * fontSize, "font-size": fontSize }, label),
  );
  return attachTooltip(box, () => [name]);
}

/**
 * @param {import("./network_data.js").DiagramEdge} edge
 * @param {SVGElement} markers Receives the edge's queue, pause and fault label.
 * @returns {EdgeView}
 */
function createEdgeView(edge, markers) {
  const { name, path, arrowhead, fault = "", isDown } = edge;
  const group = createSvgElement(
    "g",
    { class: `edge${fault ? " changed" : ""}${isDown ? " down" : ""}` },
    createSvgElement("path", { class: "target", d: path }),
    createSvgElement("path", { class: "stroke-line", d: path }),
    createSvgElement("path", { class: "arrowhead", d: arrowhead ?? "" }),
  );
  /** @type {EdgeView} */
  const view = { group, loadClass: NaN };
  if (edge.queuePosition) {
    view.queue = createSvgElement("circle", { class: "queue" });
    markers.prepend(createMarker(edge.queuePosition, view.queue));
  }
  if (edge.pausePosition) {
    view.pause = createPauseSymbol();
    markers.prepend(createMarker(edge.pausePosition, view.pause));
  }
  if (edge.faultPosition) {
    const center = edge.faultPosition;
    const width = 7 * fault.length + 14;
    markers.append(
      createLabeledBox({ name, label: fault, kind: "fault", center, size: [width, 20], fontSize: 13 }),
    );
  }
  return view;
}

/** @returns {string} The diagram's full width, and the height that its vertices occupy. */
function computeViewBox() {
  const [width, height] = network.size;
  const centers = [...network.vertices, ...network.captions].map(({ center: [, y] }) => y);
  const top = Math.max(Math.min(...centers) - VERTICAL_MARGIN, 0);
  const bottom = Math.min(Math.max(...centers) + VERTICAL_MARGIN, height);
  return `0 ${top} ${width} ${bottom - top}`;
}

/**
 * @param {boolean} isSwitch
 * @returns {number} The factor by which those boxes can grow before one touches any other box.
 */
function computeMaxBoxScale(isSwitch) {
  let scale = MAX_BOX_SCALE;
  for (const a of network.vertices.filter(({ kind }) => (kind === "switch") === isSwitch)) {
    for (const b of network.vertices.filter((vertex) => vertex !== a)) {
      const [x, y] = [0, 1].map(
        (axis) => (2 * Math.abs(a.center[axis] - b.center[axis])) / (a.size[axis] + b.size[axis]),
      );
      scale = Math.min(scale, 0.95 * Math.max(x, y));
    }
  }
  return Math.max(scale, 1);
}

/** @returns {DiagramView} */
export function createDiagramView() {
  const { lineWidth, loadColors, vertices, captions, edges } = network;
  const layers = [
    createSvgElement("g", { class: "idle", "stroke-width": 0.3 * lineWidth }),
    ...loadColors.map((_, loadClass) =>
      createSvgElement("g", {
        style: `color: ${getLoadColor(loadClass)}`,
        "stroke-width": (0.52 + 0.12 * loadClass) * lineWidth,
      }),
    ),
  ];
  const highlight = createSvgElement("g", { class: "highlight" });
  const markers = createSvgElement("g", { class: "markers" });
  const svg = createSvgElement(
    "svg",
    { id: "network-diagram", viewBox: computeViewBox(), "text-anchor": "middle" },
    createSvgElement("g", { class: "edges" }, ...layers),
    highlight,
    ...vertices.map(createLabeledBox),
    ...captions.map(({ text, center: [x, y] }) =>
      createSvgElement("text", { class: "caption", x, y: y + 4.5 }, text),
    ),
    markers,
  );
  svg.style.setProperty("--switch-scale", String(computeMaxBoxScale(true)));
  svg.style.setProperty("--node-scale", String(computeMaxBoxScale(false)));
  return { svg, layers, highlight, edges: edges.map((edge) => createEdgeView(edge, markers)) };
}

/**
 * @param {DiagramView} view
 * @param {number | null} bin Null for all bins.
 * @param {number} loadScale The load at the maximum of the color scale.
 */
export function paintEdgeStates({ layers, edges }, bin, loadScale) {
  const classCount = network.loadColors.length;
  edges.forEach((edge, index) => {
    const [load, paused, queueBytes] = getEdgeState(index, bin);
    const level = Math.ceil((load / loadScale) * classCount - 1e-6);
    const loadClass = load > 0 ? Math.min(Math.max(level, 1), classCount) : 0;
    if (loadClass !== edge.loadClass) layers[loadClass].append(edge.group);
    edge.loadClass = loadClass;
    const radius = MAX_QUEUE_RADIUS * Math.sqrt(queueBytes / network.maxQueueBytes);
    edge.queue?.setAttribute("r", String(radius >= MIN_QUEUE_RADIUS ? radius : 0));
    edge.pause?.toggleAttribute("hidden", paused === 0);
  });
}

/**
 * @param {DiagramView} view
 * @param {Map<number, number>} edgeShares By edge index; a share below 1 gives a thinner line.
 */
export function highlightEdges({ svg, highlight }, edgeShares) {
  svg.classList.toggle("has-selection", edgeShares.size > 0);
  highlight.replaceChildren(
    ...[...edgeShares].map(([index, share]) =>
      createSvgElement(
        "g",
        { "stroke-width": 1 + network.lineWidth * share },
        createSvgElement("path", { class: "stroke-line", d: network.edges[index].path }),
        createSvgElement("path", { class: "arrowhead", d: network.edges[index].arrowhead ?? "" }),
      ),
    ),
  );
}
