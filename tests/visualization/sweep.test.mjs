/** @file The page of a sweep, and --view on its embedded pages. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { browser, getText, openPage } from "./browser.mjs";

/* global document, getComputedStyle, ncsim */

after(() => browser.close());

const MARKUP = "</script><img src=x><!--";
const PATTERN = `size is "${MARKUP}" and comes from "--size" or "-s" with default 8.
Assert that "${MARKUP}" with size <> 2000.
task 0 computes for 10 microseconds then
task 0 sends a size byte message to task 1.`;

/**
 * Waits until the frame's page has a headline that starts with `prefix`.
 * @param {import("playwright-core").Page} page
 * @param {string} prefix
 */
async function waitForRunPage(page, prefix) {
  const frame = page.frameLocator("iframe:only-child:not(.loading)");
  await frame.locator("#headline", { hasText: prefix }).waitFor();
  return frame;
}

test("selects, compares and redraws points", async (context) => {
  const options = ["--network=star", "--view=tasks=1,from=10us", "--sweep=size=1000,2000,9000"];
  const page = await openPage(context, PATTERN, [...options, "--sweep=network.latency=1us,2us"], {
    status: 1,
  });
  const frame = await waitForRunPage(page, "2 tasks take 23 µs");
  assert.equal(
    await getText(page, "#difference"),
    "B takes 10 µs more than A (77%). The main cause is transfer (+8 µs), " +
      "and the main line is 4 (+10 µs).",
  );
  assert.match(await getText(page, "#causes"), /computation 10 µs 10 µs 0 latency 2 µs 4 µs \+2/);
  assert.match(await frame.locator("#timeline-note").innerText(), /only task 1 from 10\sµs to 23/);
  assert.ok((await frame.locator("#source").innerText()).includes(MARKUP));
  assert.equal(await page.locator("#chart .x-title").textContent(), `${MARKUP}, log scale`);
  const legendText = page.locator("#chart .legend text").first();
  assert.equal(await legendText.evaluate((text) => getComputedStyle(text).fontSize), "15px");

  await page.getByRole("button", { name: "Use as baseline A" }).press("Enter");
  await page.getByRole("slider", { name: "size" }).press("ArrowLeft");
  assert.equal(await getText(page, "#selected-summary"), "Bsize=2000 network.latency=2us: error");
  assert.ok((await getText(page, "#selected-run .error")).includes(MARKUP));
  assert.equal(await page.locator("img").count(), 0);

  const marker = page.locator("#chart path", { hasText: "1us, 9,000" });
  await marker.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await marker.boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await waitForRunPage(page, "2 tasks take 21 µs");
  assert.match(await getText(page, "#difference"), /^B takes 2 µs less than A \(9%\).* latency/);

  await page.evaluate(() => {
    const sweep = JSON.parse(document.getElementById("data").textContent);
    ncsim.showSweep({ ...sweep, name: "other", runs: sweep.runs.slice(0, 2) });
  });
  await waitForRunPage(page, "2 tasks take 15 µs");
  assert.equal(await getText(page, "#name"), "other");
  assert.equal(await page.getByRole("slider").count(), 2);
  await page.getByRole("slider", { name: "size" }).press("End");
  await page.getByRole("button", { name: "timeline: size=1000 network.latency=2us" }).click();
  await waitForRunPage(page, "2 tasks take 15 µs");
});

test("starts at the seed nearest to the mean, and names an option's values", async (context) => {
  // Seeds 1, 2 and 3 give different durations, and the median is the one nearest to their mean.
  const page = await openPage(
    context,
    `factor is "1 single, 2 double" and comes from "--factor" or "-f" with default 1.
     task 0 computes for factor*random_uniform(1, 1000) microseconds.`,
    ["--sweep=factor=1,2", "--sweep=seed=1,2,3"],
  );
  const { points } = JSON.parse(await page.locator("#data").textContent());
  const ends = points.slice(0, 3).map(([, [computation]]) => computation);
  const seed = ends.indexOf(ends.toSorted((a, b) => a - b)[1]) + 1;
  assert.match(
    await getText(page, "#comparison"),
    new RegExp(`factor=1 \\(single\\) seed=${seed}:.*factor=2 \\(double\\) seed=${seed}:`),
  );
});
