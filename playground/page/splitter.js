/** @file The separator that resizes or collapses the sidebar. */
import { getElement } from "../../backends/visualization/page/dom.js";

const INITIAL_PERCENT = 40;
const MIN_PERCENT = 20; // a narrower sidebar collapses
const STEP_PERCENT = 5;

export function initSplitter() {
  const splitter = getElement("splitter");
  const main = /** @type {HTMLElement} */ (splitter.parentElement);
  let widthPercent = 0;
  /** @param {number} percent */
  const setWidth = (percent) => {
    widthPercent = percent < MIN_PERCENT ? 0 : Math.min(percent, Number(splitter.ariaValueMax));
    main.style.setProperty("--sidebar-width", `${widthPercent}%`);
    main.classList.toggle("collapsed", widthPercent === 0);
    splitter.ariaValueNow = widthPercent.toFixed();
  };
  const toggleSidebar = () => setWidth(widthPercent > 0 ? 0 : INITIAL_PERCENT);

  setWidth(INITIAL_PERCENT);
  splitter.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft") setWidth(widthPercent - STEP_PERCENT);
    if (key === "ArrowRight") setWidth(Math.max(widthPercent + STEP_PERCENT, MIN_PERCENT));
    if (key === "Enter") toggleSidebar();
  });
  splitter.addEventListener("dblclick", toggleSidebar);
  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
    main.classList.add("dragging");
  });
  splitter.addEventListener("pointermove", ({ pointerId, clientX }) => {
    if (splitter.hasPointerCapture(pointerId)) setWidth((100 * clientX) / main.clientWidth);
  });
  splitter.addEventListener("lostpointercapture", () => main.classList.remove("dragging"));
}
