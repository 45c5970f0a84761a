// Whether a path is Python's to serve. This is asked here so that local work never waits for
// Python, and so that a remote path stays remote when Python is gone. Python says where it leads.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, normalize, sep } from "node:path";
import { stateFolder } from "./launch.js";

/** @param {string} path @returns {string} Its real path, though its end may not exist yet. */
function real(path) {
  return existsSync(path) || dirname(path) === path
    ? realpathSync(path)
    : join(real(dirname(path)), basename(path));
}

/** @param {string} path */
const comparable = (path) => (sep === "\\" ? path.toLowerCase().replaceAll("/", sep) : path);

const mirrors = comparable(join(real(stateFolder), "mirrors") + sep);

/** @param {string} path */
const inMirror = (path) =>
  comparable(path).startsWith(mirrors) && !["", ".", ".."].includes(path.slice(mirrors.length).split(sep)[0]);

/** @param {string} path @param {string} [cwd] */
export function isRemote(path, cwd = process.cwd()) {
  if (/^ssh:\/\//i.test(path)) return true;
  const written = isAbsolute(path) ? path : cwd + sep + path;
  return inMirror(written) || inMirror(normalize(written));
}

/** The harness takes `ssh://a/x` for a relative workdir, and puts the current folder in front of it.
 * @param {string} workdir */
export function withoutFolderBeforeUrl(workdir) {
  return workdir.replace(/^.*?[\\/](?=ssh:\/\/)/is, "");
}
