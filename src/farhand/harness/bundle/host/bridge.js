// Calls to the Python side, which is started on first use and again if it dies.
// farhand/harness/wire.py is the other end, and describes the messages.
import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { python, remedy, stateFolder } from "./launch.js";
import { needsSetUp, waitForSetUp } from "./setup.js";
import { mismatchWith } from "./version.js";

/**
 * @typedef {object} CallOptions
 * @property {AbortSignal} [signal] Cancels the call.
 * @property {AbortSignal} [stop] Asks the call to wind up; it still answers.
 * @property {Record<string, (data: any) => unknown>} [on] Handles the call's events and questions.
 * @typedef {CallOptions & {resolve: (value: any) => void, reject: (error: Error) => void}} Pending
 */

export class BridgeError extends Error {
  /** @param {{message: string, code: string, kind?: string, fix?: string, alias?: string}} details */
  constructor({ message, code, kind, fix, alias }) {
    super(message);
    this.name = "FarhandError";
    this.code = code;
    this.kind = kind;
    this.fix = fix;
    this.alias = alias;
  }
}

class PythonSide {
  /** @type {Map<number, Pending>} */
  #calls = new Map();
  #nextId = 1;
  #partialLine = "";
  #stderr = "";
  /** @type {object[] | undefined} What waits to be sent until Python has shown that its version is ours. */
  #held;
  #child = spawn(python, ["-P", "-X", "utf8", "-m", "farhand.harness.bridge"], {
    cwd: homedir(),
    env: { ...process.env, FARHAND_HOME: stateFolder },
    windowsHide: true,
  });
  ended = false;

  constructor() {
    const child = this.#child;
    child.stdout.setEncoding("utf8").on("data", (text) => this.#read(text));
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.#stderr = (this.#stderr + text).slice(-2000);
    });
    child.stdin.on("error", () => {}); // "close" reports it
    child.on("error", (error) => this.#end(error.message));
    child.on("close", (code, signal) => {
      this.#end(this.#stderr.trim().split("\n").at(-1) || `it ended with ${signal ?? `code ${code}`}`);
    });
    this.version = this.call("version", {}, {});
    this.version.then(
      (version) => this.#open(version),
      (error) => this.#open(`unknown (${error.message})`),
    );
    this.#held = [];
  }

  /** @param {unknown} version */
  #open(version) {
    const held = this.#held ?? [];
    const message = mismatchWith(version);
    if (message) {
      this.#fail({ message, code: "FARHAND_VERSION_MISMATCH" });
      this.#child.stdin.end();
    } else {
      this.#held = undefined;
      for (const each of held) this.#send(each);
    }
  }

  /** @param {string} method @param {object} params @param {CallOptions} options */
  call(method, params, options) {
    const id = this.#nextId++;
    const cancel = () => this.#send({ cancel: id });
    const stop = () => this.#send({ stop: id });
    const answer = new Promise((resolve, reject) => this.#calls.set(id, { ...options, resolve, reject }));
    this.#holdHarnessOpen();
    this.#send({ id, method, params });
    options.signal?.addEventListener("abort", cancel);
    options.stop?.addEventListener("abort", stop);
    return answer.finally(() => {
      options.signal?.removeEventListener("abort", cancel);
      options.stop?.removeEventListener("abort", stop);
      this.#calls.delete(id);
      this.#holdHarnessOpen();
    });
  }

  /** Only while a call is waiting. */
  #holdHarnessOpen() {
    const child = /** @type {any} */ (this.#child);
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) {
      handle[this.#calls.size ? "ref" : "unref"]();
    }
  }

  /** @param {object} message */
  #send(message) {
    if (this.#held) this.#held.push(message);
    else this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** @param {string} text */
  #read(text) {
    const lines = text.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    try {
      for (const line of lines) this.#receive(JSON.parse(line));
    } catch {
      this.#end("it printed something that is not a message");
      this.#child.kill();
    }
  }

  /** @param {any} message */
  #receive({ id, result, error, event, data, question }) {
    const call = this.#calls.get(id);
    if (error) call?.reject(new BridgeError(error));
    else if (!event) call?.resolve(result);
    else {
      const handled = (async () => call?.on?.[event]?.(data))().catch(() => null);
      if (question) handled.then((value) => this.#send({ answer: question, value }));
    }
  }

  /** @param {string} why */
  #end(why) {
    const message =
      `Farhand's Python side (${python}) is not running: ${why}. The outcome of this call is unknown. ` +
      `If this lasts, ${remedy}.`;
    this.#fail({ message, code: "FARHAND_DOWN" });
  }

  /** @param {{message: string, code: string}} details */
  #fail(details) {
    this.ended = true;
    for (const call of this.#calls.values()) call.reject(new BridgeError(details));
  }
}

/** @type {PythonSide | undefined} */
let side;

/** @param {string} method @param {object} [params] @param {CallOptions} [options] @returns {Promise<any>} */
export async function call(method, params = {}, options = {}) {
  const failure = (!side || side.ended) && needsSetUp() && (await waitForSetUp(options.signal));
  if (options.signal?.aborted) throw new BridgeError({ message: "cancelled", code: "FARHAND_CANCELLED" });
  if (failure) throw new BridgeError(failure);
  if (!side || side.ended) side = new PythonSide();
  return method === "version" ? side.version : side.call(method, params, options);
}

/** Tell the Python side something, if it is running. @param {string} method @param {object} [params] */
export function tell(method, params = {}) {
  if (side && !side.ended) call(method, params).catch(() => {});
}
