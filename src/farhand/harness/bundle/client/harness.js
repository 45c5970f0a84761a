// What the harness lends its plugins. Nothing here can be used before `borrow` has run.

/** @typedef {import("react").ReactNode} Child */

/** @type {typeof import("react")} */
export let React;

/** @type {typeof import("react").createElement} */
export let h;

/** The harness's own components and icons, which come with no types. @type {Record<string, any>} */
export let ui;

/** @param {(name: string) => any} require */
export function borrow(require) {
  React = require("react");
  h = React.createElement;
  ui = require("@deepseek-ai/dsh-client-ui-primitives");
}

/** Put a component in one of the harness's slots, whenever that slot exists.
 * @param {any} ctx @param {{name: string} & Record<string, unknown>} options
 * @param {(props: any) => Child} component @returns {() => void} Takes it out again. */
export function occupy(ctx, options, component) {
  // Naming a dictionary makes the harness draw it again when the language changes.
  return ctx.slots.inject(options.name, () =>
    ctx.slots.register({ locale: "farhand", ...options }, component),
  );
}

/** The entry that one of ours stands in front of. @param {any} ctx @param {string} slot @param {unknown} ours
 * @param {string} [key] */
export const shipped = (ctx, slot, ours, key) =>
  ctx.slots
    .entries(slot)
    .find((/** @type {any} */ entry) => entry.component !== ours && entry.options.key === key);
