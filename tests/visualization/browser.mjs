/** @file Generates pages in the working directory, and opens them in one headless Chromium. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/* global requestAnimationFrame */

/** @typedef {import("playwright-core").Page} Page */

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});

const context = await browser.newContext({ viewport: { width: 1366, height: 768 } });

/**
 * @param {string} pattern
 * @param {string[]} options
 * @param {{name?: string, status?: number}} [expected]
 * @returns {string} The standard output.
 */
export function runNcsim(pattern, options, { name = "run", status = 0 } = {}) {
  writeFileSync(`${name}.ncptl`, pattern);
  const result = spawnSync(process.env.NCSIM, [`${name}.ncptl`, ...options], { encoding: "utf8" });
  assert.equal(result.status, status, result.stderr);
  return result.stdout;
}

/**
 * @param {string} path Relative to examples/.
 * @returns {string}
 */
export function readExample(path) {
  return readFileSync(new URL(`../../examples/${path}`, import.meta.url), "utf8");
}

/**
 * Simulates a pattern and opens its page. The test fails if the page logs or requests anything.
 * @param {import("node:test").TestContext} test
 * @param {string} pattern
 * @param {string[]} [options]
 * @param {{name?: string, status?: number}} [expected]
 * @returns {Promise<Page>}
 */
export async function openPage(test, pattern, options = [], expected = {}) {
  runNcsim(pattern, ["-o", "page.html", ...options], expected);

  const url = pathToFileURL("page.html").href;
  const page = await context.newPage();
  const errors = [];
  page.on("console", (message) => errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("request", (request) => request.url() === url || errors.push(request.url()));
  test.after(async () => {
    const text = await page.innerText("body");
    await page.close();
    assert.deepEqual(errors, []);
    assert.doesNotMatch(text, /NaN|undefined|Infinity/);
  });
  await page.goto(url);
  return page;
}

/**
 * An element's text, with plain spaces, once the timeline has been painted.
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<string>}
 */
export async function getText(page, selector) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return (await page.innerText(selector)).replace(/\s+/g, " ").trim();
}

/**
 * Moves the pointer to a position given as fractions of the timeline's width and height.
 * @param {Page} page
 * @param {number} xFraction
 * @param {number} yFraction
 */
export async function movePointer(page, xFraction, yFraction) {
  const { x, y, width, height } = await page.locator("#timeline").boundingBox();
  await page.mouse.move(x + xFraction * width, y + yFraction * height);
}

/**
 * The pixel at a position given as fractions of the timeline's width and height.
 * @param {Page} page
 * @param {number} xFraction
 * @param {number} yFraction
 * @returns {Promise<number[]>} Red, green, blue and opacity.
 */
export function getPixel(page, xFraction, yFraction) {
  return page.locator("#timeline").evaluate(
    async (canvas, [x, y]) => {
      await new Promise(requestAnimationFrame);
      const copy = canvas.cloneNode().getContext("2d");
      copy.drawImage(canvas, 0, 0);
      return [...copy.getImageData(x * canvas.width, y * canvas.height, 1, 1).data];
    },
    [xFraction, yFraction],
  );
}

/**
 * @param {Page} page
 * @returns {Promise<string[]>} The numbers of the selected lines.
 */
export function getSelectedLines(page) {
  return page.locator(".line.selected .number").allInnerTexts();
}
