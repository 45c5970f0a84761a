// The shell behind `bash` on Windows, where the harness has only `pwsh`. It runs nothing locally.
import { workingDirectory } from "./conversation.js";
import { isRemote } from "./paths.js";
import FarhandBashExecutor from "./shell.js";

export default class RemoteBashExecutor extends FarhandBashExecutor {
  /** @param {any} ctx @param {unknown} config */
  constructor(ctx, config) {
    super(ctx, config);
    ctx.on(
      "system-prompt/assemble",
      async (/** @type {any} */ _, /** @type {any} */ { agent }, /** @type {any} */ next) => {
        const assembly = await next();
        const folders = agent ? [agent.session.header.cwd, workingDirectory(ctx, agent.session)] : [];
        return folders.some((folder) => folder && isRemote(folder)) ? assembly : withoutBash(assembly);
      },
    );
  }

  /** @param {any} request */
  resolve(request) {
    const spec = super.resolve(request);
    if (isRemote(spec.workdir)) return spec;
    throw new Error(`bash runs only on servers here, and ${spec.workdir} is on the local machine. Use pwsh.`);
  }
}

/** @param {{tools: {name: string}[], sections: {name: string}[]}} assembly */
const withoutBash = (assembly) => ({
  ...assembly,
  tools: assembly.tools.filter(({ name }) => name !== "bash"),
  sections: assembly.sections.filter(({ name }) => name !== "tool:bash"),
});
