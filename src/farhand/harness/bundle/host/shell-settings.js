// Farhand's shell obeys the limits of the harness's own shell's row, which is where a person's
// patch file and the Settings page put them. `bash-sandbox` keeps running, out of sight, to hold them.
export const name = "farhand-shell-settings";
export const inject = ["loader", "shell"];

/** @param {any} ctx @param {{row: string}} config */
export function apply(ctx, { row }) {
  const original = () => [...ctx.loader.entries()].find(({ options }) => options.id === row);
  const defaults = ctx.shell.config;
  Object.defineProperty(ctx.shell, "config", {
    configurable: true,
    get: () => original()?.fiber?.config ?? defaults,
  });
}
