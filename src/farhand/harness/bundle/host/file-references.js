// `@file` completion reads the local disk directly, so in a remote workspace it is answered from here.
import { call } from "./bridge.js";
import { workingDirectory } from "./conversation.js";
import { isRemote } from "./paths.js";

/** The provider exists only in some profiles, so it is wrapped where it is, not replaced by a row.
 * @param {any} ctx A context that has `fileReferences`. */
export function completeRemoteFiles(ctx) {
  const provider = Object.getPrototypeOf(ctx.fileReferences);
  const listLocal = provider.list;
  ctx.effect(() => {
    /** @param {any} agent @param {string} query @param {AbortSignal} signal */
    provider.list = function (agent, query, signal) {
      const cwd = workingDirectory(ctx, agent.session);
      return isRemote(cwd)
        ? call("complete", { cwd, query }, { signal })
        : listLocal.call(this, agent, query, signal);
    };
    return () => {
      provider.list = listLocal;
    };
  });
}
