// The plugin's own row: everything but the three providers.
import { admitToolCalls } from "./admission.js";
import { call } from "./bridge.js";
import { repairBrowserOpening } from "./browser.js";
import { workingDirectory } from "./conversation.js";
import { completeRemoteFiles } from "./file-references.js";
import { previewOnTheServer } from "./large-files.js";
import { followThroughOutages } from "./outages.js";
import { isRemote } from "./paths.js";
import { serveThePage } from "./routes.js";
import { beginSetUp } from "./setup.js";
import { watchRemoteSkills } from "./skills.js";
import { publishTools } from "./tools.js";

export const name = "farhand";
export const inject = ["tools"];

/** @param {any} ctx */
export async function apply(ctx) {
  beginSetUp();
  admitToolCalls(ctx);
  ctx.inject(["fileReferences"], completeRemoteFiles);
  ctx.inject(["workspaceFiles"], previewOnTheServer);
  ctx.inject(["workspaceFiles"], followThroughOutages);
  ctx.inject(["skills"], watchRemoteSkills);
  ctx.inject(["connection"], serveThePage);
  ctx.inject(["loader", "webApp"], repairBrowserOpening);
  const published = await publishTools(ctx);

  ctx.on(
    "system-prompt/assemble",
    async (/** @type {any} */ _, /** @type {any} */ { agent }, /** @type {any} */ next) => {
      const assembly = await next();
      const cwd = agent && workingDirectory(ctx, agent.session);
      if (cwd && isRemote(cwd)) {
        assembly.contexts.push({
          name: "farhand:workspace",
          text: await call("describe", { cwd }),
          interpolate: false,
        });
      }
      if (published.instructions) {
        assembly.sections.push({ name: "farhand:tools", text: published.instructions, interpolate: false });
      }
      return assembly;
    },
  );
}
