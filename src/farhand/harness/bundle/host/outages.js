// The page's panes read a file or a folder again whenever its stream of changes says so. The harness ends that
// stream for good at its first error, so a remote one is opened again here once the server is back.
import { call } from "./bridge.js";
import { isRemote } from "./paths.js";
import { wrap } from "./wrapping.js";

/** @param {any} ctx A context that has `workspaceFiles`. */
export function followThroughOutages(ctx) {
  /** @type {Set<{cwd: string, path: string, error: unknown}>} */
  const outages = new Set();

  wrap(
    ctx,
    Object.getPrototypeOf(ctx.workspaceFiles.feed),
    "follow",
    async function* (follow, cwd, path, signal) {
      while (true) {
        const outage = { cwd, path, error: /** @type {unknown} */ (undefined) };
        try {
          return yield* follow(cwd, path, signal);
        } catch (error) {
          if (signal.aborted || !isRemote(path, cwd)) throw error;
          outage.error = error;
        }
        outages.add(outage);
        try {
          yield { kind: "ready" }; // the pane reads again, and so shows what is wrong
          await call("fs.outage", { path, cwd }, { signal });
        } finally {
          outages.delete(outage);
        }
      }
    },
  );

  // A preview drops its error only after a stat has failed and the next has not, so none may miss an outage.
  wrap(ctx, Object.getPrototypeOf(ctx.workspaceFiles), "stat", async (stat, scope, path, signal) => {
    const outage = [...outages].find((each) => each.cwd === scope.workspaceRoot && each.path === path);
    if (outage) throw outage.error;
    return stat(scope, path, signal);
  });
}
