/** @file The appearance of an operation, shared by the bars and the density image. */
import { COMPUTE, SEND, run } from "./data.js";
import { isLineSelected, state } from "./state.js";

export const DIMMED_OPACITY = 0.2;

/**
 * @param {{line: number}} operation
 * @returns {boolean}
 */
export function isDimmed(operation) {
  return state.selectedLines !== null && !isLineSelected(operation.line);
}

/**
 * @param {{activity: number, isAsyncCollective: boolean}} type
 * @returns {boolean} Whether an operation of this type is a thin marker if it takes no time.
 */
export function isMarkerType({ activity, isAsyncCollective }) {
  return activity === SEND || isAsyncCollective;
}

/**
 * @param {{activity: number, line: number}} operation
 * @returns {string} The name of a CSS variable.
 */
export function getColorName({ activity, line }) {
  return activity === COMPUTE && line === run.secondaryCompute.line
    ? "secondary-compute"
    : `activity${activity}`;
}
