/** @file The Web Worker that runs the simulator, so that a run neither blocks nor outlives Stop. */
import { zipSync } from "fflate";
import createModule from "simulator-module";
import { Simulator } from "../simulator.js";

/**
 * @typedef {Record<string, string>} InputFiles
 * @typedef {{status: number, stdout: string, stderr: string,
 *   diagnostics: import("./editor.js").SourceDiagnostic[]}} CommandResult
 * @typedef {typeof handlers} Handlers
 */

/** @type {Simulator} */
let simulator;

const handlers = {
  /**
   * @param {string} fileName
   * @param {InputFiles} files
   * @returns {Promise<import("./command.js").Parameter[] | null>} Null if it does not parse.
   */
  async listParameters(fileName, files) {
    return (await simulator.describePattern(fileName, files)).parameters;
  },

  /**
   * @param {string[]} commandArguments With --backend=html.
   * @param {InputFiles} inputFiles
   * @returns {Promise<CommandResult & {html: string | undefined}>}
   */
  async createReport(commandArguments, inputFiles) {
    const { files, stdout, ...result } = await simulator.runCommand(commandArguments, inputFiles);
    const page = [...files].find(([path]) => path.endsWith(".html"))?.[1];
    const decoder = new TextDecoder();
    return { ...result, stdout: decoder.decode(stdout), html: page && decoder.decode(page) };
  },

  /**
   * @param {string[]} commandArguments
   * @param {InputFiles} inputFiles
   * @param {string} stem Names the archive, and the file with the standard output.
   * @param {boolean} keepsStdout
   * @returns {Promise<{stderr: string, file?: File}>} No file if the run failed.
   */
  async createDownload(commandArguments, inputFiles, stem, keepsStdout) {
    const { status, files, stdout, stderr } = await simulator.runCommand(
      commandArguments,
      inputFiles,
    );
    if (files.size === 0 && status !== 0 && stdout.length === 0) return { stderr };
    if (keepsStdout || files.size === 0) files.set(`${stem}.txt`, stdout);
    const [[firstPath, firstContents]] = files;
    const [name, contents] =
      files.size === 1 && !firstPath.includes("/")
        ? [firstPath, firstContents]
        : [`${stem}.zip`, zipSync(Object.fromEntries(files), { level: 1 })];
    const parts = [/** @type {Uint8Array<ArrayBuffer>} */ (contents)];
    return { stderr, file: new File(parts, name, { type: "application/octet-stream" }) };
  },
};

addEventListener("message", async ({ data: { module, handlerName, handlerArguments } }) => {
  try {
    simulator ??= new Simulator(createModule, module);
    const handler = handlers[/** @type {keyof Handlers} */ (handlerName)];
    postMessage({ result: await Reflect.apply(handler, null, handlerArguments) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
});
