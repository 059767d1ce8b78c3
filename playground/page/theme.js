/** @file Light and dark themes: follows `prefers-color-scheme` unless the user toggles it. */
import { getElement } from "../../backends/visualization/page/dom.js";
import { updateReportTheme } from "./report_frame.js";
import { loadThemeChoice, saveThemeChoice } from "./storage.js";

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  getElement("theme").textContent = isDark ? "Light" : "Dark";
  getElement("theme").ariaLabel = isDark ? "Light theme" : "Dark theme";
  updateReportTheme();
}

export function initTheme() {
  const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
  setTheme(loadThemeChoice() ?? darkSchemeQuery.matches);
  darkSchemeQuery.addEventListener("change", () => setTheme(darkSchemeQuery.matches));
  getElement("theme").addEventListener("click", () => {
    const isDark = document.documentElement.dataset.theme !== "dark";
    saveThemeChoice(isDark);
    setTheme(isDark);
  });
}
