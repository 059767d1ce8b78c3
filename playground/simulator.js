/** Runs ncsim's WebAssembly module over files in memory, in a Web Worker or in Node.js. */

/** @typedef {Record<string, string | Uint8Array>} InputFiles Contents by relative path. */

/**
 * @typedef {object} Diagnostic
 * @property {string} file
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {number} line Counts from 1.
 * @property {number} from The span's start, in UTF-16 code units from the start of the line.
 * @property {number} to The span's end, at most the end of the line.
 */

/**
 * @typedef {object} CommandResult
 * @property {number} status The exit status.
 * @property {"memory" | "stack" | null} exhaustedResource If not null, `stderr` explains it.
 * @property {Uint8Array} stdout
 * @property {string} stderr
 * @property {Map<string, Uint8Array>} files The files that the command wrote, by relative path.
 * @property {Diagnostic[]} diagnostics The messages of `stderr` with a location in an input file.
 */

/**
 * An option that the pattern declares.
 * @typedef {object} Parameter
 * @property {string} longName Without the dashes.
 * @property {string} shortName Without the dash; empty if there is none.
 * @property {string} description
 * @property {string} defaultValue A 64-bit integer.
 * @property {boolean} needsSeparator Whether it must follow "--" on the command line.
 */

/**
 * @typedef {object} PatternDescription
 * @property {Parameter[] | null} parameters Null if the pattern is invalid.
 * @property {{name: string, description: string, extension: string | null}[]} backends
 */

/**
 * The part of Emscripten's runtime that this file uses.
 * @typedef {object} Instance
 * @property {any} FS
 * @property {(commandArguments: string[]) => number} callMain
 * @property {(name: string, result: string, types: string[], values: string[]) => number} ccall
 */

const WORKING_DIRECTORY = "/run";
/** By file descriptor, from 0. */
const STANDARD_STREAM_PATHS = ["/stdin", "/stdout", "/stderr"];
/** Files are outside the module's memory, and a browser kills a page that allocates too much. */
const DEFAULT_MAX_WRITTEN_BYTES = 512 * 2 ** 20;
const STATUS_ERROR = 1;
const EXHAUSTION_MESSAGES = {
  memory: "this run is too large for the browser's memory; use fewer tasks or operations",
  stack: "this pattern is too large for the browser's stack; shorten its longest expression",
};
/** The output of source_format_diagnostic(): the location, the quoted line and its underline. */
const DIAGNOSTIC_REGEX = /^(.+?):(\d+):(\d+): (error|warning): (.*)\n *\d+ \| .*\n +\| +(\^~*)$/gm;
/** Emscripten's abort, and the browsers' errors for a failed allocation. */
const OUT_OF_MEMORY_REGEX = /\bOOM\b|allocation failed|out of memory/i;

class OutOfMemoryError extends Error {}

/** @param {string | Uint8Array} content */
function decodeText(content) {
  return typeof content === "string" ? content : new TextDecoder().decode(content);
}

/**
 * @param {string} stderr
 * @param {InputFiles} inputFiles
 * @returns {Diagnostic[]}
 */
function parseDiagnostics(stderr, inputFiles) {
  return [...stderr.matchAll(DIAGNOSTIC_REGEX)]
    .filter(([, file]) => Object.hasOwn(inputFiles, file))
    .map(([, file, line, column, severity, message, underline]) => {
      const lines = decodeText(inputFiles[file]).replace(/^\uFEFF/, "").split(/\r*\n/);
      const codePoints = [...(lines[Number(line) - 1] ?? "")];
      const start = Number(column) - 1;
      return {
        file,
        severity: /** @type {"error" | "warning"} */ (severity),
        message,
        line: Number(line),
        from: codePoints.slice(0, start).join("").length,
        to: codePoints.slice(0, start + underline.length).join("").length,
      };
    });
}

/**
 * Returns the resource whose exhaustion caused `error`, or rethrows `error`.
 * @param {unknown} error
 * @returns {"memory" | "stack"}
 */
function getExhaustedResource(error) {
  // The wording of Chromium and Safari, and of Firefox.
  if (/call stack size|too much recursion/.test(String(error))) return "stack";
  if (error instanceof OutOfMemoryError || OUT_OF_MEMORY_REGEX.test(String(error))) return "memory";
  throw error;
}

/**
 * Makes a write throw OutOfMemoryError once the run has written `maxWrittenBytes`.
 * @param {Instance["FS"]} fileSystem
 * @param {number} maxWrittenBytes
 */
function limitWrittenBytes(fileSystem, maxWrittenBytes) {
  const write = fileSystem.write;
  let writtenBytes = 0;
  fileSystem.write = (/** @type {unknown[]} */ ...writeArguments) => {
    const byteCount = write(...writeArguments);
    writtenBytes += byteCount;
    if (writtenBytes > maxWrittenBytes) throw new OutOfMemoryError();
    return byteCount;
  };
}

/**
 * Emscripten grows a large file by an eighth, which copies each byte nine times.
 * @param {Instance["FS"]} fileSystem
 */
function growFilesByDoubling(fileSystem) {
  const { MEMFS } = fileSystem.filesystems;
  const expand = MEMFS.expandFileStorage;
  MEMFS.expandFileStorage = (/** @type {any} */ node, /** @type {number} */ byteCount) => {
    if (byteCount > (node.contents?.length ?? 0)) expand(node, 2 * byteCount);
  };
}

/**
 * @param {Instance["FS"]} fileSystem
 * @param {string} directory Relative, with a final slash; or empty.
 * @returns {string[]}
 */
function listFiles(fileSystem, directory) {
  /** @type {string[]} */
  const names = fileSystem.readdir(`./${directory}`);
  return names
    .filter((name) => name !== "." && name !== "..")
    .map((name) => directory + name)
    .flatMap((path) =>
      fileSystem.isDir(fileSystem.stat(path).mode) ? listFiles(fileSystem, `${path}/`) : [path],
    );
}

/** Each call runs in a new instance of the module, so that no state survives it. */
export class Simulator {
  #createModule;
  #compiledModule;
  #maxWrittenBytes;

  /**
   * @param {(options: object) => Promise<Instance>} createModule From simulator_module.js.
   * @param {WebAssembly.Module} compiledModule From simulator_module.wasm.
   * @param {number} maxWrittenBytes A run that writes more is reported as out of memory.
   */
  constructor(createModule, compiledModule, maxWrittenBytes = DEFAULT_MAX_WRITTEN_BYTES) {
    this.#createModule = createModule;
    this.#compiledModule = compiledModule;
    this.#maxWrittenBytes = maxWrittenBytes;
  }

  /** @param {InputFiles} inputFiles */
  async #createInstance(inputFiles) {
    const instance = await this.#createModule({
      /** @type {(imports: WebAssembly.Imports, accept: (instance: object) => void) => void} */
      instantiateWasm: (imports, accept) =>
        accept(new WebAssembly.Instance(this.#compiledModule, imports)),
      printErr() {}, // the runtime's messages are also in its exceptions
    });
    const fileSystem = instance.FS;
    STANDARD_STREAM_PATHS.forEach((path, descriptor) => {
      fileSystem.close(fileSystem.getStream(descriptor));
      fileSystem.open(path, "w+"); // gets the lowest free descriptor
    });
    fileSystem.mkdir(WORKING_DIRECTORY);
    fileSystem.chdir(WORKING_DIRECTORY);
    for (const [path, content] of Object.entries(inputFiles)) {
      fileSystem.mkdirTree(`${WORKING_DIRECTORY}/${path.slice(0, path.lastIndexOf("/") + 1)}`);
      fileSystem.writeFile(path, content);
    }
    growFilesByDoubling(fileSystem);
    limitWrittenBytes(fileSystem, this.#maxWrittenBytes);
    return instance;
  }

  /**
   * Blocks its thread until the command ends.
   * @param {string[]} commandArguments Without the program's name.
   * @param {InputFiles} inputFiles
   * @returns {Promise<CommandResult>}
   */
  async runCommand(commandArguments, inputFiles) {
    try {
      const { FS: fileSystem, callMain } = await this.#createInstance(inputFiles);
      const status = callMain([...commandArguments]);
      const stderr = decodeText(fileSystem.readFile("/stderr"));
      if (/^ncsim: error: out of memory/m.test(stderr)) throw new OutOfMemoryError();
      const paths = listFiles(fileSystem, "").filter((path) => !Object.hasOwn(inputFiles, path));
      return {
        status,
        exhaustedResource: null,
        stdout: fileSystem.readFile("/stdout"),
        stderr,
        files: new Map(paths.sort().map((path) => [path, fileSystem.readFile(path)])),
        diagnostics: parseDiagnostics(stderr, inputFiles),
      };
    } catch (error) {
      const exhaustedResource = getExhaustedResource(error);
      return {
        status: STATUS_ERROR,
        exhaustedResource,
        stdout: new Uint8Array(),
        stderr: `ncsim: error: ${EXHAUSTION_MESSAGES[exhaustedResource]}, or install ncsim\n`,
        files: new Map(),
        diagnostics: [],
      };
    }
  }

  /**
   * Parses the pattern without running it.
   * @param {string} path A key of `inputFiles`.
   * @param {InputFiles} inputFiles
   * @returns {Promise<PatternDescription>}
   */
  async describePattern(path, inputFiles) {
    const { FS: fileSystem, ccall } = await this.#createInstance(inputFiles);
    try {
      ccall("describe_pattern", "number", ["string"], [path]);
    } catch (error) {
      getExhaustedResource(error); // runCommand() will report it
      return this.describePattern(path, {});
    }
    /** @type {PatternDescription} */
    const { parameters = null, backends } = JSON.parse(decodeText(fileSystem.readFile("/stdout")));
    return {
      parameters,
      backends: backends.map((backend) => ({ ...backend, extension: backend.extension || null })),
    };
  }
}
