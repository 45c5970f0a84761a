// The card after a turn that changed files on servers. The harness's own compares only local files.
import { h, occupy, React, ui } from "./harness.js";
import { t } from "./language.js";
import { box, button, Dialog, diffLines, smallButton, tag } from "./parts.js";
import { answered, problem } from "./problems.js";
import { ask, useAction, useAnswer } from "./python.js";

/**
 * @typedef {Record<"server" | "path" | "kind" | "detail", string>
 *   & {change: "created" | "removed" | "changed" | "renamed" | "chmod", diff: string[]}} Row
 * @typedef {{id: string, undone_by: string | null, problems: string[], changes: Row[], total: number}} ChangeSet
 * @typedef {{id: string | null, rows: string[], total: number, remarks: string[]}} Undo
 */

const FOLDED_ROWS = 5;

/** @param {Row[]} rows */
function counts(rows) {
  const lines = rows.flatMap((row) => row.diff);
  return ["+", "-"].map((sign) => {
    const count = lines.filter((line) => line[0] === sign).length;
    return count > 0 && h("span", { key: sign, "data-count": sign }, `${sign}${count}`);
  });
}

/** @param {Row} row */
function fileRow(row) {
  const { server, path, change, kind, detail, diff } = row;
  const name = `${server}:${path}${kind === "folder" ? "/" : ""}`;
  const line = [
    h("span", { className: "fh-path fh-grow" }, name, detail && h("span", { className: "fh-hint" }, detail)),
    change !== "changed" && tag(t(`change.${change}`)),
    ...counts([row]),
  ];
  const summary = h("summary", { className: "fh-row" }, ...line);
  return h(
    "li",
    { key: name },
    diff.length ? h("details", null, summary, diffLines(diff)) : box("row", ...line),
  );
}

/** @param {string[]} remarks */
const hints = (remarks) => remarks.map((text) => h("p", { key: text, className: "fh-hint" }, text));

/** @param {{id: string, label: string, onDone: (done: Undo) => void, onClose: () => void}} props */
function Confirmation({ id, label, onDone, onClose }) {
  /** @type {import("./python.js").Answer<Undo>} */
  const preview = useAnswer("changes.preview", { change_set: id });
  const { busy, failure, run } = useAction();
  const shown = preview.data?.remarks ?? [];
  async function undo() {
    /** @type {Undo} */
    const done = await ask("changes.undo", { change_set: id });
    onDone({ ...done, remarks: done.remarks.filter((each) => !shown.includes(each)) });
    onClose();
  }
  const footer = h(
    React.Fragment,
    null,
    button(t("cancel"), onClose, { "data-modal-autofocus": "" }),
    button(label, () => run(undo), { variant: "primary", disabled: busy || !preview.data?.id }),
  );
  /** @param {Undo} found */
  const plan = ({ id: hasWork, rows, total, remarks }) =>
    box(
      "stack",
      h("p", null, t(hasWork ? "changes.willDo" : "changes.nothing")),
      rows.length > 0 && h("pre", { className: "fh-command" }, rows.join("\n")),
      total > rows.length && t("changes.more", { count: total - rows.length }),
      ...hints(remarks),
      problem(failure),
    );
  return h(Dialog, { title: label, onClose, footer }, answered(preview, plan));
}

/** @param {any} props */
function TurnChanges({ sessionId, turn }) {
  /** @type {import("./python.js").Answer<ChangeSet | null>} */
  const { data, reload } = useAnswer("changes.turn", { conversation: sessionId, turn: turn.turn });
  const [isUnfolded, setUnfolded] = React.useState(false);
  const [dialog, setDialog] = React.useState(/** @type {import("./harness.js").Child} */ (null));
  const [left, setLeft] = React.useState(/** @type {string[]} */ ([]));
  if (!data) return null;
  const { changes, total, undone_by: undoneBy } = data;
  const shown = isUnfolded ? changes : changes.slice(0, FOLDED_ROWS);
  const label = t(undoneBy ? "changes.redo" : "changes.undo");
  /** @param {Undo} done */
  function onDone({ remarks }) {
    setLeft(remarks);
    reload();
  }
  const confirm = () =>
    setDialog(h(Confirmation, { id: undoneBy ?? data.id, label, onDone, onClose: () => setDialog(null) }));
  return h(
    "section",
    { className: "fh-root fh-changes", "aria-label": t("changes.title") },
    box(
      "row",
      h(ui.FileTypeIcon, { kind: "code", size: 20 }),
      h("strong", null, t("changes.title")),
      box("row grow", ...counts(changes)),
      h("span", { role: "status" }, undoneBy && tag(t("changes.undone"), "warning")),
      smallButton(label, confirm),
    ),
    h("ul", null, shown.map(fileRow)),
    shown.length < changes.length && smallButton(t("changes.all", { count: total }), () => setUnfolded(true)),
    isUnfolded && total > changes.length && t("changes.more", { count: total - changes.length }),
    ...hints([...data.problems, ...left]),
    dialog,
  );
}

/** @param {any} ctx */
export function sumUpTurns(ctx) {
  occupy(ctx, { name: "conversation.chat.turnTail", id: "farhand", order: -20 }, TurnChanges);
}
