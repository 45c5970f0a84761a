// The harness's approval card runs our question together on one line. This lays it out again.
import { h, occupy, React, shipped } from "./harness.js";
import { t } from "./language.js";
import { box, diffLines } from "./parts.js";
import { problem } from "./problems.js";
import { ask, useAction, useAnswer } from "./python.js";

const SLOT = "conversation.approval.detail";

/** As client/actions.py words it. Only a diff has several lines, and each starts with a sign, so no part can
 * pass for another. */
const QUESTION = new RegExp(
  [
    "^Server: (?<server>.*) ·\n",
    "(?:Folder: (?<folder>.*) ·\n)?",
    "Asked because: (?<reason>.*) ·\n",
    "(?:Remember covers: (?<offer>.*) ·\n)?",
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

/** It shows a tick only once Python has it, so that a yes remembers just what the person saw.
 * @param {{conversation: string, question: string, offer: string}} props */
function Remember({ offer, ...asked }) {
  const stored = useAnswer("approvals.remember", asked);
  const [ticked, setTicked] = React.useState(/** @type {boolean | undefined} */ (undefined));
  const { failure, run } = useAction();
  const onChange = (/** @type {any} */ { target }) =>
    run(() => ask("approvals.remember", { ...asked, ticked: target.checked }).then(setTicked));
  const tick = h("input", { type: "checkbox", checked: ticked ?? stored.data ?? false, onChange });
  const label = h("span", null, t("approval.remember"), h("span", { className: "fh-hint" }, offer));
  return box("remember", h("label", null, tick, label), problem(failure));
}

/** @param {Record<string, string>} parts @param {string} command @param {import("./harness.js").Child} remember */
function question(parts, command, remember) {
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
    parts.diff && diffLines(parts.diff.split("\n")),
    remember,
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
    if (!parts) return written;
    const { offer } = parts;
    const remember =
      offer && h(Remember, { key: asked, conversation: props.sessionId, question: asked, offer });
    return question(parts, inLines(parts.command, written).trimEnd(), remember);
  }
  occupy(ctx, { name: SLOT, priority: -1 }, Detail);
}
