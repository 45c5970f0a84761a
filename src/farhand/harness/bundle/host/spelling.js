// Results and errors name a remote path as ssh://ALIAS/PATH. The harness's own tools know it by its mirror.
import { withUrls } from "./paths.js";

const PATH_KEYS = ["path", "paths", "cwd", "root"];
const TOOLS = ["read", "read_image", "write", "edit", "glob", "grep", "bash", "working_directory"];

/** A file's content and a command's output are left as they are.
 * @param {any} value @param {boolean} [isPath] @returns {any} */
function respelled(value, isPath = false) {
  if (typeof value === "string") return isPath ? withUrls(value) : value;
  if (Array.isArray(value)) return value.map((each) => respelled(each, isPath));
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, respelled(each, PATH_KEYS.includes(key))]),
  );
}

/** The harness renders a new value again, for the model and for the page.
 * @param {string} tool @param {any} result */
export function withRemotePathsAsUrls(tool, result) {
  if (!TOOLS.includes(tool)) return result;
  if (!result.isError) return { ...result, value: respelled(result.value) };
  return {
    ...result,
    error: { ...result.error, message: withUrls(result.error.message) },
    content: result.content.map((/** @type {any} */ block) =>
      block.type === "text" ? { ...block, text: withUrls(block.text) } : block,
    ),
  };
}
