// A tab that stays open while the harness restarts.
//
// The harness tells versions of a script apart by the file's times, and in its single-file runtime those are
// the times of each start. So a restarted harness seems to have rebuilt every script, and the page, in
// swapping them all while it runs, goes white. It does so without Farhand too. A reload is what is needed.

/** @typedef {{entries: {id: string, rev: string}[]}} Graph */

const RETRY_MS = 250;

/** That of the script which does the swapping, and so can never be swapped. @param {Graph} graph */
const loaderRevision = ({ entries }) =>
  entries.find(({ id }) => id === "@deepseek-ai/dsh-client-modules")?.rev;

/** The harness announces its scripts a moment before it serves the page. */
async function reloadOnceServed() {
  const response = await fetch(location.href, { cache: "no-store" }).catch(() => undefined);
  if (response && response.status !== 404) location.reload();
  else setTimeout(reloadOnceServed, RETRY_MS);
}

/** @param {any} ctx A context that has `modules`. */
export function reloadAfterRestarts(ctx) {
  const { entries } = ctx.modules;
  const { sync } = entries;
  const loaded = loaderRevision(/** @type {any} */ (window).__DSH_BOOT__);
  /** @type {Promise<void> | undefined} */
  let reloading;
  ctx.effect(() => {
    /** @param {Graph} graph */
    entries.sync = (graph) => {
      if (loaderRevision(graph) !== loaded) reloading ??= reloadOnceServed();
      return reloading ?? sync.call(entries, graph);
    };
    return () => {
      entries.sync = sync;
    };
  });
}
