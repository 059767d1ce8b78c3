/** @file The timeline without aggregation: a bar per operation and an arrow per message. */
import {
  addLine,
  beginStyledPath,
  context,
  fillArrowhead,
  fillDot,
  getRemPixels,
} from "./canvas.js";
import {
  DEADLOCKED,
  isTaskInWindow,
  lastWindowTask,
  lastWindowTime,
  run,
  timelineWindow,
} from "./data.js";
import { paintDensityImage } from "./density_image.js";
import { formatDetails, formatSendList, formatSummary } from "./describe.js";
import { capitalize, formatCount, formatTask } from "./format.js";
import { DIMMED_OPACITY, getColorName, isDimmed, isMarkerType } from "./operation_style.js";
import {
  findIndexAfter,
  getOperationType,
  getTaskOffset,
  operationTable,
} from "./operation_table.js";
import {
  blockingMemberIndices,
  collectiveMessages,
  findOperationAt,
  findVisibleRows,
  getMessage,
  getOperation,
  listMemberIndices,
  listOperations,
  sendIndices,
} from "./operations.js";
import { isLineSelected, state } from "./state.js";
import { getActivityColors, getContrastingTextColor } from "./theme.js";
import { getBarHalfHeight, getRowCenter, taskAxis, timeAxis } from "./view.js";

/**
 * @typedef {import("./operations.js").Arrow} Arrow
 * @typedef {import("./operations.js").Operation} Operation
 * @typedef {import("./state.js").HitTarget} HitTarget
 */

/**
 * The interface of the operation layer and the aggregate layer.
 * @typedef {object} Layer
 * @property {() => string} paint Returns a note on any omitted detail.
 * @property {(time: number) => void} [paintMessagesInFlight] A dot for each, on its arrow.
 * @property {() => number} getTasksPerRow
 * @property {(task: number, time: number) => HitTarget | null} hitTest
 * @property {(target: HitTarget, direction: number) => HitTarget} findAdjacentTarget In the same
 *   row. Returns an equal target at either end.
 * @property {(time: number, direction: number) => number} findStepTime The next cursor time.
 * @property {(time: number, maxCount: number) => {descriptions: string[], eventCount: number}}
 *   describeEventsAt Describes the first `maxCount` events.
 * @property {(time: number) => {task: number, line: number}[]} listTaskLinesAt
 */

const MAX_ARROWS = 1500;
/** More visible operations than this are painted as a density image. */
const MAX_BARS = 10000;
const MAX_CONNECTORS = 100;

/**
 * @param {Operation} operation
 * @returns {boolean} Whether it is a send or an asynchronous collective that takes no time.
 */
function isMarker({ begin, end, type }) {
  return begin === end && isMarkerType(type);
}

/**
 * @param {number} task
 * @returns {boolean}
 */
function isRowVisible(task) {
  return taskAxis.overlaps(task, task + 1);
}

/**
 * @param {(sendIndex: number) => boolean} predicate
 * @param {number} begin The start of a time interval that each transfer must overlap.
 * @param {number} end
 * @returns {Arrow[]} The matching messages; the search stops at MAX_ARROWS + 1.
 */
function findMessages(predicate, begin, end) {
  const { departureTime, arrivalTime } = operationTable;
  const found = [];
  for (let i = 0; i < sendIndices.length && found.length <= MAX_ARROWS; i++) {
    const index = sendIndices[i];
    if (arrivalTime[index] >= begin && departureTime[index] <= end && predicate(index))
      found.push(index);
  }
  return found.map(getMessage);
}

/**
 * @param {number} sendIndex
 * @returns {boolean} Whether the row of the sender or of the receiver is visible.
 */
function hasVisibleEndpoint(sendIndex) {
  return (
    isRowVisible(operationTable.task[sendIndex]) || isRowVisible(operationTable.peer[sendIndex])
  );
}

/** @returns {Arrow[]} */
function findVisibleMessages() {
  /** @type {(index: number) => boolean} */
  const isVisible = (index) =>
    hasVisibleEndpoint(index) &&
    !(isDimmed(getOperationType(index)) && isDimmed(getOperationType(operationTable.next[index])));
  return findMessages(isVisible, timeAxis.begin, timeAxis.end);
}

/** @returns {Arrow[]} */
function findVisibleCollectiveMessages() {
  return getEnabledCollectiveMessages().filter(
    ({ send, receive, departureTime, arrivalTime }) =>
      timeAxis.overlaps(departureTime, arrivalTime) &&
      !isDimmed(send) &&
      (isRowVisible(send.task) || isRowVisible(receive.task)),
  );
}

/** @returns {Arrow[]} Those inside collectives, if their check box is checked. */
function getEnabledCollectiveMessages() {
  return state.showCollectiveTraffic ? collectiveMessages : [];
}

/**
 * The left and right edges in pixels, clipped to the viewport.
 * @param {Operation} operation
 * @returns {[number, number]}
 */
function getClippedEdges(operation) {
  return [
    timeAxis.toPixel(Math.max(operation.begin, timeAxis.begin)),
    timeAxis.toPixel(Math.min(operation.end, timeAxis.end)),
  ];
}

/** @param {Operation[]} visible */
function paintBars(visible) {
  const halfHeight = getBarHalfHeight();
  const colors = getActivityColors();
  // A zero-duration operation is painted, on top, only if it is a marker or is selected.
  const zeroDurationOperations = visible.filter(
    (operation) =>
      isMarker(operation) || (operation.begin === operation.end && isLineSelected(operation.line)),
  );
  const markerWidth = zeroDurationOperations.length > 50 * taskAxis.length ? 0.5 : 3;
  for (const operation of [
    ...visible.filter(({ begin, end }) => end > begin),
    ...zeroDurationOperations,
  ]) {
    const [left, right] = getClippedEdges(operation);
    const top = getRowCenter(operation.task) - halfHeight;
    context.fillStyle = colors[getColorName(operation)];
    context.globalAlpha = isDimmed(operation) ? DIMMED_OPACITY : 1;
    if (operation.begin === operation.end)
      context.fillRect(left - markerWidth / 2, top, markerWidth, 2 * halfHeight);
    else context.fillRect(left, top, right - left - (right - left > 4 ? 1 : 0), 2 * halfHeight);
  }
}

/** @param {Operation[]} visible */
function paintLabels(visible) {
  const remPixels = getRemPixels();
  if (2 * getBarHalfHeight() < 1.05 * remPixels) return;
  const colors = getActivityColors();
  context.textAlign = "left";
  for (const operation of visible) {
    const [left, right] = getClippedEdges(operation);
    if (right - left < 3 * remPixels || isDimmed(operation)) continue;
    const name = `${operation.mnemonic}, line ${operation.line}`;
    const fullName = operation.activity === DEADLOCKED ? `blocked in ${name}` : name;
    const regionLabel = operation.region ? `${fullName} (${operation.region})` : fullName;
    const shortName = operation.type.isCollective ? operation.mnemonic : name;
    const label = [regionLabel, fullName, name, shortName].find(
      (text) => context.measureText(text).width + remPixels <= right - left,
    );
    if (!label) continue;
    context.globalAlpha = 1;
    context.fillStyle = getContrastingTextColor(colors[getColorName(operation)]);
    context.fillText(label, left + remPixels / 2, getRowCenter(operation.task));
  }
}

/**
 * From the edge of the sender's bar to the facing edge of the receiver's.
 * @param {Arrow} message
 * @returns {[x0: number, y0: number, x1: number, y1: number]}
 */
function getArrowEndpoints({ send, receive, departureTime, arrivalTime }) {
  const edgeOffset = receive.task > send.task ? getBarHalfHeight() : -getBarHalfHeight();
  return [
    timeAxis.toPixel(departureTime),
    getRowCenter(send.task) + edgeOffset,
    timeAxis.toPixel(arrivalTime),
    getRowCenter(receive.task) - edgeOffset,
  ];
}

/**
 * @param {Arrow} message
 * @param {number} headSize The size of the arrowhead.
 */
function paintArrow(message, headSize) {
  const [x0, y0, x1, y1] = getArrowEndpoints(message);
  context.beginPath();
  addLine(x0, y0, x1, y1);
  context.stroke();
  fillArrowhead(x1, y1, Math.atan2(y1 - y0, x1 - x0), headSize);
}

/**
 * @param {Arrow[]} visible
 * @param {string} color The name of a CSS variable.
 * @param {number} minWeight The lower bound of the relative opacity and width, from 0 to 1.
 * @returns {boolean} False if too many of them are visible to paint.
 */
function paintArrows(visible, color, minWeight) {
  if (visible.length > Math.min(MAX_ARROWS, 150 * taskAxis.length)) return false;
  // Opacity and width decrease with the arrow count, so that the bars stay visible.
  const weight = Math.min(Math.max(1.2 - Math.sqrt(visible.length) / 22, minWeight), 1);
  beginStyledPath(color, 0.08 * weight);
  context.globalAlpha = 0.9 * weight;
  const headSize = 0.6 * weight * getRemPixels();
  for (const message of visible) paintArrow(message, headSize);
  return true;
}

/** @returns {string} A note on any arrows that are omitted. */
function paintMessages() {
  const notes = [];
  if (state.showArrows && !paintArrows(findVisibleMessages(), "text", 0.35))
    notes.push("Too many messages to draw: zoom in, or point at an operation.");
  if (!paintArrows(findVisibleCollectiveMessages(), "collective-message", 0.7))
    notes.push("Too many messages inside collectives to draw: zoom in.");
  if (state.showCollectiveTraffic && !run.collectiveMessages) {
    const count = formatCount(run.collectiveMessageCount, "message");
    notes.push(`The ${count} inside collectives are too many for arrows: see the matrix.`);
  }
  return notes.join(" ");
}

/** @returns {number[]} The first member of each; the search stops at MAX_CONNECTORS + 1. */
function findVisibleCollectives() {
  const { end, first } = operationTable;
  const firstIndices = new Set();
  for (let i = 0; i < blockingMemberIndices.length && firstIndices.size <= MAX_CONNECTORS; i++) {
    const index = blockingMemberIndices[i];
    if (timeAxis.overlaps(end[index], end[index]) && !isDimmed(getOperationType(index)))
      firstIndices.add(first[index]);
  }
  return [...firstIndices];
}

/** Joins the points at which the members leave each blocking collective. */
function paintCollectives() {
  const visible = taskAxis.scale < 5 ? [] : findVisibleCollectives();
  if (visible.length > MAX_CONNECTORS) return;
  const { end, task } = operationTable;
  const radius = Math.min(0.2 * getRemPixels(), taskAxis.scale / 5);
  beginStyledPath("text");
  context.setLineDash([2, 3]);
  for (const members of visible.map(listMemberIndices)) {
    // The visible members, and the nearest one beyond each edge of the viewport.
    const points = members
      .filter((index, i) =>
        taskAxis.overlaps(task[members[i - 1] ?? index], task[members[i + 1] ?? index] + 1),
      )
      .map((index) => [timeAxis.toPixel(end[index]), getRowCenter(task[index])]);
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    context.stroke();
    for (const [x, y] of points) fillDot(x, y, radius);
  }
}

/**
 * Outlines the operations and their partners, and draws their messages bold; unless too many.
 * @param {number[]} indices
 */
function paintHighlight(indices) {
  const hits = indices.slice(0, MAX_ARROWS).map(getOperation);
  const hitMessages = hits.flatMap((hit) => hit.messages).slice(0, MAX_ARROWS);
  const partners = [
    ...hits.flatMap((hit) => [...hit.members, ...hit.awaitedCollectives]),
    ...hitMessages.flatMap(({ send, receive }) => [send, receive]),
  ].filter(({ task }) => isRowVisible(task));
  const outlined = [...hits, ...(partners.length <= 2 * MAX_ARROWS ? partners : [])];
  beginStyledPath("text", 0.13);
  for (const operation of new Map(outlined.map((item) => [item.index, item])).values()) {
    if (!timeAxis.overlaps(operation.begin, operation.end)) continue;
    const [left, right] = getClippedEdges(operation);
    context.strokeRect(
      left,
      getRowCenter(operation.task) - getBarHalfHeight(),
      right - left,
      2 * getBarHalfHeight(),
    );
  }
  const headSize = 0.8 * getRemPixels();
  for (const message of hitMessages) paintArrow(message, headSize);
}

/** @returns {string} A note if the operations are aggregated. */
function paintOperations() {
  const rows = findVisibleRows();
  if (rows.operationCount > MAX_BARS) return paintDensityImage(rows);
  const visible = [...rows.beginIndices].flatMap((beginIndex, row) =>
    listOperations(beginIndex, rows.endIndices[row]),
  );
  paintBars(visible);
  paintLabels(visible);
  return "";
}

/**
 * @param {Operation[]} hits One operation, or several sends of one task.
 * @returns {HitTarget}
 */
function createHitTarget(hits) {
  const [first] = hits;
  const { task, begin, end, line } = first;
  const details =
    hits.length > 1
      ? formatSendList(hits)
      : [capitalize(formatSummary(first)), ...formatDetails(first)];
  const operationIndices = hits.map(({ index }) => index);
  return { tasks: [task, task], begin, end, line, operationIndices, details };
}

/**
 * The nearest begin, end or arrival time strictly beyond `time`.
 * @param {number} time
 * @param {number} direction 1 or -1.
 * @returns {number} Infinite if there is none.
 */
function findNearestEventTime(time, direction) {
  const { begin, end, arrivalTime } = operationTable;
  let nearest = direction * Infinity;
  /** @param {number} eventTime */
  const visitTime = (eventTime) => {
    if (direction * eventTime > direction * time && direction * eventTime < direction * nearest)
      nearest = eventTime;
  };
  visitTime(0);
  const endIndex = getTaskOffset(lastWindowTask + 1);
  for (let index = getTaskOffset(timelineWindow.firstTask); index < endIndex; index++) {
    visitTime(begin[index]);
    visitTime(end[index]);
  }
  sendIndices.forEach((index) => visitTime(arrivalTime[index]));
  for (const message of getEnabledCollectiveMessages()) visitTime(message.arrivalTime);
  return nearest;
}

/**
 * @param {number} time
 * @returns {(() => string)[]} For each event at `time`, a function that describes it.
 */
function listEventFormatters(time) {
  const { begin, end, task: tasks, peer, arrivalTime } = operationTable;
  /** @type {(sender: number, receiver: number) => () => string} */
  const createArrivalFormatter = (sender, receiver) => () =>
    `${formatTask(sender)}'s message reaches ${formatTask(receiver)}`;
  /** @type {(() => string)[]} */
  const formatters = [];
  sendIndices.forEach((index) => {
    if (arrivalTime[index] === time)
      formatters.push(createArrivalFormatter(tasks[index], peer[index]));
  });
  for (const message of getEnabledCollectiveMessages()) {
    if (message.arrivalTime === time)
      formatters.push(createArrivalFormatter(message.send.task, message.receive.task));
  }
  begin.forEach((beginTime, index) => {
    if (beginTime === time && isTaskInWindow(tasks[index]))
      formatters.push(() => formatSummary(getOperation(index)));
  });
  if (time >= timelineWindow.end && time !== run.end) return formatters;
  for (let task = timelineWindow.firstTask; task <= lastWindowTask; task++) {
    const lastIndex = getTaskOffset(task + 1) - 1;
    if (tasks[lastIndex] === task && end[lastIndex] === time)
      formatters.push(() => `${formatTask(task)} finishes`);
  }
  return formatters;
}

/** @type {Layer} */
export const operationLayer = {
  paint() {
    const densityNote = paintOperations();
    paintCollectives();
    const messageNote = paintMessages();
    paintHighlight(state.hitTarget?.operationIndices ?? []);
    return `${densityNote} ${messageNote}`.trim();
  },

  paintMessagesInFlight(time) {
    /** @type {(index: number) => boolean} */
    const isInFlight = (index) =>
      time < operationTable.arrivalTime[index] && hasVisibleEndpoint(index);
    const inFlight = [
      ...(state.showArrows ? findMessages(isInFlight, time, time) : []),
      ...getEnabledCollectiveMessages().filter(
        ({ departureTime, arrivalTime }) => departureTime <= time && time < arrivalTime,
      ),
    ];
    if (inFlight.length > MAX_ARROWS) return;
    const radius = (inFlight.length > 16 ? 0.2 : 0.4) * getRemPixels();
    beginStyledPath("accent");
    for (const message of inFlight) {
      const [, y0, , y1] = getArrowEndpoints(message);
      const progress =
        (time - message.departureTime) / (message.arrivalTime - message.departureTime);
      fillDot(timeAxis.toPixel(time), y0 + progress * (y1 - y0), radius);
    }
  },

  getTasksPerRow: () => 1,

  hitTest(task, time) {
    // Markers within 3 pixels take precedence, since they have no width to hit.
    const tolerance = 3 / timeAxis.scale;
    const candidates = listOperations(
      findIndexAfter(task, operationTable.begin, time - tolerance, true),
      findIndexAfter(task, operationTable.begin, time + tolerance),
    );
    const zeroDurationSends = candidates.filter(
      (operation) => operation.begin === operation.end && operation.mnemonic.endsWith("send"),
    );
    if (zeroDurationSends.length > 0 && time !== state.cursorTime) {
      return createHitTarget(zeroDurationSends);
    }
    const marker = time === state.cursorTime ? undefined : candidates.find(isMarker);
    const operation = marker ?? findOperationAt(task, time);
    return operation ? createHitTarget([operation]) : null;
  },

  findAdjacentTarget({ tasks: [task], operationIndices: [index] }, direction) {
    const hasAdjacent = operationTable.task[index + direction] === task;
    return createHitTarget([getOperation(hasAdjacent ? index + direction : index)]);
  },

  findStepTime(time, direction) {
    const eventTime = findNearestEventTime(time, direction);
    if (!Number.isFinite(eventTime)) return time;
    return Math.min(Math.max(eventTime, timelineWindow.begin), lastWindowTime);
  },

  describeEventsAt(time, maxCount) {
    const formatters = listEventFormatters(time);
    const descriptions = formatters.slice(0, maxCount).map((formatEvent) => formatEvent());
    return { descriptions, eventCount: formatters.length };
  },

  listTaskLinesAt(time) {
    const taskLines = [];
    for (let task = timelineWindow.firstTask; task <= lastWindowTask; task++) {
      const index = findIndexAfter(task, operationTable.end, time);
      if (operationTable.task[index] === task)
        taskLines.push({ task, line: getOperationType(index).line });
    }
    return taskLines;
  },
};
