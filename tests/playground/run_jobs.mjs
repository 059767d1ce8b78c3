/**
 * Usage: node run_jobs.mjs MODULE_DIRECTORY MAX_WRITTEN_BYTES <JOBS
 *
 * JOBS is a JSON array of {files, arguments} or {files, describe}, with the files in Base64. Prints
 * a JSON array of the results, with the SHA-1 digests of the output files and standard output.
 */
import { hash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { Simulator } from "../../playground/simulator.js";

const moduleStem = path.resolve(process.argv[2], "simulator_module");
const simulator = new Simulator(
  createRequire(import.meta.url)(`${moduleStem}.js`),
  await WebAssembly.compile(fs.readFileSync(`${moduleStem}.wasm`)),
  Number(process.argv[3]),
);

async function runJob(job) {
  const inputFiles = Object.fromEntries(
    Object.entries(job.files).map(([name, content]) => [name, Uint8Array.fromBase64(content)]),
  );
  if (job.describe) return simulator.describePattern(job.describe, inputFiles);
  const { files, stdout, ...result } = await simulator.runCommand(job.arguments, inputFiles);
  files.set("stdout", stdout);
  const digests = [...files].map(([name, data]) => [name, hash("sha1", data)]);
  return { ...result, digests: Object.fromEntries(digests) };
}

const results = [];
for (const job of JSON.parse(fs.readFileSync(0, "utf8")))
  results.push(await runJob(job).catch((error) => ({ exception: error.stack })));
console.log(JSON.stringify(results));
