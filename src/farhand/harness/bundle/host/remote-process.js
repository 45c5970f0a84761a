// A process on a server, behind the handle that the harness expects of a local one.
import { OutputCollector, prepareManagedProcessBinding } from "@deepseek-ai/dsh-subprocess-local/output";
import { call } from "./bridge.js";

/**
 * @param {any} runtime The subprocess provider, which ends its live processes when it is disposed.
 * @param {any} spec
 * @param {object} remote
 * @param {string} remote.method
 * @param {object} remote.params
 * @param {Record<string, (data: any) => unknown>} [remote.on]
 * @param {(result: any) => unknown} [remote.onEnd] Is given Python's answer before anyone else.
 * @param {number} [remote.failureCode] Report a failure as this exit code, with the message on stderr.
 */
export function spawnRemotely(runtime, spec, { method, params, on, onEnd, failureCode }) {
  const binding = prepareManagedProcessBinding({ onSpillFailure: runtime.reportSpillFailure });
  const [stdout, stderr] = ["stdout", "stderr"].map((name) => {
    const { maxBytes, spill } = spec.stdio[name];
    const overflow = spill && { ...spill, dir: binding.spillDir, onFailure: binding.onSpillFailure };
    return new OutputCollector(maxBytes, name, overflow);
  });
  /** @param {any} collector */
  const into = (collector) => (/** @type {string} */ data) => collector.push(Buffer.from(data, "base64"));

  spec.signal?.throwIfAborted();
  const terminated = new AbortController();
  const stop = AbortSignal.any([terminated.signal, ...(spec.signal ? [spec.signal] : [])]);
  const done = call(method, params, { stop, on: { ...on, stdout: into(stdout), stderr: into(stderr) } })
    .then((result) => {
      onEnd?.(result);
      return result;
    })
    .catch((error) => {
      if (failureCode === undefined) throw error;
      stderr.push(Buffer.from(error.message));
      return { exitCode: failureCode, signal: null };
    })
    .finally(() => {
      stdout.seal();
      stderr.seal();
      runtime.live.delete(handle);
    });
  const handle = {
    collected: { stdout, stderr },
    done,
    terminate: () => terminated.abort(),
    terminateForHostExit: () => terminated.abort(),
    waitForExit: () =>
      done.then(
        () => true,
        () => false,
      ),
  };
  runtime.live.add(handle);
  return handle;
}
