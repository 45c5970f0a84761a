// The harness reads skills through ctx.fs, but watches them on the local disk. So before its list for a remote
// folder is used, Python is asked whether they have changed. That look travels with the rest of the step's.
import { join, relative } from "node:path";
import { FileSystemSkillProvider } from "@deepseek-ai/dsh-skill-filesystem";
import { call } from "./bridge.js";
import { isRemote } from "./paths.js";
import { wrap } from "./wrapping.js";

/** @typedef {{path: string, projectRoot?: string}} Root A folder of skills. */

/** With no `.git` on the server, the harness's search for one leaves the mirror, and may find a local one.
 * @param {Root} root @param {string} cwd @returns {Root} */
function onTheServer(root, cwd) {
  if (!root.projectRoot || isRemote(root.projectRoot)) return root;
  return { ...root, path: join(cwd, relative(root.projectRoot, root.path)), projectRoot: cwd };
}

/** @param {any} ctx A context that has `skills`. */
export function watchRemoteSkills(ctx) {
  /** By working directory: the versions of its skills' files, from just before the harness read them.
   * @type {Map<string, object>} */
  const seen = new Map();

  wrap(
    ctx,
    FileSystemSkillProvider.prototype,
    "roots",
    async (find, /** @type {string | undefined} */ cwd) => {
      /** @type {Root[]} */
      const found = await find(cwd);
      if (!cwd || !isRemote(cwd)) return found;
      const roots = found.map((root) => onTheServer(root, cwd));
      const folders = roots.filter((root) => root.projectRoot).map((root) => root.path);
      if (folders.length) seen.set(cwd, await call("fs.skills", { folders }));
      return roots;
    },
  );

  wrap(ctx, Object.getPrototypeOf(ctx.skills), "collect", async (collect, /** @type {any} */ options) => {
    const versions = seen.get(options.cwd);
    // While the server cannot be reached, the last list stands.
    if (versions && (await call("fs.changed", { versions }).catch(() => false))) {
      seen.delete(options.cwd);
      ctx.skills.invalidateCache();
    }
    return collect(options);
  });
}
