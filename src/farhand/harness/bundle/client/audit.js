// The audit log: its latest records, or those of any age that a search finds.
import { useFresh } from "./forms.js";
import { h, React } from "./harness.js";
import { moment, t, translated } from "./language.js";
import { box, button, clipped, heading, searchBox, smallButton, tag } from "./parts.js";
import { answered } from "./problems.js";
import { useAnswer } from "./python.js";
import { STRINGS } from "./strings.js";

const RECORDS_AT_FIRST = 200;
const TYPING_PAUSE_MS = 250;

/**
 * @typedef {Record<"time" | "door" | "tool" | "server" | "command" | "reason" | "outcome", string>
 *   & {approved: boolean, category: string | null, cwd: string | null, exit_code: number | null, grant: string | null,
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
      "row actions",
      h("code", { className: "fh-command fh-grow" }, entry.command),
      entry.approved && tag(t("audit.approved")),
      entry.enforcement && tag(t(`enforcement.${entry.enforcement}`)),
      tag(text, tone),
    ),
    box(
      "meta",
      h("strong", null, clipped(entry.server)),
      entry.cwd && h("span", null, entry.cwd),
      h("time", { dateTime: entry.time }, moment(entry.time)),
      h("span", null, `${entry.tool} (${entry.door})`),
      entry.category && h("span", null, entry.category),
    ),
    h("p", { className: "fh-hint" }, entry.reason),
    entry.grant && h("p", { className: "fh-hint" }, t("audit.grant", { grant: entry.grant })),
  );
}

/** Our words for what a record says, so that Python can search them too. */
function labels() {
  const phrases = Object.keys(STRINGS.en).filter((name) => /^(outcome|enforcement)\./.test(name));
  return {
    ...Object.fromEntries(phrases.map((name) => [name, translated(name)])),
    approved: t("audit.approved"),
    exit_code: t("exitCode", { code: "" }),
  };
}

export function AuditPage() {
  const [typed, setTyped] = React.useState("");
  const [query, setQuery] = React.useState({ search: "", limit: RECORDS_AT_FIRST });
  const { search, limit } = query;
  React.useEffect(() => {
    const next = { search: typed.trim(), limit: RECORDS_AT_FIRST };
    if (next.search === search) return;
    const timer = setTimeout(() => setQuery(next), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, search]);
  /** @type {import("./python.js").Answer<Entry[]>} */
  const log = useFresh(useAnswer("audit", { search, limit, labels: labels() }));
  // While older records are fetched, the newer ones stay, and so does the place that was scrolled to.
  const last = React.useRef({ search, entries: log.data });
  if (log.data || last.current.search !== search) last.current = { search, entries: log.data };

  /** @param {Entry[]} entries */
  function records(entries) {
    if (!entries.length) return box("empty", search ? t("noMatch") : t("audit.none"));
    return box(
      "stack",
      h("ul", { className: "fh-records" }, entries.map(row)),
      (entries.length >= limit || !log.data) &&
        button(t("audit.showOlder"), () => setQuery({ search, limit: entries.length + RECORDS_AT_FIRST })),
    );
  }
  return box(
    "root stack section",
    heading(t("audit.title"), t("audit.intro")),
    box("row", searchBox(t("audit.search"), typed, setTyped), smallButton(t("refresh"), log.reload)),
    answered({ ...log, data: last.current.entries }, records),
  );
}
