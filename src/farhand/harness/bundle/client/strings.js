// Our phrases. Each file holds one screen's, in every language.
import audit from "./strings/audit.json" with { type: "json" };
import changes from "./strings/changes.json" with { type: "json" };
import common from "./strings/common.json" with { type: "json" };
import conversation from "./strings/conversation.json" with { type: "json" };
import desktop from "./strings/desktop.json" with { type: "json" };
import failures from "./strings/failures.json" with { type: "json" };
import folders from "./strings/folders.json" with { type: "json" };
import jobs from "./strings/jobs.json" with { type: "json" };
import places from "./strings/places.json" with { type: "json" };
import servers from "./strings/servers.json" with { type: "json" };
import settings from "./strings/settings.json" with { type: "json" };
import setup from "./strings/setup.json" with { type: "json" };
import signingIn from "./strings/signing-in.json" with { type: "json" };

const SCREENS = /** @type {const} */ ([
  audit,
  changes,
  common,
  conversation,
  desktop,
  failures,
  folders,
  jobs,
  places,
  servers,
  settings,
  setup,
  signingIn,
]);

/** @template Screen @typedef {Screen extends {en: infer Phrases} ? keyof Phrases : never} PhraseOf */
/** @typedef {PhraseOf<(typeof SCREENS)[number]>} Phrase */

/** @param {"en" | "fr" | "zh"} language @returns {Record<Phrase, string>} */
const phrasesIn = (language) => Object.assign({}, ...SCREENS.map((screen) => screen[language]));

export const STRINGS = { en: phrasesIn("en"), fr: phrasesIn("fr"), zh: phrasesIn("zh") };
