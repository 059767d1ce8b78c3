/** @file End-to-end test of the network view on the page. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { browser, getText, openPage } from "./browser.mjs";

const SLOW_SPINE = "--link=leaf0:spine1,bandwidth=900MB/s";

after(() => browser.close());

test("routes, users, queues and pauses follow the keyboard and the cursor", async (t) => {
  const page = await openPage(
    t,
    `tasks t such that t is in {1, 2, 3} send a 1M byte message to task 0 then
     task 0 computes for 3 milliseconds`,
    ["--tasks=4", "--network=fattree,shape=2x2x1,model=packet"],
  );
  const countElements = async (selector) => {
    await getText(page, "#network-status");
    return page.locator(`#network-diagram ${selector}`).count();
  };

  await page.focus("#timeline");
  for (let i = 0; i < 4; i++) await page.keyboard.press("ArrowDown");
  assert.equal(
    await getText(page, "#network-status"),
    "From task 3 to task 0: node 3 → leaf 1, leaf 1 → spine 0, spine 0 → leaf 0, leaf 0 → node 0.",
  );
  assert.equal(await countElements(".highlight .stroke-line"), 4);

  await page.focus("#network-diagram");
  await page.keyboard.press("ArrowDown");
  assert.match(await getText(page, "#network-status"), /^Leaf 0 → node 0\..* Used by 3 pairs/);
  assert.match(await getText(page, "#network-users"), /^task 1 to task 0: 1 MiB in 1 message/);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.match(await getText(page, "#network-status"), /^From task 1 to task 0: node 1 → leaf 0,/);
  await page.keyboard.press("Escape");
  assert.equal(await countElements(".highlight .stroke-line"), 0);

  await page.focus("#network-time");
  await page.keyboard.press("End");
  assert.equal(await countElements(".idle .edge"), 12);
  assert.equal(await countElements('.queue:not([r="0"])'), 0);
  assert.match(await getText(page, "#status"), /^At \d/);

  await page.keyboard.press("Home");
  await page.focus("#network-diagram");
  await page.keyboard.press("Space");
  assert.equal(await getText(page, "#network-play"), "Pause");
  await page.locator('#network-diagram .queue:not([r="0"])').first().waitFor();
});

test("each message shows the route that adaptive routing chose for it", async (t) => {
  // Task 0's second message avoids the spine that task 1's message occupies by then.
  const page = await openPage(
    t,
    `task 0 sends a 100000 byte message to task 2 then
     task 0 computes for 100 microseconds then
     task 0 sends a 100000 byte message to task 2 then
     task 1 computes for 150 microseconds then
     task 1 sends a 500000 byte message to task 3`,
    ["--tasks=4", "--network=fattree,shape=2x2x2,routing=adaptive", SLOW_SPINE],
  );
  await page.focus("#timeline");
  await page.keyboard.press("ArrowDown");
  assert.match(await getText(page, "#network-status"), /^From task 0 to task 2: .* spine 0 → /);
  for (let i = 0; i < 2; i++) await page.keyboard.press("Shift+ArrowRight");
  assert.match(await getText(page, "#network-status"), /^From task 0 to task 2: .* spine 1 → /);
});

test("a sprayed message shows its share on each link", async (t) => {
  const page = await openPage(t, "task 0 sends a 100000 byte message to task 2", [
    "--tasks=4",
    "--network=fattree,shape=2x2x2,routing=spray,model=packet,mtu=1000",
  ]);
  await page.focus("#timeline");
  await page.keyboard.press("ArrowDown");
  const status = await getText(page, "#network-status");
  const shares = [...status.matchAll(/leaf 0 → spine \d \((\d+)%\)/g)].map(([, text]) => +text);
  assert.equal(shares[0] + shares[1], 100, status);
  assert.equal(await page.locator(".highlight .stroke-line").count(), 6);
});
