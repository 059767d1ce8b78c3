/** @file The simulation results, parsed from the embedded JSON. Times are in nanoseconds. */

/**
 * @typedef {Record<string, number>} TimeBreakdown Time by cost category or by wait cause.
 * @typedef {{path: TimeBreakdown, waiting: TimeBreakdown}} PathAndWaitTimes
 */

/**
 * Totals of the statements that start on a line.
 * @typedef {PathAndWaitTimes & {line: number, operationCount: number, messageCount: number,
 *   bytes: number, time: number}} LineTotals
 */

/**
 * operation_table.js describes `records`. A collective's `mnemonic` is as in collective_summary.h.
 * `regionId` is 0 outside any region. `layout` is 0 for a local operation, 2 for an alltoallv, 3
 * for a received send, and otherwise 1.
 * @typedef {{count: number, records: string, types: [activity: number, line: number,
 *   mnemonic: string, regionId: number, layout: number][]}} EncodedOperations
 */

/**
 * @typedef {{line: number, name: string, minBytes: number, maxBytes: number}} SizeRange
 * @typedef {SizeRange & {blockUnit: "task" | "pair" | ""}} CollectiveSummary
 * @typedef {SizeRange & {routine: string, isAuto: boolean}} AlgorithmUse
 * @typedef {[from: number, to: number, messages: number, bytes: number]} MatrixCell
 */

/**
 * Cells in row-major order: by task bin, then by time bin.
 * @typedef {object} Grid
 * @property {number} tasksPerBin
 * @property {number} timeBinCount
 * @property {number[]} lines Per cell, the source line of its middle task at its midpoint, or 0.
 * @property {number[]} regionIds Per cell, sampled like `lines`. Empty if there is no region.
 * @property {string} shares Base 64: a byte for each activity in each cell, out of 255.
 */

/**
 * `loads` (0 to 1) and `flowCounts` are means over equal bins of the time from 0 to `linksEnd`.
 * @typedef {{name: string, bytes: number, bandwidth: number, busyTime: number,
 *   sharedTime: number, peakFlowCount: number, loads: number[], flowCounts: number[]}} LinkStats
 */

/**
 * Each series has a value for each bin of the time from 0 to `linksEnd`, or none if all are 0.
 * `queueBytes` is the bin's peak, and `paused` a fraction of its time.
 * @typedef {{hopCount: number, pauseCount: number, markCount: number, dropCount: number,
 *   peakQueueBytes: number, pausedTime: number}} PortTotals
 * @typedef {PortTotals & {name: string, queueBytes: number[], paused: number[], marks: number[],
 *   drops: number[]}} PortStats
 */

/**
 * `count` and the task counts cover the nodes that have a task. `byTask` is present if the order is
 * irregular, unless there are too many tasks.
 * @typedef {{count: number, highest: number, minTaskCount: number, maxTaskCount: number,
 *   order: "block" | "cyclic" | "irregular", byTask?: number[]}} NodeLayout
 */

/**
 * @typedef {{title: string, aggregate: string, values: (number | null)[]}} LogColumn
 * @typedef {{task: number, rowCount: number, stride: number, columnCount: number,
 *   columns: LogColumn[]}} LogTable Contains every `stride`-th row.
 */

/**
 * Each truncated or sampled list has a count property that gives its full length.
 * @typedef {object} RunData
 * @property {string} name
 * @property {string} command
 * @property {string[]} parameterNames The long names of the pattern's own options.
 * @property {string} version
 * @property {string} clock
 * @property {boolean} physical
 * @property {boolean} hasUnfilledTimedLoop
 * @property {"task" | "processor"} taskNoun What the task numbers in this data identify.
 * @property {number} taskCount
 * @property {number} end
 * @property {number} axisDuration `end`, plus a margin after a deadlock.
 * @property {{firstTask: number, taskCount: number, begin: number, end: number}} [window] The part
 *   of the run that --view selects. `operations`, `grid`, `steps` and `collectiveMessages` cover
 *   only it, but `operations` also has both ends of each of its messages.
 * @property {number} messageCount
 * @property {number} bytes
 * @property {number} unmatchedSendCount
 * @property {number} collectiveCount
 * @property {{label: string, light: string, dark: string, isUsed: boolean}[]} activities
 * @property {{line: number, light: string, dark: string}} secondaryCompute The color of
 *   computation on `line`, unless that is 0.
 * @property {[id: number, path: string][]} regions
 * @property {EncodedOperations} [operations] Unless aggregated.
 * @property {Grid} [grid] Only if aggregated.
 * @property {number} sourceLineCount
 * @property {string[]} source
 * @property {[first: number, last: number][]} statementRanges Lines of each statement and loop.
 * @property {LineTotals[]} lines
 * @property {PathAndWaitTimes} total
 * @property {number} stepCount
 * @property {[from: number, begin: number, to: number, end: number][]} steps The critical path.
 * @property {TimeBreakdown} pathDelays The time of the critical path that links cause, by cause.
 * @property {number} pathLinkCount
 * @property {{name: string, delays: TimeBreakdown, bypassedLink?: string}[]} pathLinks The
 *   costliest first. `bypassedLink` is a failed link whose detour it carries.
 * @property {number} pathTaskCount
 * @property {{task: number, costs: TimeBreakdown}[]} pathTasks The costliest first.
 * @property {{task: number, slowdown: number, delay: number}} [straggler]
 * @property {{latencyDoubled: number, bandwidthHalved: number}} sensitivity The added times.
 * @property {NodeLayout} [nodes]
 * @property {number | null} loadBalance
 * @property {number | null} communicationEfficiency
 * @property {number | null} parallelEfficiency
 * @property {number} deadlockedCount
 * @property {number} cycleLength
 * @property {{task: number, waitsFor: number, line: number, reason: string}[]} blockedTasks
 *   The wait-for cycle, or the deadlocked tasks if there is no cycle.
 * @property {string} deadlockReport
 * @property {number} chartTasksPerBin Tasks per bin of `taskTimes` and `matrix`.
 * @property {TimeBreakdown[]} taskTimes
 * @property {MatrixCell[]} matrix
 * @property {MatrixCell[]} collectiveMatrix Of the messages inside collectives.
 * @property {Record<string, number>} collectiveCounts By kind.
 * @property {number} collectiveMessageCount
 * @property {number} collectiveBytes
 * @property {number} collectiveLineCount
 * @property {CollectiveSummary[]} collectiveSummaries Sorted by line.
 * @property {AlgorithmUse[]} algorithms Of the lines in `collectiveSummaries`.
 * @property {[from: number, to: number, line: number, departureTime: number,
 *   arrivalTime: number][]} [collectiveMessages] Unless aggregated or too many.
 * @property {number} usedLinkCount
 * @property {number} linksEnd `end`, or the end of the last transfer if that is later.
 * @property {LinkStats[]} links The busiest first.
 * @property {boolean} hasMixedBandwidths Among the used links.
 * @property {number} linkBinCount
 * @property {PortTotals} [packets] Under the packet model.
 * @property {number} portCount Of the ports with notable congestion.
 * @property {PortStats[]} ports The most congested first.
 * @property {number} logCount
 * @property {LogTable[]} logs
 * @property {number} outputCount
 * @property {[task: number, text: string][]} outputs
 */

/** @type {RunData} */
export const run = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const COMPUTE = 0;
export const SEND = 1;
export const DEADLOCKED = run.activities.length - 1;

export const timelineWindow = run.window ?? {
  firstTask: 0,
  taskCount: run.taskCount,
  begin: 0,
  end: run.axisDuration,
};
export const lastWindowTask = timelineWindow.firstTask + timelineWindow.taskCount - 1;
/** The end of the time cursor's range. */
export const lastWindowTime = Math.max(Math.min(timelineWindow.end, run.end), timelineWindow.begin);

/**
 * @param {number} task
 * @returns {boolean}
 */
export function isTaskInWindow(task) {
  return timelineWindow.firstTask <= task && task <= lastWindowTask;
}

export const regionPaths = new Map(run.regions);

/**
 * The tasks of `binCount` consecutive task bins, starting at index `taskBin`.
 * @param {number} taskBin
 * @param {number} tasksPerBin
 * @param {number} [binCount]
 * @returns {[first: number, last: number]}
 */
export function getTaskRange(taskBin, tasksPerBin, binCount = 1) {
  return [taskBin * tasksPerBin, Math.min((taskBin + binCount) * tasksPerBin, run.taskCount) - 1];
}

/**
 * @param {TimeBreakdown} breakdown
 * @returns {number}
 */
export function sumTimes(breakdown) {
  return Object.values(breakdown).reduce((sum, time) => sum + time, 0);
}

/**
 * The first item with the maximum key.
 * @template T
 * @param {T[]} items At least one.
 * @param {(item: T) => number} getKey
 * @returns {T}
 */
export function findMaxBy(items, getKey) {
  return items.reduce((max, item) => (getKey(item) > getKey(max) ? item : max));
}
