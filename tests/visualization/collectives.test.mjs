/** @file End-to-end tests of collectives and regions on the page. test_browser.py runs this. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { browser, getText, movePointer, openPage } from "./browser.mjs";

/** @typedef {import("playwright-core").Page} Page */

const RING = ["--network=star", "--collectives=allgather=ring"];
const ALLGATHER = "all tasks allgather a 10 kilobyte message";

after(() => browser.close());

/**
 * @param {Page} page
 * @returns {Promise<number>} The number of the timeline's pixels with the hue of the arrows inside
 *   collectives, which is the only one with less green than blue and less blue than red.
 */
async function countCollectiveArrowPixels(page) {
  await getText(page, "#visible-range");
  return page.locator("#timeline").evaluate((canvas) => {
    const copy = canvas.cloneNode().getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter(
      (red, index) =>
        index % 4 === 0 && red > data[index + 2] + 20 && data[index + 2] > data[index + 1] + 20,
    ).length;
  });
}

/**
 * @param {Page} page
 * @param {string} key
 * @returns {Promise<string>} The status line after `key` is pressed in the timeline.
 */
async function pressInTimeline(page, key) {
  await page.press("#timeline", key);
  return getText(page, "#status");
}

test("the keyboard adds the traffic inside collectives to arrows and matrix", async (t) => {
  const pattern = `task 0 sends a 1 kilobyte message to task 1 then ${ALLGATHER}`;
  const page = await openPage(t, pattern, ["-T4", ...RING]);
  const readCell = async () => {
    await page.press(".matrix", "ArrowRight");
    return getText(page, "#matrix .readout");
  };
  assert.equal(await countCollectiveArrowPixels(page), 0);
  assert.equal(await readCell(), "From task 0 to task 1. 1 message, 1 KiB.");

  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Space");
  assert.ok(await page.isChecked("#matrix input:focus"));
  assert.ok(await page.isChecked("#show-collective-traffic"));
  assert.ok((await countCollectiveArrowPixels(page)) > 500);
  assert.match(await getText(page, "#legend"), /message inside a collective/);
  assert.match(await getText(page, "#matrix > .note"), /Collectives are included/);
  assert.equal(await readCell(), "From task 0 to task 1. 4 messages, 31 KiB.");

  await page.keyboard.press("i");
  assert.equal(await countCollectiveArrowPixels(page), 0);
  assert.equal(await page.locator(".matrix .cell").count(), 1);
});

test("stepping stops at the arrivals inside a collective once they are shown", async (t) => {
  const page = await openPage(t, ALLGATHER, ["-T4", ...RING]);
  assert.match(await getText(page, "#matrix > .note"), /All messages .* inside collectives/);
  await page.check("#show-collective-traffic");
  await pressInTimeline(page, "n");
  assert.match(await pressInTimeline(page, "n"), /11\.24 µs.*0's message reaches task 1/);
});

test("there is no switch under the logical clock", async (t) => {
  const page = await openPage(t, ALLGATHER);
  assert.equal(await page.isVisible("#collective-traffic-toggle"), false);
  assert.match(await getText(page, "#collectives"), /no algorithm.* allgather of 10 KiB per task/);
});

for (const [taskCount, expectedNote] of [
  [50, /Too many messages inside collectives to draw: zoom in/],
  [230, /The 52,670 messages inside collectives are too many for arrows/],
]) {
  test(`a ring of ${taskCount} tasks has a note in place of its arrows`, async (t) => {
    const page = await openPage(t, ALLGATHER, [`-T${taskCount}`, ...RING]);
    await page.keyboard.press("i");
    assert.match(await getText(page, "#timeline-note"), expectedNote);
    assert.ok((await page.locator(".matrix .cell").count()) >= 50);
  });
}

test("each collective is described with its name and the task's sizes", async (t) => {
  const cases = [
    ["all tasks gather a 1K byte message to task 1", "a gather of 1 KiB per task to task 1"],
    [
      "all tasks t gather a 8*(t+1) byte message to task 1",
      "a gatherv to task 1, with its block of 8 bytes",
    ],
    ["task 1 scatters a 1K byte message to all tasks", "a scatter of 1 KiB per task from task 1"],
    [
      "task 1 scatters a 8*(t+2) byte message to all tasks t",
      "a scatterv from task 1, for its block of 16 bytes",
    ],
    ["all tasks allgather a 1K byte message", "an allgather of 1 KiB per task"],
    ["all tasks t allgather a 8*(t+3) byte message", "an allgatherv, with its block of 24 bytes"],
    ["all tasks alltoall a 1K byte message", "an alltoall of 1 KiB per pair"],
    [
      "all tasks s alltoall a 10*s+d byte message to all tasks d",
      "an alltoallv, sending 3 bytes and receiving 30 bytes",
    ],
    ["all tasks reduce-scatter 3K doublewords", "a reduce-scatter of 24 KiB"],
    ["all tasks reduce 1K halfwords", "an allreduce of 2 KiB"],
  ];
  const page = await openPage(t, cases.map(([statement]) => statement).join(" then\n"), ["-T3"]);
  for (const [, expected] of cases) {
    const status = await pressInTimeline(page, "Shift+ArrowRight");
    assert.ok(status.startsWith(`Task 0 joins ${expected}. `), status);
  }
});

test("an asynchronous collective has no connector, and its await names it", async (t) => {
  const page = await openPage(
    t,
    `all tasks compute for 5 microseconds then
    all tasks asynchronously allgather a 10 kilobyte message then
    all tasks await completion`,
    RING,
  );
  assert.doesNotMatch(await getText(page, "#legend"), /one collective/);
  await pressInTimeline(page, "ArrowDown");
  assert.match(
    await pressInTimeline(page, "Shift+ArrowRight"),
    /^Task 0 starts an allgather of 10 KiB per task.*taking no time.*the next await completes it/,
  );
  assert.match(await pressInTimeline(page, "Shift+ArrowRight"), /the iallgather of line 2\.$/);
});

for (const taskCount of [2, 5000]) {
  test(`the tooltip names the region as text with ${taskCount} tasks`, async (t) => {
    const page = await openPage(
      t,
      'region "step" { region "</script><b>&amp;" { all tasks compute for 1 microsecond } }',
      [`-T${taskCount}`],
    );
    await getText(page, "#visible-range");
    await movePointer(page, 0.5, 0.2);
    assert.match(await getText(page, "#tooltip"), /1 in region “step > <\/script><b>&amp;”/);
    assert.equal(await page.locator("b").count(), 0);
  });
}
