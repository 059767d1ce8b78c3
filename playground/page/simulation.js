/** @file Runs the workspace after each change, and shows its report, errors and status. */
import { getElement } from "../../backends/visualization/page/dom.js";
import { catalog } from "./catalog.js";
import { buildArguments, OptionError } from "./command.js";
import { showParameters } from "./controls.js";
import { getInput, showCommand } from "./elements.js";
import { setReportStale, showReport } from "./report_frame.js";
import { Runner } from "./runner.js";

/**
 * @typedef {import("./workspace.js").Workspace} Workspace
 * @typedef {"waiting" | "running" | "done" | "failed" | "stopped"} RunState
 */

/** The debounce interval is the duration of the last run, within these bounds. */
const MIN_DEBOUNCE_MILLISECONDS = 40;
const MAX_DEBOUNCE_MILLISECONDS = 500;
/** A shorter run does not change the status line or enable Stop, which would flicker. */
const PROGRESS_DELAY_MILLISECONDS = 300;
const DEADLOCK_STATUS = 3;

/**
 * @param {Workspace} workspace
 * @returns {Record<string, string>}
 */
export function collectInputFiles({ fileName, text, dataFiles }) {
  return { ...catalog.dataFiles, ...dataFiles, [fileName]: text };
}

/**
 * @param {string} stderr
 * @returns {string} Without the summary of the run and the advice for a terminal.
 */
export function extractMessages(stderr) {
  return stderr.replace(/^(?:(?:Simulated|Swept) .*\n(?: {2}.*\n)*|Try 'ncsim .*\n)/gm, "").trim();
}

/**
 * @param {RunState} state
 * @param {string} [text] By default the text stays.
 */
function showStatus(state, text) {
  const element = getElement("status");
  element.dataset.state = state;
  if (text === undefined) return;
  element.textContent = text;
  element.classList.toggle("error", state === "failed");
}

/**
 * @param {string} text Empty to hide the message.
 * @param {"error" | "warning" | "note"} [severity]
 * @param {boolean} [hasLocation]
 */
function showMessage(text, severity = "note", hasLocation = false) {
  getElement("message").hidden = !text;
  getElement("message").dataset.severity = severity;
  getElement("message-text").textContent = text;
  getElement("go-to-error").hidden = !hasLocation;
}

export class Simulation {
  /** @type {import("./command.js").Parameter[]} Of the last text that parsed. */
  parameters = [];
  #editor;
  #runner = new Runner();
  #controller = new AbortController();
  #lastRunMilliseconds = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #debounceTimer;

  /** @param {import("./editor.js").PatternEditor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  #cancelRun() {
    clearTimeout(this.#debounceTimer);
    this.#controller.abort();
    this.#controller = new AbortController();
  }

  /** Discards the state of the previous pattern. */
  reset() {
    this.parameters = [];
    this.#lastRunMilliseconds = 0;
    showMessage("");
  }

  stop() {
    if (getElement("status").dataset.state !== "running") return;
    this.#cancelRun();
    showStatus("stopped", "Stopped");
    showMessage("The run was stopped. Edit the pattern or choose Run to start again.");
  }

  /** @param {Workspace} workspace Runs once the user pauses. */
  scheduleRun(workspace) {
    this.#cancelRun();
    showStatus("running");
    this.#debounceTimer = setTimeout(
      () => this.run(workspace),
      Math.min(
        Math.max(this.#lastRunMilliseconds, MIN_DEBOUNCE_MILLISECONDS),
        MAX_DEBOUNCE_MILLISECONDS,
      ),
    );
  }

  /**
   * Cancels any earlier run.
   * @param {Workspace} workspace
   * @param {{parseOnly?: boolean}} [mode] `parseOnly` updates only the controls and the command.
   */
  async run(workspace, { parseOnly = false } = {}) {
    this.#cancelRun();
    const { signal } = this.#controller;
    const startTime = performance.now();
    const stopButton = getInput("stop");
    showStatus("running");
    const progressTimer = setInterval(() => {
      const seconds = Math.floor((performance.now() - startTime) / 1000);
      this.#lastRunMilliseconds = MAX_DEBOUNCE_MILLISECONDS;
      showStatus("running", seconds > 0 ? `Running for ${seconds} s…` : "Running…");
      stopButton.disabled = false;
      setReportStale(true);
    }, PROGRESS_DELAY_MILLISECONDS);
    try {
      const commandArguments = await this.#updateCommand(workspace, signal);
      if (parseOnly) showStatus("waiting", "");
      else await this.#simulate(workspace, commandArguments, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#editor.showDiagnostics([]);
      const isUsageError = error instanceof OptionError;
      showMessage(isUsageError ? error.message : `The simulator failed: ${error}`, "error");
      showStatus("failed", "Error");
      setReportStale(true);
    } finally {
      clearInterval(progressTimer);
      if (document.activeElement === stopButton) getElement("run").focus();
      stopButton.disabled = true;
    }
  }

  /**
   * @param {Workspace} workspace
   * @param {AbortSignal} signal
   * @returns {Promise<string[]>} The arguments that write the report.
   */
  async #updateCommand(workspace, signal) {
    const { fileName, options } = workspace;
    const files = collectInputFiles(workspace);
    const parameters = await this.#runner.callHandler(signal, "listParameters", fileName, files);
    this.parameters = parameters ?? this.parameters;
    showParameters(this.parameters);
    const commandArguments = buildArguments(fileName, options, this.parameters, "html");
    showCommand(getElement("command"), commandArguments);
    return commandArguments;
  }

  /**
   * @param {Workspace} workspace
   * @param {string[]} commandArguments
   * @param {AbortSignal} signal
   */
  async #simulate(workspace, commandArguments, signal) {
    const startTime = performance.now();
    const { status, stdout, stderr, diagnostics, html } = await this.#runner.callHandler(
      signal,
      "createReport",
      commandArguments,
      collectInputFiles(workspace),
    );
    const runMilliseconds = performance.now() - startTime;
    if (html) await showReport(html, signal, (lines) => this.#editor.markLines(lines));
    this.#lastRunMilliseconds = runMilliseconds;
    setReportStale(!html);

    const patternDiagnostics = diagnostics.filter(({ file }) => file === commandArguments[0]);
    this.#editor.showDiagnostics(patternDiagnostics);
    getElement("terminal-output").textContent = stdout + stderr;
    const isDeadlock = status === DEADLOCK_STATUS;
    const hasFailed = status !== 0 && !isDeadlock;
    // The report explains a deadlock, and has the table that a sweep prints.
    const messages = html && isDeadlock ? "" : extractMessages(stderr);
    const printedText = html && /^Swept /m.test(stderr) ? "" : stdout.trim();
    showMessage(
      [messages, printedText].filter(Boolean).join("\n"),
      hasFailed ? "error" : messages ? "warning" : "note",
      patternDiagnostics.length > 0,
    );
    if (hasFailed) showStatus("failed", "Error");
    else if (isDeadlock)
      showStatus("done", /deadlock/.test(stderr) ? "Deadlock" : "Leftover messages");
    else showStatus("done", "Up to date");
  }
}
