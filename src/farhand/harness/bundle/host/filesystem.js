// ctx.fs: remote paths go to Python, all others to the harness's own provider.
import { sep } from "node:path";
import { FsError } from "@deepseek-ai/dsh-fs";
import { SandboxedFileSystem } from "@deepseek-ai/dsh-fs-sandbox";
import { call } from "./bridge.js";
import { currentToolCall, toolCall } from "./conversation.js";
import { isRemote } from "./paths.js";

/** @typedef {{targetKey: string, displayPath: string}} Target */
/** @typedef {{cwd?: string, signal?: AbortSignal}} PathOptions */

const WINDOW_BYTES = 4 * 1024 * 1024;

/** @param {string} verb @param {string} method @param {object} params @param {AbortSignal} [signal]
 * @param {import("./bridge.js").CallOptions["on"]} [on] */
async function remotely(verb, method, params, signal, on) {
  try {
    return (await call(method, params, { signal, on })) ?? undefined;
  } catch (/** @type {any} */ error) {
    if (signal?.aborted) throw new FsError(`${verb} aborted`, "FS_ABORTED");
    throw new FsError(error.message, error.code?.startsWith("FS_") ? error.code : "FS_IO_ERROR");
  }
}

/** The targets that came from a guess, each with its stat, until that has been asked for.
 * @type {WeakMap<object, object | null | undefined>} */
const guessed = new WeakMap();

/** Python's guess at where a path leads, which the running tool's action will check. Each is used once.
 * @param {string} path */
function takeForeseen(path) {
  const found = toolCall.getStore()?.foreseen?.find((each) => each.path === path);
  if (!found) return undefined;
  found.path = undefined;
  guessed.set(found.target, found.info);
  return /** @type {Target} */ (found.target);
}

/** A write or an edit, with the tool call that makes it.
 * @param {"write" | "edit"} verb @param {Target} target @param {object} params @param {AbortSignal} [signal] */
async function changeRemotely(verb, target, params, signal) {
  const { conversation, tool, on } = currentToolCall() ?? {};
  const about = { mode: conversation?.mode, session: conversation?.id, turn: conversation?.turn, tool };
  const all = { ...params, ...about, target, is_guessed: toolCall.getStore()?.isGuessed };
  const { targetKey, ...outcome } = await remotely(verb, `fs.${verb}`, all, signal, on);
  target.targetKey = targetKey ?? target.targetKey; // the guess may have been wrong
  return outcome;
}

/** @param {Target} target @param {AbortSignal} [signal] */
async function* textInWindows(target, signal) {
  for (let offset = 0; offset !== null; ) {
    const window = await remotely("read", "fs.text", { target, offset, length: WINDOW_BYTES }, signal);
    yield window.text;
    offset = window.next;
  }
}

export default class FarhandFileSystem extends SandboxedFileSystem {
  /** @param {string} path @param {PathOptions} [options] @returns {Promise<Target>} */
  async resolve(path, options) {
    const cwd = options?.cwd ?? this.config.cwd;
    if (path.trim() && isRemote(path, cwd)) {
      return takeForeseen(path) ?? remotely("resolve", "fs.resolve", { path, cwd }, options?.signal);
    }
    const local = await super.resolve(path, options);
    return isRemote(local.targetKey) ? this.resolve(local.targetKey, options) : local; // a link into a mirror
  }

  /** The harness asks this before it opens a file in a local program. @param {string} path */
  processPathFromHostPath(path) {
    return isRemote(path) ? undefined : super.processPathFromHostPath(path);
  }

  /** @param {Target} target @param {AbortSignal} [signal] */
  async stat(target, signal) {
    if (!isRemote(target.targetKey)) return super.stat(target, signal);
    const info = guessed.get(target);
    guessed.delete(target);
    return info ?? remotely("stat", "fs.stat", { target }, signal);
  }

  /** @param {string} path @param {PathOptions} [options] @param {AbortSignal} [signal] */
  async lstat(path, options, signal) {
    const cwd = options?.cwd ?? this.config.cwd;
    if (!path.trim() || !isRemote(path, cwd)) return super.lstat(path, options, signal);
    return remotely("lstat", "fs.lstat", { path, cwd }, signal);
  }

  /** @param {Target} target @param {AbortSignal} [signal] */
  async readText(target, signal) {
    if (!isRemote(target.targetKey)) return super.readText(target, signal);
    return remotely("read", "fs.read", { target }, signal);
  }

  /** @param {Target} target @param {AbortSignal} [signal] */
  async streamText(target, signal) {
    return isRemote(target.targetKey) ? textInWindows(target, signal) : super.streamText(target, signal);
  }

  /** @param {Target} target @param {AbortSignal | undefined} signal @param {number} limit */
  async readBytes(target, signal, limit) {
    if (!isRemote(target.targetKey)) return super.readBytes(target, signal, limit);
    return Buffer.from(await remotely("read", "fs.bytes", { target, limit }, signal), "base64");
  }

  /** @param {Target} target @param {{offset: number, length: number}} range @param {AbortSignal} [signal] */
  async readByteRange(target, range, signal) {
    if (!isRemote(target.targetKey)) return super.readByteRange(target, range, signal);
    const { offset, length } = range;
    return Buffer.from(await remotely("read", "fs.window", { target, offset, length }, signal), "base64");
  }

  /** @param {Target} target @param {AbortSignal} [signal] */
  async listDir(target, signal) {
    if (!isRemote(target.targetKey)) return super.listDir(target, signal);
    /** @type {[string, [string, number, string] | null, string | null][]} */
    const rows = await remotely("list", "fs.list", { target }, signal);
    const order = new Intl.Collator();
    return rows
      .sort(([a], [b]) => order.compare(a, b))
      .map(([name, stat, key]) => ({
        name,
        type: stat?.[0] ?? "other",
        target: {
          targetKey: key ?? target.targetKey + sep + name,
          displayPath: target.displayPath + sep + name,
        },
        ...(stat && { version: stat[2] }),
        ...(stat?.[0] === "file" && { size: stat[1] }),
      }));
  }

  /** @param {Target} target @param {string} content @param {object} [expected]
   * @param {AbortSignal} [signal] @param {object} [policy] */
  async writeText(target, content, expected, signal, policy) {
    if (!isRemote(target.targetKey)) return super.writeText(target, content, expected, signal, policy);
    policy ??= this.ctx.sandboxPolicy.resolve();
    const params = { content, expected, policy, diff: this.config.diffBasisMaxBytes };
    return this.withLock(target.targetKey, () => changeRemotely("write", target, params, signal));
  }

  /** @param {Target} target @param {object} edit @param {object} [expected]
   * @param {AbortSignal} [signal] @param {object} [policy] */
  async editText(target, edit, expected, signal, policy) {
    if (!isRemote(target.targetKey)) return super.editText(target, edit, expected, signal, policy);
    policy ??= this.ctx.sandboxPolicy.resolve();
    const params = { edit, expected, policy };
    return this.withLock(target.targetKey, () => changeRemotely("edit", target, params, signal));
  }

  /** @param {Target} target @param {(error?: Error) => void} changed @param {AbortSignal} signal */
  async watch(target, changed, signal) {
    if (!isRemote(target.targetKey)) return super.watch(target, changed, signal);
    const closed = new AbortController();
    const { promise: ready, resolve, reject } = Promise.withResolvers();
    const on = { ready: resolve, changed: () => changed() };
    const ended = AbortSignal.any([signal, closed.signal]);
    const watching = call("fs.watch", { target }, { signal: ended, on });
    watching.catch(reject);
    await ready;
    watching.catch((error) => ended.aborted || changed(error));
    return async () => closed.abort();
  }
}
