// ctx.subprocess: the shell's and ripgrep's remote work goes to Python. Anything else started in a
// mirror, such as a workflow's Node, is a local program and stays local.
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { LocalSubprocessRuntime } from "@deepseek-ai/dsh-subprocess-local";
import { call } from "./bridge.js";
import { currentToolCall } from "./conversation.js";
import { isRemote } from "./paths.js";
import { spawnRemotely } from "./remote-process.js";

const RIPGREP_FAILED = 2;

/** The arguments of the harness's search tools, or undefined for any other program.
 * @param {string[]} argv */
function searchOf([program, ...rest]) {
  if (!/(^|[\\/-])rg(\.exe)?$/.test(program) || rest[0] !== "--no-config") return undefined;
  return rest.at(-2) === "--" ? { arguments: rest.slice(0, -2), path: rest.at(-1) } : { arguments: rest };
}

export default class FarhandSubprocessRuntime extends LocalSubprocessRuntime {
  /** @param {any} spec */
  spawn(spec) {
    if (spec.remote) return spawnRemotely(this, spec, spec.remote);
    const search = searchOf(spec.argv);
    if (search && isRemote(search.path ?? ".", spec.cwd)) {
      // The search tools hide the message of a failure to run, but show ripgrep's stderr.
      const { conversation, ticket, on } = currentToolCall() ?? {};
      const params = { ...search, cwd: spec.cwd, conversation, ticket };
      return spawnRemotely(this, spec, { method: "search", params, on, failureCode: RIPGREP_FAILED });
    }
    if (spec.cwd && isRemote(spec.cwd)) mkdirSync(spec.cwd, { recursive: true });
    return super.spawn(spec);
  }

  /** @param {any} spec */
  async spawnTerminal(spec) {
    if (!isRemote(spec.cwd)) return super.spawnTerminal(spec);
    const { conversation, on } = currentToolCall() ?? {};
    const { argv, env } = await call(
      "terminal",
      { cwd: spec.cwd, conversation },
      { signal: spec.signal, on },
    );
    return super.spawnTerminal({ ...spec, argv, env, cwd: homedir() });
  }
}
