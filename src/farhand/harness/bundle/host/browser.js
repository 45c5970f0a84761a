// The harness opens its page by running a script with its own executable, which only a real Node can do.
// In the single-file runtime, Python opens it. Whether to open it at all stays the harness's decision.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { isSea } from "node:sea";
import { scrubbedParentEnv } from "@deepseek-ai/dsh-subprocess";
import { findPython } from "./interpreters.js";
import { python } from "./launch.js";
import { needsSetUp } from "./setup.js";

const OPEN = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))";

/** @param {string} url */
async function open(url) {
  // The browser has no terminal to draw on, and outlives the harness and its temporary folder.
  const env = { ...scrubbedParentEnv(), TERM: undefined, TMPDIR: undefined };
  const [program, ...words] = needsSetUp() ? (await findPython()).command : [python];
  const options = { cwd: homedir(), env, detached: true };
  const opener = spawn(program, [...words, "-I", "-c", OPEN, url], { ...options, stdio: "ignore" });
  opener.unref();
  const [code] = await once(opener, "exit");
  if (code) throw new Error("none was found");
}

/** @param {any} ctx */
export function repairBrowserOpening(ctx) {
  const row = [...ctx.loader.entries()].find(({ options }) => options.id === "web-runtime");
  const internals = row?.moduleNamespace?.internals;
  if (isSea() && internals) internals.openBrowser = open;
}
