/**
 * @file Every example in the page's menu runs, and each button of a lesson gives the native results
 * of its command. The page's own worker script runs here in Node.js, which is faster than drawing.
 */
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { compileFunction } from "node:vm";
import { gunzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { buildArguments } from "../../playground/page/command.js";
import { runNatively } from "./native.mjs";

/**
 * @param {string} html
 * @param {string} id
 * @returns {string}
 */
function extractScript(html, id) {
  const start = html.indexOf(">", html.indexOf(`<script id="${id}"`)) + 1;
  return html.slice(start, html.indexOf("</script>", start));
}

const playground = readFileSync(process.env.NCSIM_PLAYGROUND, "utf8");
const { entries, dataFiles, backends } = JSON.parse(extractScript(playground, "catalog"));
const module = new WebAssembly.Module(
  gunzipSync(Buffer.from(extractScript(playground, "module"), "base64")),
);

let handleMessage;
let reply;
compileFunction(JSON.parse(extractScript(playground, "worker")), [
  "addEventListener",
  "postMessage",
])(
  (_, listener) => (handleMessage = listener),
  (message) => (reply = message),
);

/**
 * @param {string} handlerName
 * @param {...unknown} handlerArguments
 */
async function callWorker(handlerName, ...handlerArguments) {
  await handleMessage({ data: { module, handlerName, handlerArguments } });
  assert.equal(reply.error, undefined);
  return reply.result;
}

/**
 * @param {{fileName: string, text: string}} entry
 * @param {object} options
 */
async function createReport({ fileName, text }, options) {
  const files = { ...dataFiles, [fileName]: text };
  const parameters = await callWorker("listParameters", fileName, files);
  return callWorker("createReport", buildArguments(fileName, options, parameters, "html"), files);
}

/**
 * @param {string} html
 * @returns {string} A report's data without its commands, whose spelling differs.
 */
function extractResults(html) {
  return extractScript(html, "data").replace(/"command":"[^"]*"/g, "");
}

cpSync(new URL("../../examples", import.meta.url), "examples", { recursive: true });

for (const entry of entries.filter(({ group }) => group !== "Lessons")) {
  test(entry.id, async () => {
    const { status, stderr, html } = await createReport(entry, entry.options);
    assert.equal(status, 0, stderr);
    assert.equal(JSON.parse(extractScript(html, "data")).name, entry.fileName);
  });
}

for (const entry of entries.filter(({ group }) => group === "Lessons")) {
  test(entry.id, async () => {
    const markdown = readFileSync(`examples/${entry.id}.md`, "utf8").replaceAll("\\\n", "");
    const commands = markdown.match(/^ncsim examples[^#\n]*/gm);
    const runIndices = entry.lessonHtml.match(/(?<=data-run=")\d+/g);
    assert.equal(runIndices.length, commands.length);
    for (const [index, command] of commands.entries()) {
      const { html, stderr } = await createReport(entry, entry.runs[runIndices[index]]);
      assert.ok(html, stderr);
      runNatively(`${command} --backend=html --output=expected`);
      assert.ok(
        extractResults(html) === extractResults(readFileSync("expected.html", "utf8")),
        command,
      );
    }
  });
}

for (const { name, extension } of backends.filter((backend) => backend.name !== "truth")) {
  test(`the archive of ${name} and truth has the native files`, async () => {
    const [{ fileName, text, options }] = entries;
    const words = buildArguments(fileName, options, [], `${name},truth`);
    const { file } = await callWorker(
      "createDownload",
      words,
      { [fileName]: text },
      "stdout",
      extension === null,
    );
    mkdirSync(name);
    writeFileSync(`${name}/${fileName}`, text);
    runNatively(`cd ${name} && ncsim ${words.join(" ")} > stdout.txt`);
    const archive = unzipSync(await file.bytes());
    assert.ok("welcome.truth.json" in archive && Object.keys(archive).length > 1);
    for (const [path, contents] of Object.entries(archive))
      assert.ok(readFileSync(`${name}/${path}`).equals(contents), path);
  });
}
