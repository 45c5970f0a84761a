// The harness's approval card runs our question together on one line. This lays it out again.
import { h, occupy, React, shipped } from "./harness.js";
import { t } from "./language.js";
import { box, diffLines } from "./parts.js";
import { problem } from "./problems.js";
import { ask, useAction, useAnswer } from "./python.js";

const SLOT = "conversation.approval.detail";

/** A break in the input or the command: spelled out, and then made. */
const BREAK = "\\n\n";

/** As client/actions.py words it. Each line of a diff starts with a sign, and a real break in any other part is
 * a `BREAK`, so no part can pass for another. */
const QUESTION = new RegExp(
  [
    "^Server: (?<server>.*) ·\n",
    "(?:Folder: (?<folder>.*) ·\n)?",
    "Asked because: (?<reason>.*) ·\n",
    "(?:The agent says: (?<justification>.*) ·\n)?",
    "(?:Remember covers: (?<offer>.*) ·\n)?",
    "(?:Input: (?<input>(?:.*\\\\n\n)*.*) ·\n)?",
    "(?:Diff:\n(?<diff>[-+ @[].*(?:\n[-+ @[].*)*) ·\n)?",
    "(?<tool>[\\w ]+): (?<command>(?:.*\\\\n\n)*.*)$",
  ].join(""),
);

const FACTS = /** @type {const} */ (["server", "folder", "reason", "justification"]);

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

/** The card scrolls, so the count tells of lines that are out of sight.
 * @param {string} name @param {string} spelled @param {string} part */
function lines(name, spelled, part) {
  const text = spelled.replaceAll(BREAK, "\n").trimEnd();
  const count = text.split("\n").length;
  return h(
    "figure",
    { "data-part": part },
    h("figcaption", { className: "fh-caption" }, count > 1 ? t("approval.lines", { name, count }) : name),
    h("pre", null, text),
  );
}

/** What will run comes before what it is given, however long that is.
 * @param {Record<string, string>} parts @param {import("./harness.js").Child} remember */
function question(parts, remember) {
  const facts = FACTS.filter((name) => parts[name]).flatMap((name) => [
    h("dt", null, t(`approval.${name}`)),
    h("dd", { "data-fact": name }, parts[name]),
  ]);
  return box(
    "root question",
    h("dl", null, ...facts),
    lines(parts.tool, parts.command, "command"),
    parts.input && lines(t("approval.input"), parts.input, "input"),
    parts.diff && diffLines(parts.diff.split("\n")),
    remember,
  );
}

/** The second click of a double click would fall on whatever has taken the card's place. (styles/approval.css
 * also keeps a new card's buttons from any click that was on its way.) */
function answerOncePerDoubleClick() {
  let hasAnswered = false;
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    const isAnAnswer = Boolean(/** @type {Element} */ (event.target).closest("[data-approval-key] button"));
    if (event.detail > 1 && (hasAnswered || isAnAnswer)) event.stopPropagation();
    else hasAnswered = isAnAnswer;
  };
  window.addEventListener("click", onClick, { capture: true });
  return () => window.removeEventListener("click", onClick, { capture: true });
}

/** @param {any} ctx */
export function layOutApprovals(ctx) {
  /** @param {any} props */
  function Detail(props) {
    const asked = props.useSessionStatus(
      (/** @type {Map<string, any>} */ all) => all.get(props.sessionId)?.pendingInteraction?.reason,
    );
    const parts = QUESTION.exec(asked ?? "")?.groups;
    if (!parts) return h(shipped(ctx, SLOT, Detail).component, props);
    const { offer } = parts;
    const remember =
      offer && h(Remember, { key: asked, conversation: props.sessionId, question: asked, offer });
    return question(parts, remember);
  }
  occupy(ctx, { name: SLOT, priority: -1 }, Detail);
  ctx.effect(answerOncePerDoubleClick);
}
