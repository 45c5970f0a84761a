// `@file` completion reads the local disk directly, so in a remote workspace it is answered from here.
import { call } from "./bridge.js";
import { workingDirectory } from "./conversation.js";
import { isRemote } from "./paths.js";
import { wrap } from "./wrapping.js";

/** @param {any} ctx A context that has `fileReferences`. */
export function completeRemoteFiles(ctx) {
  wrap(ctx, Object.getPrototypeOf(ctx.fileReferences), "list", (listLocal, agent, query, signal) => {
    const cwd = workingDirectory(ctx, agent.session);
    return isRemote(cwd) ? call("complete", { cwd, query }, { signal }) : listLocal(agent, query, signal);
  });
}
