// Farhand's shell obeys the limits of the harness's own `bash-sandbox` row, which is where a person's
// patch file and the Settings page put them. That row keeps running, out of sight, to hold them.
export const name = "farhand-shell-settings";
export const inject = ["loader", "shell"];

/** @param {any} ctx */
export function apply(ctx) {
  const original = () => [...ctx.loader.entries()].find(({ options }) => options.id === "bash-sandbox");
  const defaults = ctx.shell.config;
  Object.defineProperty(ctx.shell, "config", {
    configurable: true,
    get: () => original()?.fiber?.config ?? defaults,
  });
}
