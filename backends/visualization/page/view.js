/** @file The timeline's viewport, and its mapping to canvas pixels. */
import { lastWindowTask, run, timelineWindow } from "./data.js";

/** The visible range of one dimension: time or tasks. */
export class Axis {
  /**
   * @param {number} minValue
   * @param {number} maxLength
   * @param {number} minLength
   */
  constructor(minValue, maxLength, minLength) {
    this.minValue = minValue;
    this.maxLength = maxLength;
    this.minLength = Math.min(minLength, maxLength);
    this.begin = minValue;
    this.length = maxLength;
    this.pixelOrigin = 0; // in pixels, like `pixelLength`
    this.pixelLength = 1;
  }

  get end() {
    return this.begin + this.length;
  }

  get center() {
    return this.begin + this.length / 2;
  }

  /** Pixels per unit. */
  get scale() {
    return this.pixelLength / this.length;
  }

  /**
   * @param {number} value
   * @returns {number}
   */
  toPixel(value) {
    return this.pixelOrigin + (value - this.begin) * this.scale;
  }

  /**
   * @param {number} pixel
   * @returns {number}
   */
  toValue(pixel) {
    return this.begin + (pixel - this.pixelOrigin) / this.scale;
  }

  /**
   * @param {number} begin
   * @param {number} end
   * @returns {boolean}
   */
  overlaps(begin, end) {
    return end >= this.begin && begin <= this.end;
  }

  /** @param {number} distance */
  pan(distance) {
    const maxBegin = this.minValue + this.maxLength - this.length;
    this.begin = Math.max(Math.min(this.begin + distance, maxBegin), this.minValue);
  }

  /**
   * @param {number} factor Above 1 zooms in.
   * @param {number} anchor The value whose pixel position does not change.
   */
  zoom(factor, anchor) {
    const oldLength = this.length;
    this.length = Math.min(Math.max(oldLength / factor, this.minLength), this.maxLength);
    this.pan((anchor - this.begin) * (1 - this.length / oldLength));
  }

  /**
   * Pans to `value` if it is outside the visible range.
   * @param {number} value
   */
  reveal(value) {
    if (!this.overlaps(value, value)) this.pan(value - this.center);
  }

  fit() {
    this.zoom(0, this.begin);
  }
}

const windowDuration = timelineWindow.end - timelineWindow.begin;

// The maximum zoom is a few grid cells, or picoseconds if the run is not aggregated.
export const timeAxis = new Axis(
  timelineWindow.begin,
  windowDuration,
  run.grid
    ? (16 * windowDuration) / run.grid.timeBinCount
    : Math.max(0.01, run.axisDuration / 1e12),
);
export const taskAxis = new Axis(
  timelineWindow.firstTask,
  timelineWindow.taskCount,
  4 * (run.grid?.tasksPerBin ?? 1),
);

/** @returns {[first: number, last: number]} The tasks with a part of their row in the viewport. */
export function getVisibleTasks() {
  return [Math.floor(taskAxis.begin), Math.min(Math.ceil(taskAxis.end) - 1, lastWindowTask)];
}

/**
 * The y coordinate of the center of a task's row.
 * @param {number} task
 * @returns {number}
 */
export function getRowCenter(task) {
  return taskAxis.toPixel(task + 0.5);
}

/** @returns {number} In pixels. Bars are shorter if arrows are drawn between rows. */
export function getBarHalfHeight() {
  const heightFraction =
    taskAxis.scale < 5 ? 1 : run.messageCount + run.deadlockedCount > 0 ? 0.48 : 0.7;
  return (taskAxis.scale * heightFraction) / 2;
}
