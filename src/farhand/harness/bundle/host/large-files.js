// The `read` tool and the page's preview fetch a file from its start. For a large or a compressed one on a
// server, the lines that they want are found there.
import { call } from "./bridge.js";
import { workingDirectory } from "./conversation.js";
import { isRemote, withUrls } from "./paths.js";
import { wrap } from "./wrapping.js";

const MOST_LINES = 2000;

/** In place of the tool. Gives its value, and the text to show: the harness's own cannot tell of a file
 * whose lines were not counted.
 * @param {any} ctx @param {any} exec @returns {Promise<{value: object, text: string} | undefined>} */
export async function readLines(ctx, exec) {
  const { file_path, offset = 1, limit = MOST_LINES } = exec.arguments;
  const isValid = Number.isInteger(offset) && offset && Number.isInteger(limit) && limit > 0;
  if (!isValid || limit > MOST_LINES) return undefined; // the tool itself says what is wrong
  const { signal } = exec;
  const fs = ctx.get("fs");
  const target = await fs.resolve(file_path, { cwd: workingDirectory(ctx, exec.agent?.session), signal });
  const { version, first, lines, total, text } = await call(
    "fs.lines",
    { target, offset, limit },
    { signal },
  );
  if (version) ctx.emit("fs/observed", target, { kind: "present", version }, exec);
  const path = withUrls(fs.processPath(target));
  exec.arguments = { ...exec.arguments, offset: Math.max(first, 1) }; // it renders no negative offset
  return {
    value: {
      path,
      offset: first,
      lines: lines.map((/** @type {string} */ text, /** @type {number} */ index) => ({
        number: first + index,
        text,
      })),
      totalLines: total ?? first + lines.length - 1,
    },
    text: `<path>${path}</path>\n<type>file</type>\n<content>\n${text}\n</content>`,
  };
}

/** @param {any} ctx A context that has `workspaceFiles`. */
export function previewOnTheServer(ctx) {
  const service = Object.getPrototypeOf(ctx.workspaceFiles);
  wrap(ctx, service, "cutPage", async function (cutLocally, target, offset, limit, signal, path) {
    const locally = () => cutLocally(target, offset, limit, signal, path);
    if (!isRemote(target.targetKey)) return locally();
    const params = { target, offset, limit, most_bytes: this.config.maxBytes };
    // The harness has its own words, and its own buttons, for what is not text.
    return call("fs.page", params, { signal }).catch((error) =>
      error.code === "FS_NOT_TEXT" ? locally() : Promise.reject(error),
    );
  });
}
