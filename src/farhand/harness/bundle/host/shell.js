// ctx.shell: a command whose folder is remote runs there, unconfined, and its result claims no sandbox.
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
    return isRemote(spec.workdir)
      ? this.executeArgv(spec, ["bash", "-c", spec.command])
      : super.execute(spec);
  }

  /** @param {any} spec @param {any[]} rest */
  spawnSpec(spec, ...rest) {
    const local = super.spawnSpec(spec, ...rest);
    if (!isRemote(spec.workdir)) return local;
    const { command, workdir, stdin, caller, sandboxPolicy } = spec;
    const timeout_ms = spec.onExpiry === "kill" ? spec.timeoutMs : null;
    // Of the environment, only what keeps programs from paging and colouring crosses over.
    const params = { command, workdir, stdin, env: ENV_OVERRIDES, grace_ms: local.graceMs, timeout_ms };
    const { conversation, ticket, on } = (caller && currentToolCall(caller)) ?? {};
    const whose = { conversation, ticket, mode: sandboxPolicy?.mode };
    return { ...local, remote: { method: "bash", params: { ...params, ...whose }, on } };
  }
}
