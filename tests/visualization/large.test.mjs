/** @file Runs with too many operations for a bar each, and runs past the page's limits. */
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { dirname } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { browser, getPixel, getText, movePointer, openPage, readExample } from "./browser.mjs";

after(() => browser.close());

/**
 * @param {import("playwright-core").Page} page
 * @param {string} keys One character per key.
 */
async function pressKeys(page, keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("halo3d on 4,096 tasks zooms to single operations", async (t) => {
  const options = ["-T4096", "--network=loggops", "--compute=9000"];
  const page = await openPage(t, readExample("halo3d.ncptl"), options);
  assert.match(await getText(page, "#timeline-note"), /^162,816 operations on screen, mixed/);
  const mixedPixel = await getPixel(page, 0.5, 0.6);
  await pressKeys(page, "]]]]]]]]]]");
  assert.equal(await getText(page, "#timeline-note"), "");
  await movePointer(page, 0.5, 0.37);
  assert.match(await getText(page, "#tooltip"), /^Task 1 computes Line 18, from .*, for 9 ms\./);
  assert.deepEqual(await getPixel(page, 0.5, 0.37), mixedPixel);
  assert.equal(await page.locator("#view-command").count(), 0);
});

test("the --view command of an aggregated run gives the visible part exactly", async (t) => {
  // The pattern's options shadow the built-in --view, and need the "--" separator.
  const pattern = `view is "View" and comes from "--view" or "-a" with default 1.
    seed is "Seed" and comes from "--seed" or "-b" with default 1.
    for 5 repetitions all tasks compute for view * seed microseconds`;
  const options = ["-T140000", "--network=loggops", "--ncsim-view=to=40us", "-a2", "-b3"];
  const page = await openPage(t, pattern, options, { name: "user's run" });
  assert.equal(await getText(page, "#view-command"), "");
  await pressKeys(page, "]]]]]+");
  const command = await getText(page, "#view-command");
  assert.match(command, / --ncsim-view=tasks=0-4374,from=7\.5us,to=22\.5us .* -- /);
  execSync(command, {
    env: { PATH: `${dirname(process.env.NCSIM)}:${process.env.PATH}` },
    stdio: "pipe",
  });

  const url = pathToFileURL("view.html").href;
  const part = await browser.newPage();
  await part.goto(url);
  assert.match(await getText(part, "#timeline-note"), /only tasks 0–4374 from 7\.5 µs to 22\.5 µs/);
  await part.focus("#timeline");
  await part.keyboard.press("ArrowDown");
  assert.match(await getText(part, "#status"), /^Task 0 computes\. Line 3, from 6 µs, for 6 µs/);
});
