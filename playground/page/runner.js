/** @file Calls the handlers of worker.js, one at a time, and cancels by terminating the worker. */
import { getElement } from "../../backends/visualization/page/dom.js";

/** @typedef {import("./worker.js").Handlers} Handlers */

/** @returns {Promise<WebAssembly.Module>} */
async function compileModule() {
  const stream = new Blob([Uint8Array.fromBase64(getElement("module").textContent)])
    .stream()
    .pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

const compiledModule = compileModule();
const workerUrl = URL.createObjectURL(
  new Blob([JSON.parse(getElement("worker").textContent)], { type: "text/javascript" }),
);

export class Runner {
  /** @type {Worker | undefined} An idle worker, kept for the next call. */
  #idleWorker;

  /**
   * @template {keyof Handlers} Name
   * @param {AbortSignal} signal Terminates the call, which then rejects with `signal.reason`.
   * @param {Name} handlerName
   * @param {Parameters<Handlers[Name]>} handlerArguments
   * @returns {Promise<Awaited<ReturnType<Handlers[Name]>>>}
   */
  async callHandler(signal, handlerName, ...handlerArguments) {
    const module = await compiledModule;
    signal.throwIfAborted();
    const worker = this.#idleWorker ?? new Worker(workerUrl);
    this.#idleWorker = undefined;
    const { promise, resolve, reject } = Promise.withResolvers();
    const rejectAsAborted = () => reject(signal.reason);
    signal.addEventListener("abort", rejectAsAborted);
    worker.onmessage = ({ data }) =>
      "error" in data ? reject(new Error(data.error)) : resolve(data.result);
    worker.onerror = ({ message }) => reject(new Error(message ?? "the worker did not start"));
    worker.postMessage({ module, handlerName, handlerArguments });
    try {
      const result = await promise;
      this.#idleWorker = worker;
      return result;
    } catch (error) {
      worker.terminate();
      throw error;
    } finally {
      signal.removeEventListener("abort", rejectAsAborted);
    }
  }
}
