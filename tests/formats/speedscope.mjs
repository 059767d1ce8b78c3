// Opens traces in speedscope, in a headless Chromium, and exports what it imported.
//
//   node speedscope.mjs CHROMIUM TRACE...
//
// Prints a line of JSON for each trace: {"PROFILE": [[FRAME, BEGIN_US, END_US], ...], ...}.

import fs from "node:fs";
import { chromium } from "playwright-core";

/**
 * @param {{type: string, frame: number, at: number}[]} events
 * @param {{name: string}[]} frames
 */
function listSlices(events, frames) {
  const slices = [];
  const stack = [];
  for (const { type, frame, at } of events) {
    if (type === "O") {
      slices.push([frames[frame].name, at, null]);
      stack.push(slices.at(-1));
    } else {
      stack.pop()[2] = at;
    }
  }
  return slices;
}

const [executablePath, ...traces] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-background-networking", "--disable-component-update"],
});
const page = await browser.newPage({ viewport: { width: 400, height: 200 } });
for (const trace of traces) {
  await page.goto(import.meta.resolve("speedscope/dist/release/index.html"));
  await page.locator("input[type=file]").setInputFiles(trace);
  await page.waitForFunction("document.title !== 'speedscope'");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.keyboard.press("Control+s"),
  ]);
  const { profiles, shared } = JSON.parse(fs.readFileSync(await download.path(), "utf8"));
  const entries = profiles.map(({ name, events }) => [name, listSlices(events, shared.frames)]);
  console.log(JSON.stringify(Object.fromEntries(entries)));
}
await browser.close();
