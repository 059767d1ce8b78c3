/**
 * @file Decodes `run.operations` into typed arrays, sorted by task and then by time.
 *
 * `records` is Base 64 with one record per operation. All of its numbers are LEB128:
 * 1. the index of the operation's entry in `types`;
 * 2. a bit mask of the fields that differ from the previous record of that type (initially 0);
 * 3. the value of each such field: its magnitude shifted left by 1, with the sign in bit 0.
 *
 * The fields follow, by bit. Times are in picoseconds, and a field that does not apply is 0.
 * 0. The duration.
 * 1. The other task, or a collective's root, minus the task.
 * 2. The index of a send's receive or of a collective's next member, minus this index; or 0.
 * 3. The message's departure time minus the begin.
 * 4. Its arrival time minus its departure time.
 * 5. The bytes: of a v form, the task's own block; of an alltoallv, the total that it sends.
 * 6. The task minus that of the previous record.
 * 7. The begin minus the end of the task's previous record.
 * 8. The total bytes that an alltoallv receives.
 * 9. The time at which the message is consumed, minus the end of its receive or, if that is an
 *    irecv, of the next await in the table.
 */
import { run, timelineWindow } from "./data.js";

const FIELD_COUNT = 10;
const LAYOUT_ARROW = 3;
const PICOSECONDS_PER_NANOSECOND = 1000;
const COLLECTIVE_MNEMONIC = /sync|multicast|reduce|gather|scatter|alltoall/;

export const operationCount = run.operations?.count ?? 0;

export const operationTypes = (run.operations?.types ?? []).map(
  ([activity, line, mnemonic, regionId, layout]) => {
    const isCollective = COLLECTIVE_MNEMONIC.test(mnemonic);
    const isAsyncCollective = isCollective && mnemonic.startsWith("i");
    const hasArrow = layout === LAYOUT_ARROW;
    return { activity, line, mnemonic, regionId, isCollective, isAsyncCollective, hasArrow };
  },
);

/** One column per property, by operation index. Times are in nanoseconds. */
export const operationTable = {
  typeIndex: new Uint32Array(operationCount),
  task: new Uint32Array(operationCount),
  begin: new Float64Array(operationCount),
  end: new Float64Array(operationCount),
  bytes: new Float64Array(operationCount),
  receivedBytes: new Float64Array(operationCount),
  peer: new Float64Array(operationCount),
  /** The index of a send's receive or of a collective's next member, or -1. */
  next: new Int32Array(operationCount),
  /** The index of a receive's send or of a collective's first member, or -1. */
  first: new Int32Array(operationCount).fill(-1),
  departureTime: new Float64Array(operationCount),
  arrivalTime: new Float64Array(operationCount),
  receiveEndTime: new Float64Array(operationCount),
};

/**
 * @param {number} index
 * @returns {(typeof operationTypes)[number]}
 */
export function getOperationType(index) {
  return operationTypes[operationTable.typeIndex[index]];
}

class VarintReader {
  /** @param {string} bytes One character per byte. */
  constructor(bytes) {
    this.bytes = bytes;
    this.position = 0;
  }

  /** @returns {number} */
  readUnsigned() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes.charCodeAt(this.position++);
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  /** @returns {number} */
  readSigned() {
    // The sign is read separately, since a value above 2 ** 53 loses its lowest bits.
    const signBit = this.bytes.charCodeAt(this.position) & 1;
    const magnitude = (this.readUnsigned() - signBit) / 2;
    return signBit ? -magnitude : magnitude;
  }
}

/**
 * Fills the table, except `first`. Leaves times in picoseconds, and `receiveEndTime` relative.
 * @param {VarintReader} reader
 */
function decodeRecords(reader) {
  const table = operationTable;
  const fieldsByType = operationTypes.map(() => new Float64Array(FIELD_COUNT));
  for (let index = 0, task = 0, end = 0; index < operationCount; index++) {
    const typeIndex = reader.readUnsigned();
    const fields = fieldsByType[typeIndex];
    for (let mask = reader.readUnsigned(), field = 0; mask > 0; mask >>= 1, field++)
      if (mask & 1) fields[field] = reader.readSigned();
    task += fields[6];
    const begin = (fields[6] === 0 ? end : 0) + fields[7];
    end = begin + fields[0];
    table.typeIndex[index] = typeIndex;
    table.task[index] = task;
    table.begin[index] = begin;
    table.end[index] = end;
    table.peer[index] = task + fields[1];
    table.next[index] = fields[2] === 0 ? -1 : index + fields[2];
    table.departureTime[index] = begin + fields[3];
    table.arrivalTime[index] = begin + fields[3] + fields[4];
    table.bytes[index] = fields[5];
    table.receivedBytes[index] = fields[8];
    table.receiveEndTime[index] = fields[9];
  }
}

/** Fills `first`, and makes `receiveEndTime` absolute. */
function linkOperations() {
  const { end, first, next, receiveEndTime } = operationTable;
  for (let index = 0; index < operationCount; index++) {
    if (first[index] < 0 && getOperationType(index).isCollective) first[index] = index;
    if (next[index] >= 0) first[next[index]] = first[index] < 0 ? index : first[index];
  }
  for (let index = operationCount - 1, awaitEnd = 0; index >= 0; index--) {
    const { mnemonic, isCollective } = getOperationType(index);
    if (mnemonic === "await") awaitEnd = end[index];
    if (first[index] >= 0 && !isCollective)
      receiveEndTime[first[index]] += mnemonic === "irecv" ? awaitEnd : end[index];
  }
}

function convertTimesToNanoseconds() {
  const { begin, end, departureTime, arrivalTime, receiveEndTime } = operationTable;
  for (const times of [begin, end, departureTime, arrivalTime, receiveEndTime])
    for (let index = 0; index < operationCount; index++) times[index] /= PICOSECONDS_PER_NANOSECOND;
}

/** @returns {Uint32Array} The first index of each task in the window, and the end of the last. */
function computeTaskOffsets() {
  const offsets = new Uint32Array(run.operations ? timelineWindow.taskCount + 1 : 0);
  for (let row = 0, index = 0; row < offsets.length; row++) {
    const task = timelineWindow.firstTask + row;
    while (index < operationCount && operationTable.task[index] < task) index++;
    offsets[row] = index;
  }
  return offsets;
}

decodeRecords(new VarintReader(atob(run.operations?.records ?? "")));
linkOperations();
convertTimesToNanoseconds();
const taskOffsets = computeTaskOffsets();

/**
 * @param {number} task In the window, or the one after its last.
 * @returns {number} The index of the task's first operation.
 */
export function getTaskOffset(task) {
  return taskOffsets[task - timelineWindow.firstTask];
}

/**
 * Binary search for the task's first operation whose time is after `time`.
 * @param {number} task
 * @param {Float64Array} times The table's `begin` or `end`.
 * @param {number} time
 * @param {boolean} [isInclusive] Whether an equal time also matches.
 * @returns {number} Its index, or getTaskOffset(task + 1).
 */
export function findIndexAfter(task, times, time, isInclusive = false) {
  let low = getTaskOffset(task);
  for (let high = getTaskOffset(task + 1); low < high; ) {
    const middle = (low + high) >> 1;
    if (times[middle] > time || (isInclusive && times[middle] === time)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @param {(type: (typeof operationTypes)[number]) => boolean} predicate
 * @returns {Uint32Array} The indices of the operations whose type satisfies it.
 */
export function listIndicesByType(predicate) {
  const isSelected = operationTypes.map(predicate);
  const indices = new Uint32Array(operationCount);
  let count = 0;
  for (let index = 0; index < operationCount; index++)
    if (isSelected[operationTable.typeIndex[index]]) indices[count++] = index;
  return indices.slice(0, count);
}
