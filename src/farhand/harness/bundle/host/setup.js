// Setting up the plugin's own Python side, after `dsh plugin add`. farhand/harness/install/environment.py
// does the work, in a process that outlives the harness: a short run neither waits for it nor wastes it.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { findPython } from "./interpreters.js";
import { own } from "./launch.js";

/** @typedef {{message: string, code: string, kind?: string}} Failure */
/** @typedef {{step?: keyof typeof STEPS, detail?: string, failure?: Failure}} State Empty once it is set up. */

const STEPS = {
  looking: "setting up its Python side, once. Local work does not wait for it.",
  waiting: "waiting for a set-up that is already under way",
  creating: "creating a Python environment (1 of 3)",
  installing: "downloading and installing packages (2 of 3)",
  checking: "checking the result (3 of 3)",
};

/** @type {State} */
let state = {};
/** @type {Promise<void> | undefined} */
let attempt;
/** @type {Set<() => void>} */
const listeners = new Set();

/** @param {string} line */
const say = (line) => process.stderr.write(`farhand: ${line}\n`);

/** For where there is no heading and no button. @param {Failure} failure */
const inFull = (failure) => ({
  ...failure,
  message:
    `Farhand could not set up its Python side. Local work is not affected.\n${failure.message}\n` +
    "Once that is mended, click Try again in the page, or start the harness again.",
});

/** The name of the file that marks a finished environment. One that has moved, or whose list of packages has
 * changed, is made again. @param {string} source */
function stampOf(source) {
  const project = join(source, "pyproject.toml");
  const hash = createHash("sha256").update(source);
  if (existsSync(project)) hash.update(readFileSync(project));
  return `ready-${hash.digest("hex").slice(0, 16)}`;
}

export function needsSetUp() {
  if (!own) return false;
  return Boolean(state.step) || !existsSync(own.python) || !existsSync(join(own.folder, stampOf(own.source)));
}

/** @param {{step: keyof typeof STEPS, detail?: string}} progress */
function advance(progress) {
  if (progress.step !== state.step) say(STEPS[progress.step]);
  state = progress;
}

/** @param {NonNullable<typeof own>} environment */
async function build({ source, folder }) {
  const { command, uv } = await findPython();
  const script = join(source, "src/farhand/harness/install/environment.py");
  const [program, ...words] = [
    ...command,
    "-I",
    script,
    source,
    folder,
    stampOf(source),
    ...(uv ? [uv] : []),
  ];
  const child = spawn(program, words, {
    cwd: source, // never the workspace, whose uv.toml could choose where packages come from
    detached: process.platform !== "win32", // where that would open a console
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  for (const handle of /** @type {any[]} */ ([child, child.stdout, child.stderr])) handle.unref();
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    complaint += text;
  });
  createInterface(child.stdout).on("line", (line) => line.startsWith('{"step"') && advance(JSON.parse(line)));
  const [code, signal] = await once(child, "close");
  if (code !== 0) throw new Error(complaint.trim() || `It was ended by ${signal ?? `code ${code}`}.`);
}

/** Begin, if it is needed and not under way. After a failure, this tries again. */
export function beginSetUp() {
  if (!own || state.step || !needsSetUp()) return;
  const { farhand } = own;
  advance({ step: "looking" });
  attempt = build(own).then(
    () => {
      state = {};
      say(`ready. Its command line is ${farhand}`);
      for (const listener of listeners) listener();
    },
    ({ message, kind }) => {
      const failure = { message, kind, code: "FARHAND_SETUP_FAILED" };
      state = { failure };
      say(inFull(failure).message);
    },
  );
}

/** A failure stands until a person tries again, since every step of a conversation makes dozens of calls.
 * @returns {State} */
export function setUpState() {
  if (!needsSetUp()) return {};
  if (!state.failure) beginSetUp();
  return state;
}

/** @param {AbortSignal} [signal] Ends the waiting only. @returns {Promise<Failure | undefined>} */
export async function waitForSetUp(signal) {
  if (setUpState().step && !signal?.aborted) {
    const holdHarnessOpen = setInterval(() => {}, 60_000);
    await Promise.race(signal ? [attempt, once(signal, "abort")] : [attempt]);
    clearInterval(holdHarnessOpen);
  }
  return state.failure && inFull(state.failure);
}

/** @param {() => void} listener Called when a set-up has succeeded. @returns {() => void} Forgets it. */
export function onSetUp(listener) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
