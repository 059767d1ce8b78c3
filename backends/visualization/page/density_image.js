/** @file Paints the visible operations as one image, if they are too many for a bar each. */
import { context } from "./canvas.js";
import { formatCount, formatTime } from "./format.js";
import { DIMMED_OPACITY, getColorName, isDimmed, isMarkerType } from "./operation_style.js";
import { operationTable, operationTypes } from "./operation_table.js";
import { state } from "./state.js";
import { getActivityColors, parseRgb } from "./theme.js";
import { getBarHalfHeight, getRowCenter, taskAxis, timeAxis } from "./view.js";

/** @typedef {import("./operations.js").VisibleRows} VisibleRows */

/** Red, green and blue, each multiplied by the opacity; and the opacity. */
const CHANNEL_COUNT = 4;
/** The fraction of a pixel that a task's markers in it cover. */
const MARKER_COVERAGE = 0.25;

/** `key` identifies the viewport, the colors and the selected lines. */
const densityCache = { canvas: document.createElement("canvas"), key: "" };

/** One row of the image, as a difference array: an operation of any width is added in O(1). */
class DensityRow {
  /**
   * @param {number} width
   * @param {Record<string, string>} colors
   */
  constructor(width, colors) {
    this.width = width;
    this.deltas = new Float64Array((width + 2) * CHANNEL_COUNT);
    this.palette = Float64Array.from(
      operationTypes.flatMap((type) => {
        const opacity = isDimmed(type) ? DIMMED_OPACITY : 1;
        return [...parseRgb(colors[getColorName(type)]), 1].map((value) => value * opacity);
      }),
    );
    this.hasMarker = operationTypes.map(isMarkerType);
  }

  /**
   * Adds `weight` times the type's color to everything right of `x`.
   * @param {number} x From 0 to `width`.
   * @param {number} typeIndex
   * @param {number} weight
   */
  addEdge(x, typeIndex, weight) {
    const column = Math.floor(x);
    const nextWeight = weight * (x - column);
    for (let channel = 0; channel < CHANNEL_COUNT; channel++) {
      const value = this.palette[typeIndex * CHANNEL_COUNT + channel];
      this.deltas[column * CHANNEL_COUNT + channel] += (weight - nextWeight) * value;
      this.deltas[(column + 1) * CHANNEL_COUNT + channel] += nextWeight * value;
    }
  }

  /**
   * @param {number} beginIndex Of one task's visible operations.
   * @param {number} endIndex
   */
  addOperations(beginIndex, endIndex) {
    const { begin, end, typeIndex } = operationTable;
    const [origin, scale] = [timeAxis.begin, this.width / timeAxis.length];
    for (let index = beginIndex, markedColumn = -1; index < endIndex; index++) {
      const left = Math.min(Math.max((begin[index] - origin) * scale, 0), this.width);
      if (end[index] > begin[index]) {
        this.addEdge(left, typeIndex[index], 1);
        this.addEdge(Math.min((end[index] - origin) * scale, this.width), typeIndex[index], -1);
      } else if (this.hasMarker[typeIndex[index]] && Math.floor(left) > markedColumn) {
        markedColumn = Math.floor(left);
        this.addEdge(markedColumn, typeIndex[index], MARKER_COVERAGE);
        this.addEdge(Math.min(markedColumn + 1, this.width), typeIndex[index], -MARKER_COVERAGE);
      }
    }
  }

  /**
   * Writes the mean color of each pixel, and resets the row.
   * @param {Uint8ClampedArray} pixels
   * @param {number} taskCount
   */
  flushTo(pixels, taskCount) {
    const { deltas } = this;
    let [red, green, blue, opacity] = [0, 0, 0, 0];
    for (let offset = 0; offset < pixels.length; offset += CHANNEL_COUNT) {
      red += deltas[offset];
      green += deltas[offset + 1];
      blue += deltas[offset + 2];
      opacity += deltas[offset + 3];
      const scale = 1 / opacity;
      pixels[offset] = red * scale;
      pixels[offset + 1] = green * scale;
      pixels[offset + 2] = blue * scale;
      pixels[offset + 3] = (255 * opacity) / taskCount;
    }
    deltas.fill(0);
  }
}

/**
 * @param {VisibleRows} rows
 * @param {number} tasksPerRow
 * @param {Record<string, string>} colors
 */
function renderDensityImage({ beginIndices, endIndices }, tasksPerRow, colors) {
  const width = Math.ceil(timeAxis.pixelLength);
  const image = new ImageData(width, Math.ceil(beginIndices.length / tasksPerRow));
  const row = new DensityRow(width, colors);
  const rowBytes = width * CHANNEL_COUNT;
  for (let y = 0; y < image.height; y++) {
    const taskCount = Math.min(tasksPerRow, beginIndices.length - y * tasksPerRow);
    for (let offset = y * tasksPerRow; offset < y * tasksPerRow + taskCount; offset++)
      row.addOperations(beginIndices[offset], endIndices[offset]);
    row.flushTo(image.data.subarray(y * rowBytes, (y + 1) * rowBytes), taskCount);
  }
  Object.assign(densityCache.canvas, { width, height: image.height });
  densityCache.canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/**
 * @param {VisibleRows} rows
 * @returns {string} A note on the resolution.
 */
export function paintDensityImage(rows) {
  const tasksPerRow = Math.ceil(1 / taskAxis.scale);
  const colors = getActivityColors();
  const key = JSON.stringify([timeAxis, taskAxis, colors, state.selectedLines]);
  if (key !== densityCache.key) renderDensityImage(rows, tasksPerRow, colors);
  densityCache.key = key;

  const image = densityCache.canvas;
  const [left, width] = [timeAxis.pixelOrigin, timeAxis.pixelLength];
  const barHeight = 2 * getBarHalfHeight();
  context.globalAlpha = 1;
  context.imageSmoothingEnabled = false;
  if (barHeight < taskAxis.scale) {
    for (let y = 0; y < image.height; y++) {
      const top = getRowCenter(rows.firstTask + y) - barHeight / 2;
      context.drawImage(image, 0, y, image.width, 1, left, top, width, barHeight);
    }
  } else {
    const height = image.height * tasksPerRow * taskAxis.scale;
    context.drawImage(image, left, taskAxis.toPixel(rows.firstTask), width, height);
  }
  return (
    `${formatCount(rows.operationCount, "operation")} on screen, mixed by their share of each ` +
    `${formatTime(1 / timeAxis.scale)}: zoom in for single ones.`
  );
}
