/** @file The operations, messages and collectives of a run that is not aggregated. */
import { regionPaths, run } from "./data.js";
import {
  findIndexAfter,
  getOperationType,
  listIndicesByType,
  operationTable,
} from "./operation_table.js";
import { getVisibleTasks, timeAxis } from "./view.js";

/**
 * The part of a message that its arrow needs.
 * @typedef {{task: number, line: number}} Endpoint
 * @typedef {{send: Endpoint, receive: Endpoint, departureTime: number, arrivalTime: number}} Arrow
 */

/**
 * @typedef {{send: Operation, receive: Operation, departureTime: number, arrivalTime: number,
 *   receiveEndTime: number}} Message
 */

/**
 * For each visible task from `firstTask`, the half-open index range of its visible operations.
 * @typedef {{firstTask: number, beginIndices: Uint32Array, endIndices: Uint32Array,
 *   operationCount: number}} VisibleRows
 */

/** A row of the operation table. Instances are temporary: compare them by `index`. */
export class Operation {
  /** @param {number} index */
  constructor(index) {
    const type = getOperationType(index);
    this.index = index;
    this.type = type;
    this.activity = type.activity;
    this.line = type.line;
    this.mnemonic = type.mnemonic;
    /** The path of the regions around it. */
    this.region = regionPaths.get(type.regionId);
    this.task = operationTable.task[index];
    this.begin = operationTable.begin[index];
    this.end = operationTable.end[index];
    /** For an alltoallv, the total that it sends. */
    this.bytes = operationTable.bytes[index];
    /** For an alltoallv, the total that it receives. */
    this.receivedBytes = operationTable.receivedBytes[index];
    this.peer = operationTable.peer[index];
  }

  /** @returns {Message[]} The one that it sends or receives, or all that it awaits. */
  get messages() {
    if (this.type.hasArrow) return [getMessage(this.index)];
    if (this.type.isCollective) return [];
    const receiveIndices =
      this.mnemonic === "await"
        ? this.listAwaitedIndices().filter((index) => getOperationType(index).mnemonic === "irecv")
        : [this.index];
    return receiveIndices
      .map((index) => operationTable.first[index])
      .filter((sendIndex) => sendIndex >= 0)
      .map(getMessage);
  }

  /** @returns {Operation[]} The operations of the same collective instance. */
  get members() {
    return this.type.isCollective ? listMemberIndices(this.index).map(getOperation) : [];
  }

  /** @returns {Operation[]} The asynchronous collectives that an await completes. */
  get awaitedCollectives() {
    return this.listAwaitedIndices()
      .filter((index) => getOperationType(index).isAsyncCollective)
      .map(getOperation);
  }

  /** @returns {number[]} For an await, the task's operations since its previous await. */
  listAwaitedIndices() {
    if (this.mnemonic !== "await") return [];
    const indices = [];
    for (let index = this.index - 1; operationTable.task[index] === this.task; index--) {
      if (getOperationType(index).mnemonic === "await") break;
      indices.push(index);
    }
    return indices.reverse();
  }
}

/**
 * @param {number} index
 * @returns {Operation}
 */
export function getOperation(index) {
  return new Operation(index);
}

/**
 * @param {number} sendIndex An element of `sendIndices`.
 * @returns {Message}
 */
export function getMessage(sendIndex) {
  return {
    send: getOperation(sendIndex),
    receive: getOperation(operationTable.next[sendIndex]),
    departureTime: operationTable.departureTime[sendIndex],
    arrivalTime: operationTable.arrivalTime[sendIndex],
    receiveEndTime: operationTable.receiveEndTime[sendIndex],
  };
}

/**
 * @param {number} memberIndex Of any member of a collective instance.
 * @returns {number[]} Of all its members, by task.
 */
export function listMemberIndices(memberIndex) {
  const { first, next } = operationTable;
  const indices = [];
  for (let index = first[memberIndex]; index >= 0; index = next[index]) indices.push(index);
  return indices;
}

/** The sends that have an arrow. */
export const sendIndices = listIndicesByType((type) => type.hasArrow);

export const blockingMemberIndices = listIndicesByType(
  (type) => type.isCollective && !type.isAsyncCollective,
);

/** @type {Arrow[]} */
export const collectiveMessages = (run.collectiveMessages ?? []).map(
  ([from, to, line, departureTime, arrivalTime]) => ({
    send: { task: from, line },
    receive: { task: to, line },
    departureTime,
    arrivalTime,
  }),
);

/**
 * @param {Operation} operation
 * @returns {boolean}
 */
export function isAsyncCollective({ type }) {
  return type.isAsyncCollective;
}

/**
 * @param {number} beginIndex
 * @param {number} endIndex
 * @returns {Operation[]}
 */
export function listOperations(beginIndex, endIndex) {
  return Array.from({ length: endIndex - beginIndex }, (_, offset) =>
    getOperation(beginIndex + offset),
  );
}

/**
 * The task's first operation that ends after `time`.
 * @param {number} task
 * @param {number} time
 * @returns {Operation | undefined}
 */
export function findOperationAt(task, time) {
  const index = findIndexAfter(task, operationTable.end, time);
  return operationTable.task[index] === task ? getOperation(index) : undefined;
}

/** @returns {VisibleRows} */
export function findVisibleRows() {
  const [firstTask, lastTask] = getVisibleTasks();
  const beginIndices = new Uint32Array(lastTask + 1 - firstTask);
  const endIndices = new Uint32Array(beginIndices.length);
  let count = 0;
  for (let row = 0; row < beginIndices.length; row++) {
    beginIndices[row] = findIndexAfter(firstTask + row, operationTable.end, timeAxis.begin, true);
    endIndices[row] = findIndexAfter(firstTask + row, operationTable.begin, timeAxis.end);
    count += endIndices[row] - beginIndices[row];
  }
  return { firstTask, beginIndices, endIndices, operationCount: count };
}
