// ctx.shell: a command whose folder is remote runs there, and its result claims only the server's sandbox.
import { ENV_OVERRIDES } from "@deepseek-ai/dsh-bash-local";
import { SandboxBashExecutor } from "@deepseek-ai/dsh-bash-sandbox";
import { currentToolCall, toolCall } from "./conversation.js";
import { isRemote, withoutFolderBeforeUrl } from "./paths.js";

export default class FarhandBashExecutor extends SandboxBashExecutor {
  /** @param {any} request */
  resolve(request) {
    const spec = super.resolve(request);
    return { ...spec, workdir: withoutFolderBeforeUrl(spec.workdir), caller: toolCall.getStore() };
  }

  /** @param {any} spec */
  async execute(spec) {
    if (!isRemote(spec.workdir)) return super.execute(spec);
    // As for a local command, the process and its result both say how it was confined.
    /** @type {{sandbox?: object, stdout?: object, stderr?: object}} */
    let ended = {};
    const onEnd = (/** @type {typeof ended} */ answer) => {
      ended = answer;
      if (answer.sandbox) running.sandbox = answer.sandbox;
    };
    const running = await this.executeArgv({ ...spec, onEnd }, ["bash", "-c", spec.command]);
    // The harness keeps only the end of long output. Python has kept its start too.
    return SandboxBashExecutor.decorateResult(running, (/** @type {any} */ result) => ({
      ...result,
      stdout: { ...result.stdout, ...ended.stdout },
      stderr: { ...result.stderr, ...ended.stderr },
      ...(ended.sandbox && { sandbox: ended.sandbox }),
    }));
  }

  /** @param {any} spec @param {any[]} rest */
  spawnSpec(spec, ...rest) {
    const local = super.spawnSpec(spec, ...rest);
    if (!isRemote(spec.workdir)) return local;
    const { command, workdir, stdin, caller, sandboxPolicy, onEnd } = spec;
    const timeout_ms = spec.onExpiry === "kill" ? spec.timeoutMs : null;
    // Of the environment, only what keeps programs from paging and colouring crosses over.
    const params = { command, workdir, stdin, env: ENV_OVERRIDES, grace_ms: local.graceMs, timeout_ms };
    const { conversation, ticket, on } = (caller && currentToolCall(caller)) ?? {};
    const whose = { conversation, ticket, mode: sandboxPolicy?.mode, max_bytes: local.stdio.stdout.maxBytes };
    return { ...local, remote: { method: "bash", params: { ...params, ...whose }, on, onEnd } };
  }
}
