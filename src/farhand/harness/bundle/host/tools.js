// Python's catalogue of tools, registered with the harness and kept in step with the settings.
import { readFileSync, unwatchFile, watchFile } from "node:fs";
import { join } from "node:path";
import { call } from "./bridge.js";
import { conversationHandlers, describeConversation } from "./conversation.js";
import { stateFolder } from "./launch.js";
import { presentationMeta } from "./rows.js";
import { needsSetUp, onSetUp } from "./setup.js";

const BOOT_PATIENCE_MS = 10_000;

const OUTPUT = {
  schema: {
    type: "object",
    additionalProperties: false,
    required: ["text", "data"],
    properties: {
      text: { type: "string" },
      data: { type: "object", additionalProperties: true },
      image: { type: "object", additionalProperties: true },
    },
  },
  /** @param {unknown} _ @param {{text: string, image?: object}} value */
  render: (_, { text, image }) => [
    { type: "text", text },
    ...(image ? [{ type: "image", attachment: image }] : []),
  ],
  presentationMeta,
};

/** @param {any} ctx @param {any} exec @param {string} name What would give the model an image. */
async function requireSight(ctx, { agent, signal }, name) {
  const { provider, model } = agent.session.requestHeader()?.config ?? agent.options;
  const { inputModalities } = await ctx.get("llm").resolveModelInfo(provider, model, signal);
  if (!inputModalities?.includes("image")) {
    throw new Error(`The model ${model} takes no images, so it cannot use ${name}. Switch to one that does.`);
  }
  if (!ctx.get("attachments"))
    throw new Error(`This profile has no attachment service, which ${name} needs.`);
}

/** @param {any} ctx @param {any} tool */
function definition(ctx, { name, description, parameters, returnsImage, imageArgument }) {
  /** @param {any} args @param {any} exec */
  async function execute(args, exec) {
    if (returnsImage) await requireSight(ctx, exec, name);
    else if (imageArgument && args?.[imageArgument])
      await requireSight(ctx, exec, `the argument ${imageArgument}`);
    const params = { conversation: describeConversation(ctx, exec), tool: name, arguments: args };
    const options = { signal: exec.signal, on: conversationHandlers(ctx, exec) };
    const { jpeg, ...result } = await call("tools.call", params, options);
    if (!jpeg) return result;
    const picture = { data: Buffer.from(jpeg, "base64"), mediaType: "image/jpeg", name: `${name}.jpg` };
    return { ...result, image: { ...(await ctx.get("attachments").saveImage(picture)) } };
  }
  return { name, description, parameters, output: OUTPUT, execute };
}

/** What Python lists under the default settings. `farhand/harness/publishing.py` writes the file. */
const defaultListing = () => JSON.parse(readFileSync(new URL("tools.json", import.meta.url), "utf8"));

/** Resolves once the tools are registered, or Python has failed to list them.
 * @param {any} ctx @returns {Promise<{instructions: string}>} */
export async function publishTools(ctx) {
  const published = { instructions: "" };
  /** @type {Map<string, () => void>} */
  const registered = new Map();

  /** @param {{tools: {name: string}[], instructions: string}} listing */
  function offer({ tools, instructions }) {
    published.instructions = instructions;
    for (const [name, unregister] of registered) {
      if (tools.some((tool) => tool.name === name)) continue;
      unregister();
      registered.delete(name);
    }
    for (const tool of tools) {
      if (!registered.has(tool.name)) registered.set(tool.name, ctx.tools.register(definition(ctx, tool)));
    }
  }

  async function refresh() {
    try {
      const signal = AbortSignal.timeout(BOOT_PATIENCE_MS);
      offer(needsSetUp() ? defaultListing() : await call("tools.list", {}, { signal }));
    } catch (error) {
      ctx.logger.warn(`farhand: its tools are unavailable: ${error}`);
    }
  }

  const config = join(stateFolder, "config.toml");
  ctx.effect(() => {
    watchFile(config, { interval: 1000, persistent: false }, refresh);
    return () => unwatchFile(config, refresh);
  });
  ctx.effect(() => onSetUp(refresh));
  // A Python side that hangs must not hold up the boot.
  await Promise.race([refresh(), new Promise((resolve) => setTimeout(resolve, BOOT_PATIENCE_MS).unref())]);
  return published;
}
