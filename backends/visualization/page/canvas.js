/** @file Drawing primitives for the timeline's canvas. */
import { getElement } from "./dom.js";
import { getColor } from "./theme.js";

export const canvas = /** @type {HTMLCanvasElement} */ (getElement("timeline"));
export const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @returns {number} The root font size in pixels, the unit of all canvas dimensions. */
export function getRemPixels() {
  return parseFloat(getComputedStyle(document.documentElement).fontSize);
}

/**
 * Starts a new path with an opaque, solid style.
 * @param {string} color The name of a CSS variable.
 * @param {number} [width] The line width, in rem.
 */
export function beginStyledPath(color, width = 0.07) {
  context.fillStyle = context.strokeStyle = getColor(color);
  context.lineWidth = width * getRemPixels();
  context.globalAlpha = 1;
  context.setLineDash([]);
  context.beginPath();
}

/**
 * @param {number} x0
 * @param {number} y0
 * @param {number} x1
 * @param {number} y1
 */
export function addLine(x0, y0, x1, y1) {
  context.moveTo(x0, y0);
  context.lineTo(x1, y1);
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function fillDot(x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/**
 * @param {number} x The position of the tip.
 * @param {number} y
 * @param {number} angle
 * @param {number} size
 */
export function fillArrowhead(x, y, angle, size) {
  context.beginPath();
  context.moveTo(x, y);
  for (const offset of [-0.38, 0.38]) {
    context.lineTo(x - size * Math.cos(angle + offset), y - size * Math.sin(angle + offset));
  }
  context.fill();
}
