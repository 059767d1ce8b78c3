/** @file End-to-end tests of the cards below the timeline. test_browser.py runs this. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { browser, getText, openPage, readExample, runNcsim } from "./browser.mjs";

/** @typedef {import("playwright-core").Page} Page */

const DEADLOCK = 3; // the exit status
const UNIT_FACTORS = {
  ps: 1e-3,
  ns: 1,
  us: 1e3,
  µs: 1e3,
  ms: 1e6,
  s: 1e9,
  B: 1,
  byte: 1,
  bytes: 1,
  KiB: 2 ** 10,
  MiB: 2 ** 20,
  GiB: 2 ** 30,
};
const QUANTITY = /(\d[\d,]*(?:\.\d+)?)(?:\s(ps|ns|us|µs|ms|s|B|bytes?|[KMG]iB)\b|(%))?/g;

const LARGE_MESSAGE_AFTER_EXCHANGES = `for 10 repetitions {
  all tasks t asynchronously send a 1000 byte message to tasks {t - 1, t + 1} then
  all tasks await completion } then
task 3 sends a 10 megabyte message to task 12`;
const MIXED_COLLECTIVES = `all tasks s alltoall a 800*(s+d) byte message to all tasks d then
for each n in {1, 8, 1M} all tasks reduce n doublewords then
all tasks asynchronously allgather a 1 kilobyte message then
task 0 sends a 1 kilobyte message to task 1 then
all tasks await completion`;
const UNRECEIVED_MESSAGE = `task 0 computes for 1 microsecond then
task 0 sends a 60000 byte message to unsuspecting task 1`;

after(() => browser.close());

/**
 * @param {string} text
 * @returns {{value: number, isPercent: boolean}[]} In nanoseconds, bytes or percent.
 */
function parseQuantities(text) {
  return [...text.matchAll(QUANTITY)].map(([, digits, unit, percent]) => ({
    value: Number(digits.replaceAll(",", "")) * (UNIT_FACTORS[unit] ?? 1),
    isPercent: percent !== undefined,
  }));
}

/**
 * The page gives whole percentages, and both sides round other values to four digits.
 * @param {string} pageText
 * @param {string} statsText
 */
function assertSameQuantities(pageText, statsText) {
  const [actual, expected] = [parseQuantities(pageText), parseQuantities(statsText)];
  const message = `page: ${pageText}\nstats: ${statsText}`;
  assert.equal(actual.length, expected.length, message);
  expected.forEach(({ value, isPercent }, index) => {
    assert.ok(Math.abs(actual[index].value - value) <= (isPercent ? 1 : value / 1000), message);
  });
}

/**
 * @param {string} stats
 * @param {string} title
 * @returns {string[]} The section's heading and its lines up to the first blank one, or none.
 */
function getSection(stats, title) {
  return (
    stats
      .split("\n\n")
      .find((text) => text.startsWith(title))
      ?.trim()
      .split("\n") ?? []
  );
}

/**
 * @param {Page} page
 * @param {string} stats
 * @param {string} card A selector.
 * @param {string} title Of the same section in `stats`.
 */
async function assertBreakdownMatches(page, stats, card, title) {
  const [heading, ...expectedRows] = getSection(stats, title);
  const rows = await page.locator(`${card} table:first-of-type tr`).allInnerTexts();
  assert.equal(rows.length, expectedRows.length, title);
  if (!heading) return;
  assertSameQuantities(await getText(page, `${card} > .note`), heading);
  rows.forEach((row, index) => {
    assert.ok(expectedRows[index].trim().startsWith(row.split("\t")[0]), row);
    assertSameQuantities(row, expectedRows[index]);
  });
  const lineRows = stats.split("\n\n").find((_, index, all) => all[index - 1]?.startsWith(title));
  const expectedLines = lineRows.match(/^ {2}line \d+ +\S+ \S+/gm);
  const lines = await page.locator(`${card} .top-border :is(th, .numeric)`).allInnerTexts();
  assertSameQuantities(lines.join(" "), expectedLines.slice(0, lines.length / 2).join(" "));
}

/**
 * @param {Page} page
 * @param {string} stats
 */
async function assertTaskTimesMatch(page, stats) {
  const [, headings, ...rows] = getSection(stats, "Time by task");
  const names = headings.trim().split(/ +/).slice(1, -1);
  await page.focus("#task-times .rows");
  for (const row of rows) {
    const readout = await page.innerText("#task-times .readout");
    assert.deepEqual(readout.toLowerCase().match(/\w+(?=:)/g), ["computation", ...names.slice(1)]);
    assertSameQuantities(readout, row.replace(/ +\S+ \S+$/, "")); // without the end time
    await page.keyboard.press("ArrowDown");
  }
  const metrics = await page.locator("#task-times .metrics strong").allInnerTexts();
  const expected = /^Efficiency +(\S+) parallel = (\S+) load balance x (\S+)/m.exec(stats);
  assertSameQuantities(
    metrics.join(" "),
    expected ? [2, 3, 1].map((group) => expected[group]).join(" ") : "",
  );
}

/**
 * @param {Page} page
 * @param {string} stats
 */
async function assertLinksMatch(page, stats) {
  const rows = getSection(stats, "Busiest links").slice(2);
  const cells = await page.locator("#links .label").allInnerTexts();
  assert.equal(cells.length > 0, rows.length > 0);
  rows.forEach((row, index) => {
    const [name, ...totals] = cells.slice(5 * index, 5 * index + 5);
    assert.ok(row.endsWith(`  ${name.replace("→", "->")}`), `${name} is not in ${row}`);
    assertSameQuantities([...totals, name].join(" "), row);
    assert.ok(parseQuantities(totals[1])[0].value <= 100, totals[1]);
  });
}

/**
 * @param {Page} page
 * @param {string} stats
 */
async function assertMatrixMatches(page, stats) {
  const [messages, bytes] = parseQuantities(/^Messages.*/m.exec(stats)[0]);
  const [collectiveMessages] = parseQuantities(/^Inside them.*/m.exec(stats)?.[0] ?? "0");
  const expectedCount = messages.value + collectiveMessages.value;
  assert.equal(await page.isVisible("#matrix"), expectedCount > 0);
  if (expectedCount === 0) return;
  assertSameQuantities(
    /with (.*?\))/.exec(await getText(page, "h1"))?.[1] ?? "",
    /^Deadlock/m.test(stats) || messages.value === 0 ? "" : `${messages.value} ${bytes.value}`,
  );
  await page.keyboard.press("i");
  await page.click("#matrix summary");
  await page.locator("#matrix table").waitFor();
  const counts = await page.locator("#matrix td:nth-child(3)").allInnerTexts();
  const total = parseQuantities(counts.join(" ")).reduce((sum, { value }) => sum + value, 0);
  assert.equal(total, expectedCount);
}

/**
 * @param {Page} page
 * @param {string} stats
 */
async function assertCollectivesMatch(page, stats) {
  const counts = /^Collectives +(.*)/m.exec(stats)?.[1];
  assert.equal(await page.isVisible("#collectives"), counts !== undefined);
  if (counts === undefined) return;
  const note = await getText(page, "#collectives > .note");
  assert.ok(note.startsWith(`${counts}. `), note);
  assertSameQuantities(note.slice(counts.length), /^Inside them.*/m.exec(stats)?.[0] ?? "");
  const expectedRows = getSection(stats, "Collective algorithms").slice(1);
  const entries = await page.locator("#collectives .algorithm").allInnerTexts();
  assert.equal(entries.length, expectedRows.length);
  entries.forEach((entry, index) => {
    const [, choice, origin, sizes] = /(\S+=\S+) +(auto|named)(.*)/.exec(expectedRows[index]);
    assert.ok(entry.startsWith(`${choice} `) && entry.includes(origin), entry);
    if (entry.includes(" for ")) assertSameQuantities(entry, sizes);
  });
}

const RUNS = [
  [
    "a large message after small exchanges",
    LARGE_MESSAGE_AFTER_EXCHANGES,
    ["-T16", "--network=star"],
  ],
  ["a halo exchange on a fat tree", readExample("halo3d.ncptl"), ["-T27", "--network=fattree"]],
  ["a ping-pong under LogGOPS", readExample("latency.ncptl"), ["--network=loggops"]],
  [
    "a barrier with noise",
    readExample("lessons/06-barrier.ncptl"),
    ["--network=torus", "--noise=jitter=10%"],
  ],
  ["a ring under the logical clock", readExample("ring.ncptl"), ["--comp-time=100"]],
  [
    "a deadlock",
    readExample("lessons/03-head-to-head.ncptl"),
    ["--network=star", "--size=70000"],
    DEADLOCK,
  ],
  [
    "mixed collectives",
    MIXED_COLLECTIVES,
    ["-T8", "--network=star", "--collectives=allgather=ring"],
  ],
  ["an unreceived message", UNRECEIVED_MESSAGE, ["--network=star"], DEADLOCK],
];

for (const [name, pattern, options, status] of RUNS) {
  test(`the cards agree with stats for ${name}`, async (t) => {
    const stats = runNcsim(pattern, ["--backend=stats", ...options], { status });
    const page = await openPage(t, pattern, options, { status });
    await assertBreakdownMatches(page, stats, "#critical-path", "Critical path");
    await assertBreakdownMatches(page, stats, "#waiting", "Waiting");
    await assertTaskTimesMatch(page, stats);
    await assertLinksMatch(page, stats);
    await assertMatrixMatches(page, stats);
    await assertCollectivesMatch(page, stats);
  });
}

test("the links that carry the most come first, even if no flows share them", async (t) => {
  const page = await openPage(t, LARGE_MESSAGE_AFTER_EXCHANGES, ["-T16", "--network=star"]);
  const names = await page.locator("#links .label:not(.total)").allInnerTexts();
  assert.deepEqual(names.slice(0, 2).sort(), ["node 3 → switch", "switch → node 12"]);
});

test("a deadlock gets no efficiency and no advice on finishing sooner", async (t) => {
  const page = await openPage(
    t,
    readExample("lessons/03-head-to-head.ncptl"),
    ["--network=star", "--size=70000"],
    { status: DEADLOCK },
  );
  assert.match(await getText(page, "#critical-path"), /leads to the deadlock at 50 µs/);
  assert.doesNotMatch(await getText(page, "main"), /efficiency|load balance|finish sooner/);
});

test("per-byte time under LogGOPS is transfer in every card", async (t) => {
  const page = await openPage(t, readExample("latency.ncptl"), ["--network=loggops"]);
  assert.match(
    await getText(page, "#critical-path"),
    /overhead \D+ 132 µs.* transfer \D+ 33.55 ms/,
  );
  await page.focus("#task-times .rows");
  assert.match(await getText(page, "#task-times .readout"), /Overhead: 66 µs. Transfer: 16.78 ms/);
});

test("the matrix has a scale, and the keyboard reads its cells", async (t) => {
  const page = await openPage(
    t,
    `task 0 sends a 1 kilobyte message to task 1 then
    task 1 sends 3 2 kilobyte messages to task 2`,
    ["--network=star"],
  );
  assert.equal(await getText(page, "#matrix .color-scale"), "0 6 KiB");
  while ((await page.locator(".matrix:focus").count()) === 0) await page.keyboard.press("Tab");
  assert.ok(await page.isVisible("#matrix .cursor"));
  for (const [key, expected] of [
    ["ArrowRight", "From task 0 to task 1. 1 message, 1 KiB."],
    ["ArrowDown", "From task 1 to task 1. 0 messages, 0 bytes."],
    ["ArrowRight", "From task 1 to task 2. 3 messages, 6 KiB."],
  ]) {
    await page.keyboard.press(key);
    assert.equal(await getText(page, "#matrix .readout"), expected);
  }
});

test("link load has a scale, and the keyboard reads it over time", async (t) => {
  const page = await openPage(
    t,
    `task 0 computes for 10 microseconds then
    task 0 sends a 90000 byte message to task 1`,
    ["--network=star,latency=0"],
  );
  assert.match(await getText(page, "#links"), /node 0 → switch 100% 0 90,000 bytes 90% 0% 1/);
  while ((await page.locator(".link-rows:focus").count()) === 0) await page.keyboard.press("Tab");
  assert.match(await getText(page, "#links .readout"), /^Node 0 → switch\. Around 125 ns: 0% of/);
  await page.keyboard.press("ArrowDown");
  for (let press = 0; press < 5; press++) await page.keyboard.press("Shift+ArrowRight");
  assert.match(
    await getText(page, "#links .readout"),
    /^Switch → node 1\. Around 12.63 µs: 100% of/,
  );
  assert.ok(await page.isVisible("#links .cursor"));
});
