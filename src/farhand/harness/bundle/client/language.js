// Our words, in the language that the harness has chosen.
import { h, React } from "./harness.js";
import { STRINGS } from "./strings.js";

/** @typedef {import("./strings.js").Phrase} Phrase */

/** @type {any} */
let locale;

/** @param {any} ctx */
export function addLanguages(ctx) {
  locale = ctx.locale;
  ctx.effect(() => locale.register("farhand", STRINGS));
  if (!locale.getLocale().locales.some((/** @type {{id: string}} */ { id }) => id === "fr")) {
    ctx.effect(() => locale.addLanguage({ id: "fr", label: "Français", fallback: "en" }));
  }
}

/** @returns {string} */
export const language = () => locale.getLocale().active;

/** @param {Phrase} phrase @param {Record<string, string | number>} [values] @returns {string} */
export const t = (phrase, values) => locale.bind("farhand")(phrase, values);

/** For a word that Python chose, which a newer Python may have added. @param {string} phrase */
export const translated = (phrase) => (phrase in STRINGS.en ? t(/** @type {Phrase} */ (phrase)) : undefined);

/** @type {[string, number][]} */
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

/** @param {number} seconds @returns {[number, any]} The count of the largest unit that fits, and that unit. */
function rounded(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ["second", 1];
  return [Math.floor(seconds / size), unit];
}

/** @param {string} time */
function ago(time) {
  const [count, unit] = rounded((Date.now() - Date.parse(time)) / 1000);
  return unit === "second" ? t("justNow") : new Intl.RelativeTimeFormat(language()).format(-count, unit);
}

/** @param {string} time */
export const moment = (time) =>
  new Date(time).toLocaleString(language(), { dateStyle: "medium", timeStyle: "medium" });

/** How long ago something was. It keeps itself true.
 * @param {{time: string, phrase?: Phrase}} props The phrase has it as `{when}`. */
export function Ago({ time, phrase }) {
  const [, redrawIfChanged] = React.useState("");
  React.useEffect(() => {
    // Not one long timer, which would stand still while the computer sleeps.
    const timer = setInterval(() => redrawIfChanged(ago(time)), 1000);
    return () => clearInterval(timer);
  }, [time]);
  const when = ago(time);
  return h("time", { dateTime: time, title: moment(time) }, phrase ? t(phrase, { when }) : when);
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(4, Math.max(2, Math.floor(Math.log2(bytes) / 10)));
  const count = bytes / 1024 ** power;
  const unit = ["megabyte", "gigabyte", "terabyte"][power - 2];
  return count.toLocaleString(language(), { style: "unit", unit, maximumFractionDigits: count < 10 ? 1 : 0 });
}
