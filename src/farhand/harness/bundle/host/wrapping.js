// Some of the harness's services exist only in some profiles, so they are wrapped where they are, not replaced.

/** Stand in for a method of a class while `ctx` lasts.
 * @param {any} ctx @param {any} prototype @param {string} name
 * @param {(this: any, original: (...values: any[]) => any, ...values: any[]) => unknown} standIn */
export function wrap(ctx, prototype, name, standIn) {
  ctx.effect(() => {
    const original = prototype[name];
    /** @param {unknown[]} values */
    prototype[name] = function (...values) {
      return standIn.call(this, original.bind(this), ...values);
    };
    return () => {
      prototype[name] = original;
    };
  });
}
