// Loaded into the harness by verify.py. Once the boot is over, it reports what Farhand loaded and exits.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const ACTIVE = 2;
const SECOND_CHANCE_MS = 30_000;
/** Each row, and the service that it must be the provider of. */
const ROWS = {
  "farhand-filesystem": "fs",
  "farhand-subprocess": "subprocess",
  ...(process.platform === "win32" ? {} : { "farhand-shell": "shell" }),
  farhand: undefined,
};

export const inject = ["appReady", "loader"];

/** @param {any} ctx */
function checkRows(ctx) {
  for (const [id, service] of Object.entries(ROWS)) {
    const entry = [...ctx.loader.entries()].find(({ options }) => options.id === id);
    if (entry?.disabled) throw new Error(`Its row ${id} is turned off: see the profile's cordis.patch.yml.`);
    if (entry?.fiber?.state !== ACTIVE) throw new Error(`Its row ${id} did not load.`);
    if (service && !(ctx.get(service) instanceof entry.moduleNamespace.default)) {
      throw new Error(`Another plugin provides the harness's ${service} service.`);
    }
  }
}

/** @param {any} ctx @param {string} plugin @returns {Promise<string[]>} */
async function checkTools(ctx, plugin) {
  const { call } = await import(`${plugin}/host/bridge.js`);
  const { stateFolder } = await import(`${plugin}/host/launch.js`);
  /** @type {{tools: {name: string, description: string}[]}} */
  const { tools } = await call("tools.list");
  const registry = ctx.get("tools");
  const absent = () => tools.find(({ name }) => !registry.get(name));
  const taken = tools.find((ours) => (registry.get(ours.name) ?? ours).description !== ours.description);
  if (taken) throw new Error(`Another plugin already has a tool called ${taken.name}.`);
  // On a busy machine the boot stops waiting for Python. A change of the settings makes the plugin ask again.
  for (const deadline = Date.now() + SECOND_CHANCE_MS; absent() && Date.now() < deadline; await sleep(500)) {
    mkdirSync(stateFolder, { recursive: true });
    writeFileSync(join(stateFolder, "config.toml"), "");
  }
  if (absent()) throw new Error(`The harness did not accept its tool ${absent()?.name}.`);
  return tools.map(({ name }) => name);
}

/** @param {any} ctx @param {{plugin: string, report: string, patienceMs: number}} config */
export function apply(ctx, { plugin, report, patienceMs }) {
  setTimeout(() => process.exit(1), patienceMs); // should the installer be killed meanwhile
  ctx.appReady.onReady(async () => {
    try {
      checkRows(ctx);
      writeFileSync(report, JSON.stringify({ tools: await checkTools(ctx, plugin) }));
    } catch (/** @type {any} */ error) {
      writeFileSync(report, JSON.stringify({ problem: error.message }));
    }
    process.exit(0);
  });
}
