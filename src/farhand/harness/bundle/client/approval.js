// The harness's approval card runs our question together on one line. This lays it out again.
import { h, occupy, shipped } from "./harness.js";
import { t } from "./language.js";
import { box } from "./parts.js";

const SLOT = "conversation.approval.detail";

/** As client/actions.py words it. Only a diff has several lines, and each starts with a sign, so no part can
 * pass for another. */
const QUESTION = new RegExp(
  [
    "^Server: (?<server>.*) ·\n",
    "(?:Folder: (?<folder>.*) ·\n)?",
    "Asked because: (?<reason>.*) ·\n",
    "(?:Input: (?<input>.*) ·\n)?",
    "(?:Diff:\n(?<diff>[-+ @[].*(?:\n[-+ @[].*)*) ·\n)?",
    "(?<tool>[\\w ]+): (?<command>.*)$",
  ].join(""),
);

const FACTS = /** @type {const} */ (["server", "folder", "reason", "input"]);

/** The question spells a line break as `\n`. What the model wrote tells that from a backslash and an n.
 * @param {string} asked @param {unknown} written */
function inLines(asked, written) {
  if (typeof written !== "string") return asked;
  if (written.replaceAll("\n", "\\n").replaceAll("\t", "\\t") === asked) return written;
  // Something else is spelled out too, or a secret is masked, and must stay so.
  return written.includes("\\n") ? asked : asked.replaceAll("\\n", "\n");
}

/** @param {string} line */
const diffLine = (line) => h("div", { "data-sign": line[0] }, line);

/** @param {Record<string, string>} parts @param {string} command */
function question(parts, command) {
  const count = command.split("\n").length;
  const facts = FACTS.filter((name) => parts[name]).flatMap((name) => [
    h("dt", null, t(`approval.${name}`)),
    h("dd", { "data-fact": name }, parts[name]),
  ]);
  return box(
    "root question",
    h("dl", null, ...facts),
    // The card scrolls, so the count tells of lines that are out of sight.
    box("caption", count > 1 ? t("approval.lines", { tool: parts.tool, count }) : parts.tool),
    h("pre", null, command),
    parts.diff && h("pre", null, ...parts.diff.split("\n").map(diffLine)),
  );
}

/** @param {any} ctx */
export function layOutApprovals(ctx) {
  /** @param {any} props */
  function Detail(props) {
    const asked = props.useSessionStatus(
      (/** @type {Map<string, any>} */ all) => all.get(props.sessionId)?.pendingInteraction?.reason,
    );
    // The harness's own detail is the text of the call's command.
    const written = shipped(ctx, SLOT, Detail)?.component(props) ?? null;
    const parts = QUESTION.exec(asked ?? "")?.groups;
    return parts ? question(parts, inLines(parts.command, written).trimEnd()) : written;
  }
  occupy(ctx, { name: SLOT, priority: -1 }, Detail);
}
