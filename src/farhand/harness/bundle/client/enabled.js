// The `enabled` setting, which decides whether the page offers remote folders at all.
import { ask } from "./python.js";

/** @type {(enabled: boolean) => void} */
let follow = () => {};

/** @param {boolean} enabled As Python has just reported it. */
export const noteEnabled = (enabled) => follow(enabled);

/** Keep something on the page while the setting is on. Without an answer the harness stays as it shipped.
 * @param {any} ctx @param {(ctx: any) => void} offer */
export function whileEnabled(ctx, offer) {
  /** @type {any} */
  let offered;
  follow = (enabled) => {
    if (enabled) offered ??= ctx.plugin(offer);
    else {
      offered?.dispose();
      offered = undefined;
    }
  };
  const refresh = () =>
    ask("settings.read").then(
      ({ values }) => follow(values.enabled),
      () => {},
    );
  ctx.effect(() => {
    // It may have been changed at a terminal.
    window.addEventListener("focus", refresh);
    return () => {
      window.removeEventListener("focus", refresh);
      follow = () => {};
    };
  });
  refresh();
}
