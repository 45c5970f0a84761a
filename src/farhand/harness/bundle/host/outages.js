// The page's panes read a file or a folder again whenever its stream of changes says so. The harness ends that
// stream for good at its first error, so a remote one is opened again here once the server is back.
import { call } from "./bridge.js";
import { isRemote } from "./paths.js";
import { wrap } from "./wrapping.js";

/** @param {(...values: unknown[]) => AsyncGenerator<object>} follow
 * @param {string} cwd @param {string} path @param {AbortSignal} signal */
async function* followAgain(follow, cwd, path, signal) {
  while (true) {
    try {
      return yield* follow(cwd, path, signal);
    } catch (error) {
      if (signal.aborted || !isRemote(path, cwd)) throw error;
    }
    yield { kind: "ready" }; // the pane reads again, and so shows what is wrong
    await call("fs.outage", { path, cwd }, { signal });
  }
}

/** @param {any} ctx A context that has `workspaceFiles`. */
export function followThroughOutages(ctx) {
  wrap(ctx, Object.getPrototypeOf(ctx.workspaceFiles.feed), "follow", followAgain);
}
