/** @file Opens the playground from its file in one headless browser, and operates it. */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

/* global document */

const TIMEOUT_MILLISECONDS = 120_000; // only terminates a hung test
const POLL_MILLISECONDS = 150;
const DOWNLOAD_DIRECTORY = resolve("downloads");

export const PLAYGROUND_URL = pathToFileURL(process.env.NCSIM_PLAYGROUND).href;

const chromiumArguments = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-component-update",
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];

mkdirSync(DOWNLOAD_DIRECTORY, { recursive: true });
export const browser = await puppeteer.launch({
  browser: process.env.BROWSER_NAME,
  executablePath: process.env.BROWSER_PATH,
  timeout: TIMEOUT_MILLISECONDS,
  defaultViewport: { width: 1024, height: 600 },
  ...(process.env.BROWSER_NAME === "chrome"
    ? {
        args: chromiumArguments,
        downloadBehavior: { policy: "allow", downloadPath: DOWNLOAD_DIRECTORY },
      }
    : {
        extraPrefsFirefox: {
          "browser.download.folderList": 2,
          "browser.download.dir": DOWNLOAD_DIRECTORY,
          "browser.download.alwaysOpenPanel": false,
          // These only save CPU time.
          "dom.ipc.processPrelaunch.enabled": false,
          "javascript.options.wasm_optimizingjit": false,
          "layout.frame_rate": 10,
          "ui.caretBlinkTime": 0,
          "ui.prefersReducedMotion": 1,
        },
      }),
});

export const page = await browser.newPage();

/** Everything that the page logs, throws or requests. Each test expects it to be empty. */
export const pageErrors = [];
page.on("console", (message) => message.type() === "error" && pageErrors.push(message.text()));
page.on("pageerror", (error) => pageErrors.push(error.stack));
page.on("request", (request) => {
  const url = request.url();
  if (!url.startsWith(PLAYGROUND_URL) && !/^(blob|data|about):/.test(url)) pageErrors.push(url);
});

/**
 * @template T
 * @param {() => T | Promise<T>} getValue
 * @returns {Promise<T>} The first truthy value.
 */
export async function waitUntil(getValue) {
  const deadline = Date.now() + TIMEOUT_MILLISECONDS;
  for (;;) {
    const value = await getValue();
    if (value) return value;
    assert.ok(Date.now() < deadline, `timeout in ${getValue}; page errors: ${pageErrors}`);
    await sleep(POLL_MILLISECONDS);
  }
}

/** @returns {Promise<string>} The final state of the current run: "done", "failed" and so on. */
export function waitForRun() {
  return waitUntil(async () => {
    const state = await page.evaluate(() => document.getElementById("status").dataset.state);
    return state !== "running" && state;
  });
}

/**
 * @param {string} selector
 * @returns {Promise<string>}
 */
export function getText(selector) {
  return page.evaluate((query) => document.querySelector(query).textContent, selector);
}

/** @returns {Promise<string>} */
export function getEditorText() {
  return page.evaluate(() =>
    [...document.querySelectorAll(".cm-line")].map((line) => line.textContent).join("\n"),
  );
}

/**
 * @param {(report: Document, argument: any) => any} callback Runs in the browser.
 * @param {unknown} [argument]
 * @returns {Promise<any>}
 */
export function evaluateInReport(callback, argument) {
  const report = `document.querySelector("#report iframe:not(.loading)").contentDocument`;
  return page.evaluate(`(${callback})(${report}, ${JSON.stringify(argument)})`);
}

/** @returns {Promise<string>} With plain spaces. */
export async function getHeadline() {
  const text = await evaluateInReport((report) => report.getElementById("headline").textContent);
  return text.replace(/\s/g, " ");
}

/** @returns {Promise<string>} The document that the report's frame was given. */
export function getReportHtml() {
  return page.evaluate(() => document.querySelector("#report iframe").srcdoc);
}

/** @param {string} key Pressed with Control. */
export async function pressWithControl(key) {
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

/**
 * Replaces the text of a field or of the editor, as a paste does.
 * @param {string} selector
 * @param {string} text
 * @returns {Promise<string>} The final state of the run.
 */
export async function replaceText(selector, text) {
  await pasteText(selector, text);
  return waitForRun();
}

/**
 * Like replaceText(), but does not wait for the run.
 * @param {string} selector
 * @param {string} text
 */
export async function pasteText(selector, text) {
  await page.focus(selector);
  await pressWithControl("a");
  await page.evaluate((insertedText) => {
    const target = document.activeElement;
    if (!target.isContentEditable) return document.execCommand("insertText", false, insertedText);
    const event = new Event("paste", { bubbles: true, cancelable: true });
    return target.dispatchEvent(
      Object.assign(event, { clipboardData: { getData: () => insertedText } }),
    );
  }, text);
}

/**
 * @param {string} value Of an item of the menu.
 * @returns {Promise<string>} The final state of the run.
 */
export async function selectMenuItem(value) {
  assert.deepEqual(await page.select("#menu", value), [value]);
  return waitForRun();
}

/**
 * @param {string} fileName
 * @returns {Promise<Buffer>} The downloaded file, which is then deleted.
 */
export async function takeDownload(fileName) {
  const path = resolve(DOWNLOAD_DIRECTORY, fileName);
  // Firefox creates an empty file first, and then renames the complete one to it.
  await waitUntil(() => existsSync(path) && statSync(path).size > 0);
  const contents = readFileSync(path);
  rmSync(path);
  return contents;
}
