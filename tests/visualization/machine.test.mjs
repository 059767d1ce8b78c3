/** @file End-to-end tests of nodes, costly links, stragglers, ports and sensitivity on the page. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { browser, getText, movePointer, openPage } from "./browser.mjs";

after(() => browser.close());

test("nodes, a slow link and a straggler are named", async (t) => {
  const page = await openPage(
    t,
    "task 0 computes for 100 microseconds then task 0 sends a 100000 byte message to task 3",
    [
      ...["--tasks=4", "--node=tasks=2", "--placement=cyclic", "--network=star"],
      ...["--link=node1:switch,bandwidth=100MB/s", "--noise=slow-task=0,slowdown=3"],
    ],
  );
  const summary = await getText(page, "#summary");
  assert.match(summary, /^4 tasks on 2 nodes take 1.301 ms.* has 2 tasks, placed cyclically\./);
  assert.match(summary, /switch → node 1 costs 900 µs \(69%\), because it is slow\./);
  assert.match(summary, /Task 0 is a straggler: .* 3 times as long, which costs 200 µs \(15%\)\./);
  assert.equal(await getText(page, "#path-links"), "switch → node 1 900 µs 69% slow link");
  assert.match(await getText(page, "#path-tasks"), /^task 0 \(straggler\) 1.301 ms 100%/);
  assert.match(
    await getText(page, "#sensitivity"),
    /^\+1 µs \(<1%\) if the latency doubles an estimate .* \+1 ms \(77%\) if the bandwidth halves/,
  );
  assert.match(await getText(page, "#links"), /flows switch → node 1 100% 0 100 MB\/s/);
  await movePointer(page, 0.8, 0.82);
  assert.match(await getText(page, "#tooltip"), /Task 3 is on node 1, and task 0 on node 0\./);
});

test("the victim flow's pauses and the congested port's queue are shown", async (t) => {
  const page = await openPage(
    t,
    `tasks t such that t is in {2, ..., 9} asynchronously send a 1M byte message to task t / 9 then
     all tasks await completion then task 1 computes for 100 microseconds`,
    ["--tasks=16", "--network=fattree,shape=8x2x1,model=packet,bandwidth=100Gb/s,latency=1us"],
  );
  assert.match(await getText(page, "#summary"), /node 9 → leaf 1 costs .* back-pressure pauses/);
  assert.match(await getText(page, "#critical-path"), /contention .* in queues .* paused /);
  // The deepest queue is the full scale of the chart.
  assert.match(await getText(page, "#ports"), /leaf 0 → node 0 ([\d.]+ KiB) 0 \1 0 /);
  await page.locator("#ports .link-load").first().hover();
  assert.match(await getText(page, "#tooltip"), /^Node 9 → leaf 1 Around .* \d+ pauses, 0 marks/);
});
