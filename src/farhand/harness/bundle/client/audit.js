// The latest records of the audit log.
import { h, React } from "./harness.js";
import { moment, t, translated } from "./language.js";
import { box, heading, matches, searchBox, smallButton, tag } from "./parts.js";
import { answered } from "./problems.js";
import { useAnswer } from "./python.js";

/**
 * @typedef {Record<"time" | "door" | "tool" | "server" | "command" | "reason" | "outcome", string>
 *   & {approved: boolean, cwd: string | null, exit_code: number | null, grant: string | null,
 *   enforcement: "full" | "partial" | "none" | null}} Entry
 */

/** @type {Record<string, string>} */
const TONES = {
  done: "success",
  started: "success",
  declined: "danger",
  refused: "danger",
  "nobody-to-ask": "danger",
};

/** @param {Entry} entry */
function outcomeOf({ outcome, exit_code: code }) {
  if (outcome === "exited" && code !== null)
    return { text: t("exitCode", { code }), tone: code ? "warning" : "success" };
  return { text: translated(`outcome.${outcome}`) ?? outcome, tone: TONES[outcome] ?? "warning" };
}

/** @param {Entry} entry @param {number} index */
function row(entry, index) {
  const { text, tone } = outcomeOf(entry);
  return h(
    "li",
    { key: index },
    box(
      "row",
      h("code", { className: "fh-command fh-grow" }, entry.command),
      entry.approved && tag(t("audit.approved")),
      entry.enforcement && tag(t(`enforcement.${entry.enforcement}`)),
      tag(text, tone),
    ),
    box(
      "meta",
      h("strong", null, entry.server),
      entry.cwd && h("span", null, entry.cwd),
      h("time", { dateTime: entry.time }, moment(entry.time)),
      h("span", null, `${entry.tool} (${entry.door})`),
    ),
    h("p", { className: "fh-hint" }, entry.reason),
    entry.grant && h("p", { className: "fh-hint" }, t("audit.grant", { grant: entry.grant })),
  );
}

export function AuditPage() {
  const [search, setSearch] = React.useState("");
  /** @type {import("./python.js").Answer<Entry[]>} */
  const log = useAnswer("audit");
  /** @param {Entry[]} entries */
  function records(entries) {
    if (!entries.length) return box("empty", t("audit.none"));
    const shown = entries.filter((each) =>
      matches(search, each.server, each.command, each.tool, outcomeOf(each).text),
    );
    return box(
      "stack",
      box("row", searchBox(t("search"), search, setSearch), smallButton(t("refresh"), log.reload)),
      shown.length ? h("ul", { className: "fh-records" }, shown.map(row)) : box("empty", t("noMatch")),
    );
  }
  return box("root stack", heading(t("audit.title"), t("audit.intro")), answered(log, records));
}
