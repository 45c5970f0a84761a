// The settings that decide what the page offers at all: remote folders, and the agent's own desktop.
import { ask } from "./python.js";

/** @typedef {Record<string, unknown>} Values */

/** @type {(values: Values) => void} */
let follow = () => {};

/** @param {Values} values As Python has just reported them. */
export const noteSettings = (values) => follow(values);

/** Keep each offer on the page while its condition holds. Without an answer the harness stays as it shipped.
 * @param {any} ctx @param {[(values: Values) => unknown, (ctx: any) => void][]} offers */
export function whileEnabled(ctx, offers) {
  /** @type {any[]} */
  const offered = [];
  follow = (values) => {
    for (const [index, [condition, offer]] of offers.entries()) {
      if (condition(values)) offered[index] ??= ctx.plugin(offer);
      else {
        offered[index]?.dispose();
        offered[index] = undefined;
      }
    }
  };
  const refresh = () =>
    ask("settings.read").then(
      ({ values }) => follow(values),
      () => {},
    );
  ctx.effect(() => {
    // They may have been changed at a terminal.
    window.addEventListener("focus", refresh);
    return () => {
      window.removeEventListener("focus", refresh);
      follow = () => {};
    };
  });
  refresh();
}
