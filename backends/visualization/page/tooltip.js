/** @file The tooltip. */
import { createElement, getElement } from "./dom.js";

const TOOLTIP_OFFSET = 16;

/**
 * @param {MouseEvent} event
 * @param {string[]} details A title, and then lines. An empty array hides the tooltip.
 */
export function showTooltip(event, details) {
  const tooltip = getElement("tooltip");
  tooltip.hidden = details.length === 0;
  tooltip.replaceChildren(...details.map((line) => createElement("div", {}, line)));
  /** @type {(pointer: number, size: number, limit: number) => string} */
  const getOffset = (pointer, size, limit) => {
    const after = pointer + TOOLTIP_OFFSET;
    return `${after + size < limit ? after : Math.max(pointer - TOOLTIP_OFFSET - size, 0)}px`;
  };
  tooltip.style.left = getOffset(event.clientX, tooltip.offsetWidth, innerWidth - TOOLTIP_OFFSET);
  tooltip.style.top = getOffset(event.clientY, tooltip.offsetHeight, innerHeight);
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} node
 * @param {(event: MouseEvent) => string[]} getDetails
 * @returns {T}
 */
export function attachTooltip(node, getDetails) {
  /** @type {GlobalEventHandlers} */
  const target = node;
  target.addEventListener("pointermove", (event) => showTooltip(event, getDetails(event)));
  target.addEventListener("pointerleave", (event) => showTooltip(event, []));
  return node;
}
