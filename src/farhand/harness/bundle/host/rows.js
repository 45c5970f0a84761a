// What is stored with a tool's result for its row in the page (client/calls.js).

/** How a command ended on each of its servers. Other tools' results have nothing to add.
 * @param {unknown} _ @param {{data: any}} value */
export function presentationMeta(_, { data }) {
  /** @type {any[]} */
  const results = data.results ?? ("exit_code" in data && "stdout" in data ? [data] : []);
  const ends = results.map(
    ({ server, exit_code = null, signal = null, timed_out = false, skipped = false }) => ({
      server,
      exit_code,
      signal,
      timed_out,
      skipped,
    }),
  );
  return { ends };
}
