/** @file Text descriptions of an operation. */
import { DEADLOCKED, findMaxBy, run, timelineWindow } from "./data.js";
import {
  capitalize,
  formatBytes,
  formatCount,
  formatRegion,
  formatTask,
  formatTime,
} from "./format.js";
import { describeTaskNode } from "./nodes.js";
import { isAsyncCollective } from "./operations.js";

/**
 * @typedef {import("./operations.js").Operation} Operation
 * @typedef {import("./operations.js").Message} Message
 */

const MAX_LISTED_SENDS = 12;
const MAX_LISTED_COLLECTIVES = 4;

/** @type {Record<string, (operation: Operation) => string>} */
const SUMMARY_FORMATTERS = {
  send: (operation) => `sends ${formatBytes(operation.bytes)} to ${formatTask(operation.peer)}`,
  isend: (operation) =>
    `starts to send ${formatBytes(operation.bytes)} to ${formatTask(operation.peer)}`,
  recv: (operation) =>
    `receives ${formatBytes(operation.bytes)} from ${formatTask(operation.peer)}`,
  irecv: (operation) =>
    `posts a receive of ${formatBytes(operation.bytes)} from ${formatTask(operation.peer)}`,
  await: () => "awaits completion",
  sync: () => "synchronizes",
  isync: () => "starts a synchronization",
  compute: () => "computes",
  sleep: () => "sleeps",
  touch: () => "touches memory",
  output: () => "outputs",
  log: () => "logs",
};

/**
 * By mnemonic without the prefix "i". The arguments are the formatted size and root.
 * @type {Record<string, (size: string, root: string, operation: Operation) => string>}
 */
const COLLECTIVE_FORMATTERS = {
  multicast: (size, root) => `a multicast of ${size} from ${root}`,
  reduce: (size) => `a reduction of ${size}`,
  allreduce: (size) => `an allreduce of ${size}`,
  "reduce-scatter": (size) => `a reduce-scatter of ${size}`,
  gather: (size, root) => `a gather of ${size} per task to ${root}`,
  gatherv: (size, root) => `a gatherv to ${root}, with its block of ${size}`,
  scatter: (size, root) => `a scatter of ${size} per task from ${root}`,
  scatterv: (size, root) => `a scatterv from ${root}, for its block of ${size}`,
  allgather: (size) => `an allgather of ${size} per task`,
  allgatherv: (size) => `an allgatherv, with its block of ${size}`,
  alltoall: (size) => `an alltoall of ${size} per pair`,
  alltoallv: (size, _, { receivedBytes }) =>
    `an alltoallv, sending ${size} and receiving ${formatBytes(receivedBytes)}`,
};

/**
 * @param {Operation} operation
 * @returns {string} "joins an allgather of 1 KiB per task"
 */
function formatPredicate(operation) {
  const { mnemonic, bytes, peer } = operation;
  const isAsync = isAsyncCollective(operation);
  const formatCollective = COLLECTIVE_FORMATTERS[isAsync ? mnemonic.slice(1) : mnemonic];
  if (!formatCollective)
    return SUMMARY_FORMATTERS[mnemonic]?.(operation) ?? `runs “${mnemonic}”`;
  const collective = formatCollective(formatBytes(bytes), formatTask(peer), operation);
  return `${isAsync ? "starts" : "joins"} ${collective}`;
}

/**
 * @param {Operation} operation
 * @returns {string} "task 0 sends 1 KiB to task 1"
 */
export function formatSummary(operation) {
  const prefix = operation.activity === DEADLOCKED ? "is deadlocked as it " : "";
  return `${formatTask(operation.task)} ${prefix}${formatPredicate(operation)}`;
}

/**
 * @param {Message} message
 * @returns {string} "leaves at 2 µs and takes 5 µs"
 */
function formatTransfer({ departureTime, arrivalTime }) {
  const flightTime = arrivalTime - departureTime;
  const departure = formatTime(departureTime, flightTime || departureTime);
  return `leaves at ${departure} and takes ${formatTime(flightTime)}`;
}

/**
 * @param {Operation} operation
 * @param {Message} message
 * @returns {string[]}
 */
function formatMessageTiming(operation, message) {
  const { send, receive, arrivalTime, receiveEndTime } = message;
  const sentences = [`The message ${formatTransfer(message)}.`];
  if (operation.mnemonic === "recv" && send.begin > operation.begin) {
    sentences.push(
      `Late sender: the send starts ${formatTime(send.begin - operation.begin)} later, ` +
        `at line ${send.line}.`,
    );
  } else if (
    operation.mnemonic === "send" &&
    operation.begin < receive.begin &&
    receive.begin <= operation.end
  ) {
    sentences.push(
      `The receive is posted ${formatTime(receive.begin - operation.begin)} later, ` +
        `at line ${receive.line}.`,
    );
  } else if (receive.begin > arrivalTime) {
    sentences.push(`It lies in a buffer for ${formatTime(receiveEndTime - arrivalTime)}.`);
  }
  return sentences;
}

/**
 * @param {Operation} operation
 * @returns {string[]}
 */
function formatCommunication(operation) {
  const scope = timelineWindow.taskCount < run.taskCount ? "Of those shown, " : "";
  const memberCount = scope + formatCount(operation.members.length, "task");
  if (isAsyncCollective(operation)) {
    return [`${memberCount} in it. It runs in the background, and the next await completes it.`];
  }
  if (operation.members.length > 0) {
    const last = findMaxBy(operation.members, (member) => member.begin);
    const entryText =
      last.begin > operation.begin
        ? `${capitalize(formatTask(last.task))} enters last, ` +
          `${formatTime(last.begin - operation.begin)} later.`
        : "None enters later than this one.";
    return [`${memberCount} in it. ${entryText}`];
  }
  if (operation.messages.length === 0) {
    return operation.mnemonic.endsWith("send") ? ["This message is never received."] : [];
  }
  if (operation.mnemonic !== "await") return formatMessageTiming(operation, operation.messages[0]);
  const last = findMaxBy(operation.messages, (message) => message.arrivalTime);
  return [
    `It receives ${formatCount(operation.messages.length, "message")}; the last comes from ` +
      `${formatTask(last.send.task)} at ${formatTime(last.arrivalTime)}.`,
  ];
}

/**
 * @param {Operation} operation
 * @returns {string[]}
 */
function formatAwaitedCollectives({ awaitedCollectives }) {
  if (awaitedCollectives.length === 0) return [];
  const names = awaitedCollectives
    .slice(0, MAX_LISTED_COLLECTIVES)
    .map(({ mnemonic, line }) => `the ${mnemonic} of line ${line}`);
  const omittedCount = awaitedCollectives.length - names.length;
  const suffix = omittedCount > 0 ? ` and ${omittedCount} more` : "";
  return [`It waits for ${names.join(", ")}${suffix}.`];
}

/**
 * @param {Operation} operation
 * @returns {string[]} Sentences on its start time, its duration and the cause of that duration.
 */
export function formatDetails(operation) {
  const { task, peer, mnemonic } = operation;
  const duration = operation.end - operation.begin;
  const start = formatTime(operation.begin, duration || operation.begin);
  let timeText = `from ${start}, for ${formatTime(duration)}`;
  if (duration === 0) timeText = `at ${start}, taking no time`;
  if (operation.activity === DEADLOCKED) timeText = `from ${start}, forever`;
  return [
    `Line ${operation.line}${formatRegion(operation.region)}, ${timeText}.`,
    ...formatAwaitedCollectives(operation),
    ...formatCommunication(operation),
    ...describeTaskNode(task, /^i?(send|recv)$/.test(mnemonic) ? peer : task),
  ];
}

/**
 * @param {Operation[]} sends Of one task.
 * @returns {string[]} A title, and a sentence for each send.
 */
export function formatSendList(sends) {
  const sentences = sends.slice(0, MAX_LISTED_SENDS).map((send) => {
    const { line, region, bytes, peer, messages } = send;
    const outcome = messages.length > 0 ? formatTransfer(messages[0]) : "is never received";
    const location = `Line ${line}${formatRegion(region)}`;
    return `${location}: ${formatBytes(bytes)} to ${formatTask(peer)} ${outcome}.`;
  });
  const omittedCount = sends.length - sentences.length;
  return [
    `${capitalize(formatTask(sends[0].task))} sends ${formatCount(sends.length, "message")}`,
    ...sentences,
    ...(omittedCount > 0 ? [`And ${omittedCount} more: click, then press Shift+→ for each.`] : []),
    ...describeTaskNode(sends[0].task),
  ];
}
