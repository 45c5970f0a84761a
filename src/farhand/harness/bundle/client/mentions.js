// Servers and tags in the composer's @ menu.
import { t } from "./language.js";
import { ServerIcon } from "./parts.js";
import { ask } from "./python.js";

const SOURCE = "farhand";
/** Until something is typed, most of the menu is left to files and conversations. */
const AT_FIRST = 3;

/** @typedef {{target: string, about: string, reference: string}} Mention */

/** @param {any} ctx */
export function offerMentions(ctx) {
  const source = {
    trigger: "@",
    name: SOURCE,
    order: -1, // the list of files and conversations may be longer than the menu
    showGroupTitle: false,
    /** @param {unknown} _ @param {{query: string, quoted?: boolean, signal: AbortSignal}} typed */
    async candidates(_, { query, quoted, signal }) {
      /** @type {Mention[]} */
      const found = quoted ? [] : await ask("mentions", { query }, signal);
      return found.slice(0, query ? undefined : AT_FIRST).map(({ target, about, reference }) => ({
        name: target,
        description: about,
        icon: ServerIcon,
        section: t("servers.title"),
        value: reference,
      }));
    },
    /** @param {{candidate: {name: string, value: string}}} picked */
    onPick: ({ candidate: { name, value } }) => ({
      insert: { source: SOURCE, ref: value, label: name, clipboardText: value },
    }),
    codec: {
      clipboardText: (/** @type {string} */ reference) => reference,
      serialize: async (/** @type {string} */ reference) => reference,
    },
  };
  ctx.effect(() => ctx.inputTriggers.registerSource(source));
}
