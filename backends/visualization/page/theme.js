/** @file Light and dark themes: follows `prefers-color-scheme` unless the user toggles it. */
import { run } from "./data.js";
import { getElement } from "./dom.js";
import { updateState } from "./state.js";

/**
 * @param {string} name The name of a CSS variable.
 * @returns {string}
 */
export function getColor(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @returns {Record<string, string>} Keyed by the name of the CSS variable. */
export function getActivityColors() {
  const names = [...run.activities.map((_, index) => `activity${index}`), "secondary-compute"];
  return Object.fromEntries(names.map((name) => [name, getColor(name)]));
}

/**
 * @param {string} color "#rrggbb"
 * @returns {number[]} Red, green and blue.
 */
export function parseRgb(color) {
  return [1, 3, 5].map((start) => parseInt(color.slice(start, start + 2), 16));
}

/**
 * @param {string} color "#rrggbb"
 * @returns {string} A text color that is legible on that background.
 */
export function getContrastingTextColor(color) {
  const [red, green, blue] = parseRgb(color);
  return 0.3 * red + 0.6 * green + 0.1 * blue > 115 ? "#10161d" : "#fff";
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  const root = document.documentElement;
  root.dataset.theme = isDark ? "dark" : "light";
  run.activities.forEach((activity, index) => {
    root.style.setProperty(`--activity${index}`, isDark ? activity.dark : activity.light);
  });
  root.style.setProperty(
    "--secondary-compute",
    isDark ? run.secondaryCompute.dark : run.secondaryCompute.light,
  );
  getElement("theme").textContent = isDark ? "Light theme" : "Dark theme";
  updateState();
}

export function initTheme() {
  const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
  setTheme(darkSchemeQuery.matches);
  darkSchemeQuery.addEventListener("change", () => setTheme(darkSchemeQuery.matches));
  getElement("theme").addEventListener("click", () => {
    setTheme(document.documentElement.dataset.theme !== "dark");
  });
}
