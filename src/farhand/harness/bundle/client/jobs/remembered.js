// What each conversation may do without asking again.
import { h, ui } from "../harness.js";
import { t } from "../language.js";
import { box, clipped, smallButton } from "../parts.js";
import { answered, problem } from "../problems.js";
import { ask, useAction, useAnswer } from "../python.js";
import { card, cards, intro, REFRESH_MS } from "./cards.js";

/**
 * @typedef {"any-arguments" | "any-options" | "no-subcommand" | "further-arguments" | "get" | "user"
 *   | "password"} Kind
 * @typedef {Record<"id" | "conversation" | "what" | "server", string>
 *   & {kind: Kind, folder: string | null}} Grant
 */

/** A phrase has a command between backquotes. @param {string} text */
const withCode = (text) =>
  text.split("`").map((part, index) => (index % 2 ? h("code", { className: "fh-code" }, part) : part));

/** @param {{grant: Grant, useSessions: any, onEnded: () => void}} props */
function GrantCard({ grant: { id, conversation, kind, what, server, folder }, useSessions, onEnded }) {
  const title = useSessions((/** @type {any} */ sessions) => sessions.byId[conversation]?.displayTitle);
  const { failure, run } = useAction();
  const end = () => run(() => ask("remembered.end", { grant: id }).then(onEnded));
  const allowed = t(`remembered.${kind}`, { what });
  return card(
    allowed.replaceAll("`", ""),
    box("row", box("grow allowed", ...withCode(allowed)), smallButton(t("remembered.end"), end)),
    box(
      "meta",
      clipped(folder?.startsWith("/") ? `ssh://${server}${folder}` : server),
      clipped(t("remembered.in", { title: title ?? conversation })),
    ),
    problem(failure),
  );
}

/** @param {{useSessions: any}} props */
export function Remembered({ useSessions }) {
  /** @type {import("../python.js").Answer<Grant[]>} */
  const grants = useAnswer("remembered.list", {}, () => REFRESH_MS);
  /** @param {Grant} grant */
  const shown = (grant) => h(GrantCard, { key: grant.id, grant, useSessions, onEnded: grants.reload });
  return box(
    "stack",
    intro(t("remembered.intro")),
    answered(grants, (all) => cards(all.map(shown), ui.IconShieldOutlineRegular, t("remembered.none"))),
  );
}
