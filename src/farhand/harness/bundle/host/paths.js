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

const mirrorsAsWritten = join(real(stateFolder), "mirrors") + sep;
const mirrors = comparable(mirrorsAsWritten);

/** @param {string} path */
const inMirror = (path) =>
  comparable(path).startsWith(mirrors) && !["", ".", ".."].includes(path.slice(mirrors.length).split(sep)[0]);

/** @param {string} path @param {string} [cwd] */
export function isRemote(path, cwd = process.cwd()) {
  if (/^ssh:\/\//i.test(path)) return true;
  const written = isAbsolute(path) ? path : cwd + sep + path;
  return inMirror(written) || inMirror(normalize(written));
}

/** A path, or a message with quoted paths, with those in a mirror spelled ssh://ALIAS/PATH.
 * @param {string} text */
export function withUrls(text) {
  const [before, ...parts] = text.split(mirrorsAsWritten);
  /** On Windows a mirror has backslashes, and escapes what no name there may hold. @param {string} path */
  const asOnTheServer = (path) =>
    path.replaceAll("\\", "/").replace(/%([0-9A-F]{2})/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const urls = parts.map((part) => `ssh://${sep === "\\" ? part.replace(/^[^"]*/, asOnTheServer) : part}`);
  return [before, ...urls].join("");
}

/** The harness takes `ssh://a/x` for a relative workdir, and puts the current folder in front of it.
 * @param {string} workdir */
export function withoutFolderBeforeUrl(workdir) {
  return workdir.replace(/^.*?[\\/](?=ssh:\/\/)/is, "");
}
