// The harness loads one classic script. This one brings in the modules under client/.
/** @type {any} */ (window).__ModuleLoader__.load({
  id: "dsh-farhand",
  /** @param {(name: string) => any} require */
  factory: (require) => ({
    inject: ["slots", "locale"],
    /** @param {any} ctx */
    async apply(ctx) {
      /** @param {string} file */
      const load = (file) => import(new URL(`api/farhand/client/${file}`, document.baseURI).href);
      try {
        const [{ start }, { reloadAfterRestarts }] = await Promise.all(["main.js", "restarts.js"].map(load));
        ctx.inject(["modules"], reloadAfterRestarts);
        start(ctx, require);
      } catch (error) {
        // A plugin that throws takes the whole page with it, and local work must go on.
        console.error("Farhand's screens did not load:", error);
      }
    },
  }),
});
