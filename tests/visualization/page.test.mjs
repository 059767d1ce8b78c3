/** @file End-to-end tests of the page. test_browser.py runs this. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  browser,
  getSelectedLines,
  openPage,
  getPixel,
  movePointer,
  getText,
  readExample,
} from "./browser.mjs";

/* global document, requestAnimationFrame */

// Task 0: compute to 200 us, send to 300, compute to 500. Task 1: receive to 300, compute to 600.
const LATE_SENDER = `task 0 computes for 200 microseconds then
task 0 sends a 99000 byte message
  to task 1 then
task 0 computes for 200 microseconds then
task 1 computes for 300 microseconds.`;
const STAR = ["--network=star"];
const [ROW_0, ROW_1] = [0.18, 0.6]; // inside the bars, clear of their labels

/** @type {(page: import("playwright-core").Page) => Promise<void>} */
const clickAtPointer = (page) => page.mouse.down().then(() => page.mouse.up());

/** @type {(page: import("playwright-core").Page) => Promise<string>} */
const captureCanvas = (page) =>
  getText(page, "#visible-range").then(() =>
    page.locator("#timeline").evaluate((canvas) => canvas.toDataURL()),
  );

/**
 * Fixes the page's performance.now(), which paces playback, and waits for two frames.
 * @param {import("playwright-core").Page} page
 * @param {number} milliseconds
 */
async function setPageClock(page, milliseconds) {
  await page.evaluate(async (timestamp) => {
    performance.now = () => timestamp;
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  }, milliseconds);
}

after(() => browser.close());

test("the summary gives the totals, the main costs and the command", async (t) => {
  const page = await openPage(t, LATE_SENDER, STAR);
  assert.equal(await getText(page, "h1"), "2 tasks take 600 µs, with 1 message (99,000 bytes).");
  assert.match(
    await getText(page, "#summary-text"),
    /83% goes to computation.*line 5.*a late sender/,
  );
  assert.match(await getText(page, "#critical-path"), /transfer .* 99 µs/);
  assert.match(await getText(page, "#task-times"), /88% load balance/);
  assert.match(await getText(page, "#command"), /^ncsim .*run\.ncptl.*--network=star/);
});

test("the timeline zooms and pans", async (t) => {
  const page = await openPage(t, LATE_SENDER, STAR);
  await page.click("#zoom-in");
  assert.equal(await getText(page, "#visible-range"), "150 µs to 450 µs");
  await movePointer(page, 0.1, ROW_0);
  await page.mouse.down();
  await movePointer(page, 0.9, ROW_0);
  await page.mouse.up();
  assert.equal(await getText(page, "#visible-range"), "0 to 300 µs");
  assert.deepEqual(await getSelectedLines(page), [], "a drag selects no line");
  await page.click("#fit");
  assert.equal(await getText(page, "#visible-range"), "0 to 600 µs");
  await movePointer(page, 0.45, ROW_0);
  await page.mouse.wheel(0, -960);
  await page.locator("#visible-range").filter({ hasNotText: "600" }).waitFor();
  await movePointer(page, 0.1, ROW_0);
  assert.match(
    await getText(page, "#tooltip"),
    /^Task 0 sends/,
    "the zoom is anchored at the pointer",
  );
});

test("hovering shows a tooltip", async (t) => {
  const page = await openPage(t, LATE_SENDER, STAR);
  await movePointer(page, 0.2, ROW_1);
  assert.equal(
    await getText(page, "#tooltip"),
    "Task 1 receives 99,000 bytes from task 0 Line 2, from 0, for 300 µs. The message leaves at " +
      "200 µs and takes 100 µs. Late sender: the send starts 200 µs later, at line 2.",
  );
  await movePointer(page, 0.95, ROW_0);
  assert.ok(await page.isHidden("#tooltip"));
  await page.hover("#matrix .cell");
  assert.equal(await getText(page, "#tooltip"), "From task 0 to task 1 1 message, 99,000 bytes.");
  const loadChart = page.locator(".link-load").first();
  const { width } = await loadChart.boundingBox();
  await loadChart.hover({ position: { x: (250 / 600) * width, y: 9 } });
  assert.match(await getText(page, "#tooltip"), /100% of its bandwidth/);
});

test("selection is shared by the source pane and the timeline", async (t) => {
  const page = await openPage(t, LATE_SENDER, STAR);
  const isOpaque = async (x, y) => (await getPixel(page, x, y))[3] === 255;
  assert.ok((await isOpaque(0.25, ROW_0)) && (await isOpaque(0.75, ROW_1)));
  await page.click("[data-line='5']");
  assert.ok(!(await isOpaque(0.25, ROW_0)) && (await isOpaque(0.75, ROW_1)));
  assert.match(await getText(page, "#status"), /^Line 5: 1 operation; 300 µs over all tasks/);
  await movePointer(page, 0.45, ROW_0);
  await clickAtPointer(page);
  assert.deepEqual(await getSelectedLines(page), ["2", "3"]);
  await page.locator("#summary-text .link").first().click();
  assert.deepEqual(await getSelectedLines(page), ["5"]);
});

test("the keyboard alone steps, zooms and finds a line", async (t) => {
  const page = await openPage(t, LATE_SENDER, STAR);
  const pressKeys = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  while ((await page.locator("#timeline:focus").count()) === 0) await pressKeys("Tab");
  await pressKeys("n", "n");
  assert.equal(await getText(page, "#status"), "At 200 µs: task 0 sends 99,000 bytes to task 1.");
  assert.equal(await getText(page, "[data-line='2'] .badge"), "◂ task 0, 1");
  await pressKeys("n", "n", "p", "ArrowDown", "ArrowDown", "Enter");
  assert.match(await getText(page, "#status"), /^Task 1 computes\. Line 5, from 300 µs/);
  assert.deepEqual(await getSelectedLines(page), ["5"]);
  await pressKeys("Escape", "+", "ArrowRight");
  assert.equal(await getText(page, "#visible-range"), "187.5 µs to 487.5 µs");
  await pressKeys("Tab", "Enter");
  assert.deepEqual(await getSelectedLines(page), ["1"]);
});

test("playback repaints the timeline, aggregated or not", async (t) => {
  for (const options of [STAR, [...STAR, "--tasks=140000"]]) {
    const page = await openPage(t, LATE_SENDER, options);
    await setPageClock(page, 0);
    await page.click("#play");
    const frames = new Set();
    for (const milliseconds of [1000, 3000, 3500]) {
      await setPageClock(page, milliseconds);
      frames.add(await captureCanvas(page));
    }
    assert.equal(frames.size, 3);
    assert.equal(await getText(page, "#play"), "Pause");
  }
});

test("playback continues from a click on the time axis", async (t) => {
  const page = await openPage(t, LATE_SENDER, STAR);
  await setPageClock(page, 0);
  await page.click("#play");
  await setPageClock(page, 6000); // 450 us, at 75 us a second
  await movePointer(page, 0.01, 0.97); // before time 0
  await clickAtPointer(page);
  await setPageClock(page, 7000);
  assert.equal(await getText(page, "#play"), "Pause");
  await page.click("#play");
  assert.equal(await getText(page, "#status"), "At 75 µs.");
});

test("the arrow keys move on from the clicked task, within the zoomed view", async (t) => {
  const pattern = "all tasks compute for 1 microsecond then\nall tasks compute for 1 microsecond";
  const page = await openPage(t, pattern, [...STAR, "--tasks=64"]);
  await page.click("#fewer-tasks", { clickCount: 3 });
  for (let drag = 0; drag < 7; drag++) {
    await movePointer(page, 0.5, 0.8);
    await page.mouse.down();
    await movePointer(page, 0.5, 0.1);
    await page.mouse.up();
  }
  const getSelectedTask = async () => Number(/^Task (\d+)/.exec(await getText(page, "#status"))[1]);
  await page.keyboard.press("ArrowDown");
  const firstVisibleTask = await getSelectedTask();
  assert.ok(firstVisibleTask > 32, `selected task ${firstVisibleTask}`);
  await movePointer(page, 0.8, 0.45);
  await clickAtPointer(page);
  const clickedTask = await getSelectedTask();
  assert.ok(clickedTask > firstVisibleTask + 1);
  await page.keyboard.press("ArrowDown");
  assert.match(await getText(page, "#status"), new RegExp(`^Task ${clickedTask + 1} .* Line 2,`));
});

test("each of several simultaneous sends can be read", async (t) => {
  const pattern = readExample("halo3d.ncptl");
  const page = await openPage(t, pattern, ["--tasks=27", "--network=fattree", "--steps=1"]);
  const { x, y, height } = await page.locator("#timeline").boundingBox();
  let tooltip = "";
  for (let offset = 50; offset < 90 && !tooltip.includes(" sends "); offset += 4) {
    await page.mouse.move(x + offset, y + 0.475 * height);
    tooltip = await getText(page, "#tooltip");
  }
  assert.match(tooltip, /^Task 13 sends 6 messages/);
  const peers = [...tooltip.matchAll(/8 KiB to task (\d+) leaves at \S+ .*?takes/g)];
  assert.deepEqual(
    peers.map(([, peer]) => Number(peer)).sort((a, b) => a - b),
    [4, 10, 12, 14, 16, 22],
  );
});

test("Shift and the arrow keys reach the sends that the tooltip omits", async (t) => {
  const page = await openPage(
    t,
    `task 0 asynchronously sends a 8 byte message to all other tasks
    then all tasks await completion`,
    [...STAR, "--tasks=16"],
  );
  await page.press("#timeline", "ArrowDown");
  assert.match(await getText(page, "#status"), /^Task 0 sends 15 messages\..* And 3 more/);
  for (let peer = 2; peer <= 15; peer++) await page.keyboard.press("Shift+ArrowRight");
  assert.match(await getText(page, "#status"), /^Task 0 starts to send 8 bytes to task 15\./);
  await page.keyboard.press("Shift+ArrowLeft");
  assert.match(await getText(page, "#status"), /^Task 0 starts to send 8 bytes to task 14\./);
});

test("after a reassignment the rows are labeled as processors", async (t) => {
  const page = await openPage(
    t,
    `task 0 is assigned to processor 1 then
    task 0 computes for 5 microseconds then task 0 sends a 8 byte message to task 1`,
    STAR,
  );
  await movePointer(page, 0.4, ROW_1);
  assert.match(await getText(page, "#tooltip"), /^Processor 1 computes/);
  assert.match(
    await getText(page, "#task-times"),
    /^Time per processor .* processor 0 processor 1/,
  );
  await page.hover("#matrix .cell");
  assert.match(await getText(page, "#tooltip"), /^From processor 1 to processor 0/);
});

test("playback stops at the end of the run", async (t) => {
  const page = await openPage(t, LATE_SENDER, STAR);
  await movePointer(page, 0.96, 0.97);
  await clickAtPointer(page);
  await page.click("#play");
  await page.getByText(/At 600.µs: task 1 finishes/).waitFor();
  assert.equal(await getText(page, "#play"), "Play");
});

test("toggling the critical path or the theme repaints the timeline", async (t) => {
  const page = await openPage(t, LATE_SENDER, STAR);
  const withPath = await captureCanvas(page);
  await page.uncheck("#show-path");
  assert.notEqual(await captureCanvas(page), withPath);
  await page.keyboard.press("c");
  assert.equal(await captureCanvas(page), withPath);

  const light = await getPixel(page, 0.25, ROW_0);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.getByText("Light theme").waitFor();
  assert.notDeepEqual(await getPixel(page, 0.25, ROW_0), light);
  await page.click("#theme");
  assert.deepEqual(await getPixel(page, 0.25, ROW_0), light);
});

test("a deadlock shows its cycle", async (t) => {
  const page = await openPage(t, "all tasks t send a message to task (t + 1) mod num_tasks", [], {
    status: 3,
  });
  assert.equal(await getText(page, "h1"), "The run deadlocks at once, with 4 of 4 tasks blocked.");
  assert.equal(await page.locator("#deadlock li").count(), 4);
  assert.equal(await getText(page, ".line.deadlocked .badge"), "◂ 4 tasks");
  await movePointer(page, 0.5, 0.1);
  assert.match(await getText(page, "#tooltip"), /Task 0 is deadlocked .* from task 3/);
});

test("logs are plotted", async (t) => {
  const page = await openPage(
    t,
    'for each n in {0}, {1, 2, 4, ..., 1024} task 0 logs n as "n" and n * n as "square"',
  );
  assert.equal(await page.locator(".plot circle").count(), 12);
  await page.locator(".plot circle").last().hover();
  assert.equal(await getText(page, "#tooltip"), "square: 1,048,576 n: 1,024");
});

test("a large run says that it is aggregated, and still links to the source", async (t) => {
  const page = await openPage(
    t,
    `all tasks t compute for t microseconds then
    all tasks synchronize then
    for 105 repetitions all tasks compute for 0 microseconds`,
    ["--tasks=10000", "--network=loggops"],
  );
  assert.match(await getText(page, "#timeline-note"), /^Aggregated: a row is 40 tasks.* mixed/);
  await movePointer(page, 0.8, 0.2);
  assert.match(await getText(page, "#tooltip"), /^Tasks \d+–\d+ .* Synchronize 100%/);
  await clickAtPointer(page);
  assert.deepEqual(await getSelectedLines(page), ["2"]);
  await page.click("#fewer-tasks", { clickCount: 5 });
  assert.match(await getText(page, "#timeline-note"), /stacked/);
  await movePointer(page, 0.8, 0.2);
  assert.match(await getText(page, "#tooltip"), /^Tasks 40–79 /);
  await page.click("#step");
  assert.match(await getText(page, "#status"), /^At 0: compute/);
});

test("the page of an empty run opens without errors", async (t) => {
  for (const [pattern, status] of [
    ["", 0],
    ['task 0 logs 1 as "one"', 0],
    ["task 0 sends a message to unsuspecting task 1", 3],
  ]) {
    const page = await openPage(t, pattern, [], { status });
    await movePointer(page, 0.5, 0.2);
    await clickAtPointer(page);
    for (const key of ["n", "n", "ArrowDown", "Enter", "+", "c"]) await page.keyboard.press(key);
    assert.match(await getText(page, "h1"), /tasks? takes? /);
  }
});

test("user-supplied text is escaped", async (t) => {
  const text = "</script><!--<script><b id='injected'>\"&amp; @DATA@ $&";
  const quoted = JSON.stringify(text);
  const name = text.replace("/", "");
  const page = await openPage(
    t,
    `# ${text}
    task 0 outputs ${quoted} then
    for each i in {1, 2} task 0 logs i as ${quoted} then
    task 0 receives a message from task 1 # ${text}`,
    [],
    { name, status: 3 },
  );
  for (const selector of ["[data-line='1']", "#outputs", ".log", ".report"]) {
    assert.ok((await getText(page, selector)).includes(text), selector);
  }
  assert.equal(await getText(page, "#name"), `${name}.ncptl`);
  assert.ok((await page.title()).startsWith(name));
  assert.ok((await getText(page, "#command")).includes("<script><!--<script><b id="));
  assert.equal(await page.locator("#injected, b").count(), 0);
  assert.equal(await page.locator("script").count(), 2);
});

/**
 * The colors as rendered under the browser's emulated vision deficiency.
 * @param {import("playwright-core").Page} page
 * @param {string[]} names The names of CSS variables.
 * @returns {Promise<number[][]>}
 */
async function getRenderedColors(page, names) {
  await page.evaluate((variables) => {
    document.body.insertAdjacentHTML(
      "afterbegin",
      variables
        .map((name) => `<div style="height: 10px; background: var(--${name})"></div>`)
        .join(""),
    );
  }, names);
  const clip = { x: 0, y: 0, width: 10, height: 10 * names.length };
  const png = await page.screenshot({ clip });
  return page.evaluate(
    async ([bytes, count]) => {
      const context = document
        .createElement("canvas")
        .getContext("2d", { willReadFrequently: true });
      context.canvas.height = 10 * count;
      context.drawImage(
        await globalThis.createImageBitmap(new Blob([new Uint8Array(bytes)])),
        0,
        0,
      );
      return Array.from({ length: count }, (_, row) => [
        ...context.getImageData(5, 10 * row + 5, 1, 1).data,
      ]);
    },
    [[...png], names.length],
  );
}

test("palette colors stay distinct under color vision deficiencies", async (t) => {
  const palettes = [
    [0, 1, 2, 3, 4, 5, 6].map((index) => `activity${index}`),
    ["computation", "overhead", "latency", "transfer", "contention", "waiting"],
    ["late_sender", "late_receiver", "imbalance", "contention", "in_flight", "deadlock"],
  ];
  const names = [...new Set(palettes.flat())];
  const similarPairs = [];
  for (const colorScheme of ["light", "dark"]) {
    const page = await openPage(t, "");
    await page.emulateMedia({ colorScheme });
    await page.locator(`[data-theme=${colorScheme}]`).waitFor();
    const session = await page.context().newCDPSession(page);
    for (const type of ["protanopia", "deuteranopia", "tritanopia"]) {
      await session.send("Emulation.setEmulatedVisionDeficiency", { type });
      const colors = await getRenderedColors(page, names);
      const getColor = (name) => colors[names.indexOf(name)];
      for (const [a, b] of palettes.flatMap((palette) =>
        palette.flatMap((first, index) =>
          palette.slice(index + 1).map((second) => [first, second]),
        ),
      )) {
        const distance = Math.hypot(
          ...getColor(a).map((value, channel) => value - getColor(b)[channel]),
        );
        if (distance < 50)
          similarPairs.push(`${colorScheme} ${type} ${a} ${b} ${Math.round(distance)}`);
      }
    }
  }
  assert.deepEqual(similarPairs, []);
});
