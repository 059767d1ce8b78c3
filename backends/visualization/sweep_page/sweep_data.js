/** @file The data of a sweep, and the selection of two of its points. Times are in nanoseconds. */

/**
 * @typedef {import("../page/data.js").RunData} RunData
 * @typedef {import("../page/data.js").TimeBreakdown} TimeBreakdown
 */

/**
 * One --sweep option. Point `index` has the value `floor(index / stride) % values.length`.
 * @typedef {{name: string, stride: number, isSeed: boolean, values: string[],
 *   valueNames?: string[]}} Dimension
 */

/**
 * Costs are those of the critical path, in the order of `costNames`. `lines` has the costliest of
 * the `lineCount` lines on it.
 * @typedef {[status: "error", message: string] | [status: "ok" | "deadlock", costs: number[],
 *   lines: [line: number, costs: number[]][], lineCount: number]} PointRow
 */

/**
 * @typedef {object} SweepData
 * @property {string} name
 * @property {string} command
 * @property {string} version
 * @property {number} sourceLineCount
 * @property {string[]} source
 * @property {string} chart The document that `--backend=svg` writes.
 * @property {[index: number, x: number, y: number, isMarked: 0 | 1][]} positions Of the points in
 *   `chart`. A mean over seeds has the index of the first seed. A curve of LOGS has a position for
 *   each row, of which only the last is marked when the point is selected.
 * @property {Dimension[]} dimensions
 * @property {string[]} costNames
 * @property {PointRow[]} points
 * @property {[beforeData: string, afterData: string]} runTemplate The page of a single run.
 * @property {[index: number, run: Omit<RunData, "source" | "sourceLineCount">][]} runs Of all
 *   points without an error, or of a sample if they do not fit.
 */

/**
 * @typedef {object} PointResult
 * @property {"ok" | "deadlock" | "error"} status
 * @property {string} message Of an error.
 * @property {number} end
 * @property {TimeBreakdown} costs
 * @property {Map<number, TimeBreakdown>} lines
 * @property {boolean} hasAllLines
 */

/** @typedef {{selected: number, baseline: number}} PointSelection Indices of points. */

/**
 * @param {Dimension} dimension
 * @param {number} index Of a point.
 * @returns {number}
 */
export function getValueIndex({ stride, values }, index) {
  return Math.floor(index / stride) % values.length;
}

/**
 * @param {Dimension} dimension
 * @param {number} index Of a point.
 * @param {number} valueIndex
 * @returns {number} The point that differs from it only in having that value.
 */
export function replaceValue(dimension, index, valueIndex) {
  return index + (valueIndex - getValueIndex(dimension, index)) * dimension.stride;
}

/**
 * @param {Dimension} dimension
 * @param {number} index Of a point.
 * @returns {string} "8", or "2 (tree)" if the option's description names its values.
 */
export function formatValue(dimension, index) {
  const valueIndex = getValueIndex(dimension, index);
  const name = dimension.valueNames?.[valueIndex];
  return dimension.values[valueIndex] + (name === undefined ? "" : ` (${name})`);
}

/**
 * @param {SweepData} sweep
 * @param {number} index
 * @returns {string} "tasks=8 network=torus"
 */
export function formatPointLabel(sweep, index) {
  return sweep.dimensions
    .filter(({ values }) => values.length > 1 || sweep.points.length === 1)
    .map((dimension) => `${dimension.name}=${formatValue(dimension, index)}`)
    .join(" ");
}

/**
 * @param {SweepData} sweep
 * @param {number} index
 * @returns {PointResult}
 */
export function getPointResult(sweep, index) {
  /** @type {(costs: number[]) => TimeBreakdown} */
  const nameCosts = (costs) =>
    Object.fromEntries(sweep.costNames.map((name, cost) => [name, costs[cost]]));
  const row = sweep.points[index];
  if (row[0] === "error") {
    const [status, message] = row;
    return { status, message, end: 0, costs: {}, lines: new Map(), hasAllLines: true };
  }
  const [status, costs, lines, lineCount] = row;
  return {
    status,
    message: "",
    end: costs.reduce((sum, time) => sum + time, 0),
    costs: nameCosts(costs),
    lines: new Map(lines.map(([line, lineCosts]) => [line, nameCosts(lineCosts)])),
    hasAllLines: lines.length === lineCount,
  };
}
