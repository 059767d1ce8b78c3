/** @file The node of each task: as text, and beside the timeline's task axis. */
import { addLine, beginStyledPath, context, getRemPixels } from "./canvas.js";
import { run } from "./data.js";
import { capitalize, formatCount, formatTask } from "./format.js";
import { getRowCenter, taskAxis, timeAxis } from "./view.js";

/** Whether the page knows the node of every task. */
const hasTaskNodes =
  run.nodes !== undefined && (run.nodes.order !== "irregular" || !!run.nodes.byTask);

/** The golden angle, which keeps the hues of nearby nodes apart. */
const HUE_STEP_DEGREES = 137.5;

/**
 * @param {number} task
 * @returns {number} Defined only if `hasTaskNodes`.
 */
function getTaskNode(task) {
  const { byTask, order, count = 1, maxTaskCount = 1 } = run.nodes ?? {};
  return byTask?.[task] ?? (order === "cyclic" ? task % count : Math.floor(task / maxTaskCount));
}

/** @returns {string} A sentence with a trailing space, or nothing without nodes. */
export function describePlacement() {
  if (!run.nodes) return "";
  const { count, minTaskCount, maxTaskCount, order } = run.nodes;
  if (count === 1) return "";
  const range = minTaskCount < maxTaskCount ? `${minTaskCount} to ` : "";
  const orders = { block: "in blocks", cyclic: "cyclically", irregular: "in no regular order" };
  const placement = maxTaskCount > 1 || order !== "block" ? `, placed ${orders[order]}` : "";
  return `Each node has ${range}${formatCount(maxTaskCount, run.taskNoun)}${placement}. `;
}

/**
 * @param {number} task
 * @param {number} [peer] The other end of a message.
 * @returns {string[]} A sentence, or none without nodes.
 */
export function describeTaskNode(task, peer = task) {
  if (!hasTaskNodes) return [];
  const [node, peerNode] = [getTaskNode(task), getTaskNode(peer)];
  if (peer === task) return [`On node ${node}.`];
  if (node === peerNode) return [`Both are on node ${node}.`];
  const subject = capitalize(formatTask(task));
  return [`${subject} is on node ${node}, and ${formatTask(peer)} on node ${peerNode}.`];
}

/**
 * @param {[number, number]} tasks The first and the last.
 * @returns {string[]} A sentence, or none without nodes.
 */
export function describeRangeNodes([first, last]) {
  if (!hasTaskNodes) return [];
  const nodes = new Set();
  for (let task = first; task <= last; task++) nodes.add(getTaskNode(task));
  if (nodes.size === 1) return describeTaskNode(first);
  return run.nodes?.order === "block"
    ? [`On nodes ${getTaskNode(first)}–${getTaskNode(last)}.`]
    : [`On ${formatCount(nodes.size, "node")}.`];
}

/** @returns {number} The width in pixels that paintNodeAxis() needs left of the task labels. */
export function measureNodeAxis() {
  return hasTaskNodes
    ? context.measureText(`node ${run.nodes?.highest}`).width + 1.1 * getRemPixels()
    : 0;
}

/**
 * Paints the mark and the label of the rows from `top` to `bottom`, in pixels.
 * @param {number} node
 * @param {number} top
 * @param {number} bottom
 * @param {boolean} hasLabel
 */
function paintNodeMark(node, top, bottom, hasLabel) {
  const remPixels = getRemPixels();
  const x = measureNodeAxis() - 0.6 * remPixels;
  const margin = Math.min((bottom - top) / 8, 0.2 * remPixels);
  beginStyledPath("muted");
  context.textAlign = "right";
  if (hasLabel) context.fillText(`node ${node}`, x - 0.35 * remPixels, (top + bottom) / 2);
  context.fillStyle = `oklch(0.68 0.12 ${250 + node * HUE_STEP_DEGREES})`;
  context.fillRect(x, top + margin, 0.3 * remPixels, bottom - top - 2 * margin);
}

/**
 * The visible rows, in runs of consecutive tasks on one node.
 * @returns {[node: number, top: number, bottom: number][]}
 */
function listNodeRuns() {
  /** @type {[node: number, top: number, bottom: number][]} */
  const runs = [];
  for (let task = Math.floor(taskAxis.begin); task < taskAxis.end - 1e-9; task++) {
    const [node, previous] = [getTaskNode(task), runs.at(-1)];
    const bottom = taskAxis.toPixel(Math.min(task + 1, taskAxis.end));
    if (previous?.[0] === node) previous[2] = bottom;
    else runs.push([node, previous?.[2] ?? taskAxis.pixelOrigin, bottom]);
  }
  return runs;
}

/**
 * Marks each run of rows with its node. If the runs are too thin for labels, labels only the rows
 * of `labeledTasks`.
 * @param {number[]} labeledTasks
 */
export function paintNodeAxis(labeledTasks) {
  if (!hasTaskNodes) return;
  const labelHeight = 1.1 * getRemPixels();
  const isInBlocks = run.nodes?.order === "block";
  const runHeight = taskAxis.scale * (isInBlocks ? (run.nodes?.maxTaskCount ?? 1) : 1);
  const runs = runHeight >= 2 ? listNodeRuns() : [];
  const hasRunLabels = runs.length > 0 && runs.length * labelHeight <= taskAxis.pixelLength;
  for (const [node, top, bottom] of runs)
    paintNodeMark(node, top, bottom, hasRunLabels && bottom - top >= labelHeight);
  if (!hasRunLabels) {
    for (const task of labeledTasks)
      paintNodeMark(getTaskNode(task), getRowCenter(task), getRowCenter(task), true);
  } else if (isInBlocks) {
    beginStyledPath("muted");
    context.globalAlpha = 0.5;
    for (const [, top] of runs.slice(1)) {
      const y = Math.round(top) + 0.5;
      addLine(0, y, timeAxis.pixelOrigin + timeAxis.pixelLength, y);
    }
    context.stroke();
    context.globalAlpha = 1;
  }
}
