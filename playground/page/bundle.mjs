/**
 * @file Writes the playground as one HTML file.
 *
 *     node playground/page/bundle.mjs MODULE_DIRECTORY OUTPUT.html
 *
 * MODULE_DIRECTORY has simulator_module.js, simulator_module.wasm and licenses.txt.
 */
import { createHash } from "node:crypto";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { Simulator } from "../simulator.js";
import { buildCatalog, extractMatches, readSource, ROOT } from "./bundler/catalog.mjs";
import { escapeHtml, renderLessonDefaults, renderManualPage } from "./bundler/markdown.mjs";

const MAX_PAGE_BYTES = 4_000_000;

/**
 * @param {string} entryPoint A file of playground/page/.
 * @param {"esm" | "iife"} format
 * @param {string} gluePath Emscripten's JavaScript.
 * @returns {Promise<{code: string, inputPaths: string[]}>}
 */
async function bundleScript(entryPoint, format, gluePath) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [`playground/page/${entryPoint}`],
    alias: { "simulator-module": gluePath },
    bundle: true,
    format,
    minify: true,
    legalComments: "none",
    metafile: true,
    write: false,
  });
  return { code: outputFiles[0].text, inputPaths: Object.keys(metafile.inputs) };
}

/**
 * @param {string[]} inputPaths
 * @returns {string[]} The name, version and licence text of each npm package among `inputPaths`.
 */
function listPackageLicenses(inputPaths) {
  const directories = inputPaths.flatMap(
    (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  return [...new Set(directories)].sort().map((directory) => {
    const { name, version } = JSON.parse(readSource(`${directory}/package.json`));
    const [fileName] = globSync("LICEN[CS]E*", { cwd: join(ROOT, directory) });
    if (!fileName) throw new Error(`${directory} has no licence file`);
    return `${name} ${version}\n\n${readSource(`${directory}/${fileName}`)}`;
  });
}

/**
 * A frame with `srcdoc` inherits the Content-Security-Policy, which must allow the report's scripts.
 * @param {Simulator} simulator
 * @returns {Promise<string[]>} The digests of the scripts of a sweep's page and of a run's page.
 */
async function listReportDigests(simulator) {
  const { files } = await simulator.runCommand(["a.ncptl", "--sweep=tasks=2,3", "--backend=html"], {
    "a.ncptl": "all tasks synchronize",
  });
  const html = new TextDecoder().decode(files.get("a.html"));
  return [...new Set(extractMatches(html, /('sha256-[\w+/=]+')/g))];
}

/**
 * @param {unknown} value
 * @returns {string} JSON that cannot end the script element that contains it.
 */
function formatEmbeddedJson(value) {
  return JSON.stringify(value).replaceAll("<", "\\u003c");
}

/**
 * @param {string} directory The module directory.
 * @returns {Promise<string>}
 */
async function buildPage(directory) {
  const gluePath = resolve(directory, "simulator_module.js");
  const moduleBytes = readFileSync(join(directory, "simulator_module.wasm"));
  const simulator = new Simulator(
    createRequire(import.meta.url)(gluePath),
    await WebAssembly.compile(moduleBytes),
  );
  const script = await bundleScript("main.js", "esm", gluePath);
  const worker = await bundleScript("worker.js", "iife", gluePath);
  const scriptDigest = `'sha256-${createHash("sha256").update(script.code).digest("base64")}'`;
  const licenses = [
    readFileSync(join(directory, "licenses.txt"), "utf8"),
    ...listPackageLicenses([...script.inputPaths, ...worker.inputPaths]),
  ];
  const { stdout: usage } = await simulator.runCommand(["--help"], {});

  /** @type {Record<string, string>} */
  const replacements = {
    DIGESTS: [scriptDigest, ...(await listReportDigests(simulator))].join(" "),
    STYLES:
      readSource("backends/visualization/page/theme.css") + readSource("playground/page/page.css"),
    LANGUAGE_TOUR: renderManualPage(readSource("docs/language.md")),
    LESSON_DEFAULTS: renderLessonDefaults(readSource("examples/lessons/README.md")),
    USAGE: escapeHtml(new TextDecoder().decode(usage)),
    LICENSES: escapeHtml(licenses.join(`\n${"=".repeat(80)}\n`)),
    CATALOG: formatEmbeddedJson(await buildCatalog(simulator)),
    MODULE: gzipSync(moduleBytes, { level: 9 }).toString("base64"),
    WORKER: formatEmbeddedJson(worker.code),
    SCRIPT: script.code,
  };
  return readSource("playground/page/page.html").replace(
    /@([A-Z_]+)@/g,
    (_, name) => replacements[name],
  );
}

const [moduleDirectory, outputPath] = process.argv.slice(2);
if (!outputPath) {
  console.error("usage: node bundle.mjs MODULE_DIRECTORY OUTPUT.html");
  process.exit(2);
}
const page = Buffer.from(await buildPage(moduleDirectory));
if (page.length >= MAX_PAGE_BYTES)
  throw new Error(`the page has ${page.length} bytes; the limit is ${MAX_PAGE_BYTES}`);
writeFileSync(outputPath, page);
console.log(`Wrote ${outputPath} (${(page.length / 1e6).toFixed(2)} MB)`);
