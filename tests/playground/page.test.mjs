/** @file Edits, runs, stops, shares, reloads and downloads. The tests share one tab. */
import assert from "node:assert/strict";
import { globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { deflateSync } from "node:zlib";
import { unzipSync } from "fflate";
import {
  browser,
  evaluateInReport,
  getEditorText,
  getHeadline,
  getReportHtml,
  getText,
  page,
  pageErrors,
  pasteText,
  PLAYGROUND_URL,
  pressWithControl,
  replaceText,
  selectMenuItem,
  takeDownload,
  waitForRun,
  waitUntil,
} from "./browser.mjs";
import { runNatively } from "./native.mjs";

/* global document, location, window */

const EDITOR = ".cm-content";
const EXAMPLES = new URL("../../examples/", import.meta.url);
const PING = "task 0 sends a 1000 byte message to task 1";

/** @param {string} fragment Opened in the loaded page, as from the address bar. */
async function openFragment(fragment) {
  await page.evaluate(
    (hash) =>
      new Promise((resolveEvent) => {
        window.addEventListener("hashchange", () => resolveEvent(), { once: true });
        location.hash = hash;
      }),
    fragment,
  );
}

/**
 * @param {object} fields Those of a workspace that differ from the defaults.
 * @returns {string}
 */
function encodeFragment(fields) {
  const options = { tasks: "", network: "star", parameters: {}, sweeps: "", extra: "" };
  const workspace = { entryId: "", fileName: "a.ncptl", options, dataFiles: {}, ...fields };
  return `#run=${deflateSync(JSON.stringify(workspace)).toString("base64url")}`;
}

/** @returns {Promise<string[]>} The menu's values for the drafts, the latest first. */
function listDraftValues() {
  return page.$$eval("#menu [label='Your drafts'] option", (items) =>
    items.map((item) => item.value),
  );
}

/** @returns {Promise<string>} */
function getFocusedId() {
  return page.evaluate(() => {
    const { id, dataset, className, tagName } = document.activeElement;
    return id || dataset.parameter || className.split(" ")[0] || tagName;
  });
}

before(async () => {
  await page.goto(PLAYGROUND_URL);
  assert.equal(await waitForRun(), "done");
});
afterEach(() => assert.deepEqual(pageErrors.splice(0), []));
after(() => browser.close());

test("the first screen has a highlighted pattern and its report", async () => {
  assert.ok(statSync(process.env.NCSIM_PLAYGROUND).size < 4e6);
  assert.match(await getHeadline(), /^6 tasks take .* with 18 messages/);
  const keywords = await page.$$eval(".tok-keyword", (spans) =>
    spans.map((span) => span.textContent),
  );
  assert.ok(keywords.includes("asynchronously") && keywords.includes("For"));
  assert.ok(!keywords.includes("size"));
  const groupSizes = await page.$$eval("optgroup", (groups) =>
    groups.map((group) => group.childElementCount),
  );
  assert.deepEqual(
    groupSizes,
    ["lessons/*.ncptl", "*.ncptl"].map((pattern) => globSync(pattern, { cwd: EXAMPLES }).length),
  );
  assert.match(await getText("#licenses"), /LESSER GENERAL PUBLIC.*@codemirror\/view.*fflate/s);
});

test("the canvas changes during play", async () => {
  const readCanvas = () =>
    evaluateInReport((report) => report.getElementById("timeline").toDataURL());
  await evaluateInReport((report) => report.getElementById("play").focus());
  const images = new Set([await readCanvas()]);
  await page.keyboard.press("Enter");
  await waitUntil(async () => images.add(await readCanvas()).size >= 4);
  await page.keyboard.press("Enter");
});

test("a line that is selected in the report is marked in the editor", async () => {
  await evaluateInReport((report) => report.querySelectorAll("#source .line")[6].click());
  assert.match(await getText(".selected-line"), /task 2 computes/);
});

test("Tab reaches every control, and the keyboard operates them", async () => {
  await page.focus("#menu");
  const focusedIds = [];
  while (focusedIds.at(-1) !== "IFRAME" && focusedIds.length < 30) {
    await page.keyboard.press("Tab");
    focusedIds.push(await getFocusedId());
  }
  assert.equal(
    focusedIds.join(" "),
    "run open share show-download show-help theme A cm-content tasks network-model network-keys " +
      "size sweeps extra-options command copy-command splitter IFRAME",
  );

  await page.focus("#tasks");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  await page.focus("[data-parameter=size]");
  await page.keyboard.press("ArrowDown");
  await waitForRun();
  assert.equal(
    await getText("#command"),
    "ncsim welcome.ncptl --tasks=7 --network=torus --size=19999 --backend=html",
  );

  await page.focus("#splitter");
  await page.keyboard.press("Enter");
  assert.equal(await page.$eval("#sidebar", (sidebar) => sidebar.clientWidth), 0);
  await page.keyboard.press("Enter");

  await page.focus("#theme");
  for (const expected of ["dark", "light"]) {
    await page.keyboard.press("Space");
    assert.equal(
      await evaluateInReport((report) => report.documentElement.dataset.theme),
      expected,
    );
  }
});

test("typing redraws the report at the same scroll position", async () => {
  await evaluateInReport((report) => report.defaultView.scrollTo(0, 200));
  await replaceText("#tasks", "3");
  await pasteText(EDITOR, PING.slice(0, -1));
  await page.keyboard.type("2");
  assert.equal(await waitForRun(), "done");
  assert.match(await getHeadline(), /^3 tasks take 1.5 µs, with 1 message/);
  assert.equal(await evaluateInReport((report) => report.defaultView.scrollY), 200);
  assert.equal(await page.$$eval("iframe", (frames) => frames.length), 1);
});

test("an error is marked at its UTF-16 offset, and the last report stays", async () => {
  const headline = await getHeadline();
  const text = '# é\ntask 0 outputs "é😀語" then task 0 sends a 1 byte mesage to task 1';
  assert.equal(await replaceText(EDITOR, text), "failed");
  assert.equal(await getText(".cm-lintRange-error"), "mesage");
  assert.match(await getText("#message-text"), /2:49: error: unknown word 'mesage'/);
  assert.equal(await getHeadline(), headline);

  await page.click("#go-to-error");
  await page.keyboard.type("message");
  assert.equal(await waitForRun(), "done");
  assert.equal(await page.$(".cm-lintRange-error"), null);

  assert.equal(await replaceText("#extra-options", "--sead=2"), "failed");
  assert.match(await getText("#message-text"), /unknown option --sead; did you mean '--seed'/);
  assert.equal(await replaceText("#extra-options", "'"), "failed");
  assert.match(await getText("#message-text"), /^More options: .* unmatched/);
});

test("the command line gives the report's bytes in a shell, for a sweep too", async () => {
  const text =
    `n is "It's <b>" and comes from "--tasks" or "-n" with default 1.\n` +
    "all tasks t asynchronously send n 1000 byte messages to task (t + 1) mod num_tasks then\n" +
    "all tasks await completion";
  const options = { tasks: "3", network: "star,latency=2 us", parameters: { tasks: "2" } };
  await openFragment(
    encodeFragment({
      fileName: "it's $1.ncptl",
      text,
      options: { ...options, sweeps: "", extra: "-S 5" },
    }),
  );
  await waitUntil(async () => (await getEditorText()) === text);
  assert.equal(await waitForRun(), "done");
  assert.match(await getHeadline(), /^3 tasks .* 6 messages/);
  writeFileSync("it's $1.ncptl", text);
  runNatively(await getText("#command"));
  assert.ok(readFileSync("it's $1.html", "utf8") === (await getReportHtml()));

  assert.equal(await replaceText("#sweeps", "network.bandwidth=1GB/s,2GB/s"), "done");
  runNatively(await getText("#command"));
  assert.ok(readFileSync("it's $1.html", "utf8") === (await getReportHtml()));
  const nestedHeadline = await evaluateInReport(
    (report) =>
      report.querySelector("iframe").contentDocument.getElementById("headline").textContent,
  );
  assert.match(nestedHeadline, /6\smessages/);
});

test("a long run can be stopped, and a run that is too large says so", async () => {
  await selectMenuItem("welcome");
  await pasteText(EDITOR, "for each i in {1, ..., 1e9} if i < 0 then all tasks synchronize");
  await waitUntil(() => page.$eval("#stop", (button) => !button.disabled));
  await page.click("#stop");
  assert.equal(await waitForRun(), "stopped");

  await page.focus(EDITOR);
  await pressWithControl("Enter");
  assert.equal(await page.$eval("#status", ({ dataset }) => dataset.state), "running");
  await page.keyboard.press("Escape");
  assert.equal(await waitForRun(), "stopped");

  await page.select("#network-model", "torus");
  await pasteText("#network-keys", "shape=256x256x256");
  assert.equal(await replaceText(EDITOR, PING), "failed");
  assert.match(await getText("#message-text"), /too large for the browser's memory/);
  assert.equal(await replaceText("#network-keys", "shape=6"), "done");
});

test("a reload, the menu and a link lose no text, and a link reproduces its run", async () => {
  await selectMenuItem("welcome");
  await replaceText(EDITOR, `${PING} # shared é😀`);
  await replaceText("#network-keys", "latency=2us");
  const sharedHtml = await getReportHtml();
  await page.click("#share");
  const fragment = await page.evaluate(() => location.hash);

  await replaceText(EDITOR, "my unfinished text");
  await page.reload();
  assert.equal(await waitForRun(), "failed");
  assert.equal(await getEditorText(), "my unfinished text");
  const [unfinishedDraft] = await listDraftValues();

  await page.evaluate((hash) => window.history.replaceState(null, "", hash), fragment);
  await page.reload();
  assert.equal(await waitForRun(), "done");
  assert.ok((await getReportHtml()) === sharedHtml);

  await selectMenuItem("pingpong");
  assert.match(await getEditorText(), /^# Ping-pong/);
  await selectMenuItem(unfinishedDraft);
  assert.equal(await getEditorText(), "my unfinished text");

  await openFragment(fragment.slice(0, -8));
  await waitUntil(async () => /incomplete or damaged/.test(await getText("#toast")));
  assert.equal(await getEditorText(), "my unfinished text");
});

test("a draft that another tab has changed is not overwritten", async () => {
  const draftValue = await page.$eval("#menu", ({ value }) => value);
  await page.evaluate((value) => {
    const key = value.replace("draft:", "ncsim-playground/draft/");
    localStorage.setItem(key, localStorage.getItem(key).replace("my unfinished", "other tab's"));
  }, draftValue);
  await replaceText(EDITOR, "this tab's text");
  await selectMenuItem(draftValue);
  assert.equal(await getEditorText(), "other tab's text");
  await selectMenuItem((await listDraftValues())[0]);
  assert.equal(await getEditorText(), "this tab's text");
});

test("text from a link stays text", async () => {
  const markup = "<img src=x onerror=alert(1)><b id=injected>";
  const text =
    `# </script>${markup}\nn is "${markup}" and comes from "--n" or "-n" with default 1.\n` +
    `task 0 outputs "</script>${markup}" then ${PING}`;
  await openFragment(
    encodeFragment({
      entryId: markup,
      fileName: `${markup}.ncptl`,
      text,
      dataFiles: { [markup]: "" },
    }),
  );
  await waitUntil(async () => (await getEditorText()) === text);
  assert.equal(await waitForRun(), "done");
  assert.equal(await page.$("#injected, img[src=x]"), null);
  assert.equal(
    await evaluateInReport((report) => report.querySelectorAll("#injected, img").length),
    0,
  );
  assert.ok((await getText("#parameters")).includes(markup));
});

test("a lesson asks its question first, and hides its answers", async () => {
  assert.equal(await selectMenuItem("lessons/04-ring"), "waiting");
  assert.equal(await page.$("#report iframe"), null);
  const lesson = await page.$eval("#lesson", (element) => element.innerText);
  assert.ok(lesson.includes(await page.$eval("#question-text", (element) => element.innerText)));
  assert.match(await getText("#lesson"), /808 µs/);
  assert.doesNotMatch(lesson, /808 µs/);
  await page.focus("#reveal");
  await page.keyboard.press("Enter");
  assert.equal(await waitForRun(), "done");
  assert.match(await getHeadline(), /^8 tasks take 808 µs/);

  await page.focus(".lesson-run[data-run='1']");
  await page.keyboard.press("Enter");
  assert.equal(await waitForRun(), "done");
  assert.match(await getHeadline(), /^8 tasks take 202 µs/);
  assert.equal(await page.$eval("[data-parameter=cure]", ({ value }) => value), "1");
});

test("a trace and its truth download with the native bytes", async () => {
  writeFileSync("04-ring.ncptl", readFileSync(new URL("lessons/04-ring.ncptl", EXAMPLES)));
  await page.focus("#show-download");
  await page.keyboard.press("Enter");
  await pasteText("#download-options", "--instrument=counters");
  await page.keyboard.press("Enter");
  const archive = unzipSync(await takeDownload("04-ring-paraver.zip"));
  runNatively(await getText("#download-command"));
  assert.deepEqual(
    Object.keys(archive),
    ["pcf", "prv", "row", "truth.json"].map((extension) => `04-ring.${extension}`),
  );
  for (const [path, contents] of Object.entries(archive))
    assert.ok(readFileSync(path).equals(contents), path);

  await page.select("#format", "chrome");
  await page.click("#with-truth");
  await page.click("#download");
  const trace = await takeDownload("04-ring.json");
  runNatively(await getText("#download-command"));
  assert.ok(readFileSync("04-ring.json").equals(trace));

  await page.click("#download-pattern");
  assert.ok(readFileSync("04-ring.ncptl").equals(await takeDownload("04-ring.ncptl")));
  await page.keyboard.press("Escape");
  assert.equal(await page.$("dialog[open]"), null);
});

test("a pattern in UTF-16 with CRLF and its data file can be opened", async () => {
  const text = '# é\ntask 0 computes for file_data("sizes.txt") microseconds';
  writeFileSync("mine.ncptl", `\ufeff${text.replace("\n", "\r\n")}`, "utf16le");
  writeFileSync("sizes.txt", "3000\n");
  await (await page.$("#file-input")).uploadFile(resolve("sizes.txt"), resolve("mine.ncptl"));
  await waitUntil(async () => /sizes.txt/.test(await getText("#data-files")));
  assert.equal(await waitForRun(), "done");
  assert.equal(await getEditorText(), text);
  assert.match(await getHeadline(), /^1 task takes 3 ms/);
});

test("a draft that the storage refuses is reported, and stays in the menu", async () => {
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
  await replaceText(EDITOR, "not stored");
  assert.match(await getText("#draft-note"), /^Not saved/);
  await selectMenuItem("lessons/01-ping-pong");
  await selectMenuItem((await listDraftValues())[0]);
  assert.equal(await getEditorText(), "not stored");
});
