// Adding a server, or changing one.
import { useDraft, useFresh } from "../forms.js";
import { h, React } from "../harness.js";
import { t } from "../language.js";
import { box, button, clipped, Dialog, submitting } from "../parts.js";
import { answered, problem } from "../problems.js";
import { ask, useAction, useAnswer } from "../python.js";
import { fieldsOf } from "./fields.js";

/** @typedef {import("./fields.js").Values} Values */

/** @param {HTMLElement | null} element */
const takeFocus = (element) => element?.focus();

/** @param {string[]} workspaces */
const strandedWarning = (workspaces) =>
  h(
    "div",
    { className: "fh-warning", role: "alert", tabIndex: -1, ref: takeFocus },
    h("strong", null, t("form.strandedTitle")),
    h("ul", null, ...workspaces.map((name) => h("li", null, clipped(name)))),
    h("p", null, t("form.strandedHint")),
  );

/** @param {{alias?: string, onSaved: (alias: string) => void, onClose: () => void}} props */
export function ServerForm({ alias, onSaved, onClose }) {
  /** @type {import("../python.js").Answer<Values>} */
  const stored = useFresh(useAnswer("servers.form", { alias }));
  const draft = useDraft(`server ${alias ?? ""}`, stored.data);
  const { edits, seen, unsaved, faults, form } = draft;
  const [stranded, setStranded] = React.useState(/** @type {string[]} */ ([]));
  const { busy, failure, run } = useAction();
  const discard = React.useRef(/** @type {HTMLElement | null} */ (null));
  const id = React.useId();

  /** @param {Partial<Values>} changes */
  function set(changes) {
    draft.set(changes);
    setStranded([]);
  }
  function close() {
    draft.clear();
    onClose();
  }
  /** @param {string[]} accepted The workspaces that the person has agreed to strand. */
  async function save(accepted) {
    const review = await ask("servers.review", { alias, edits, seen });
    setStranded(review.stranded);
    if (!draft.passes(review)) return;
    if (!new Set(review.stranded).isSubsetOf(new Set(accepted))) return;
    onSaved(await ask("servers.save", { alias, edits, seen }));
    close();
  }

  const footer = box(
    "stack grow",
    problem(failure),
    stranded.length > 0 && strandedWarning(stranded),
    box(
      "row actions",
      h("span", { className: "fh-unsaved fh-grow", role: "status" }, unsaved && t("unsaved")),
      button(unsaved ? t("discard") : t("cancel"), close, { ref: discard }),
      // Neither a second Enter nor the second click of a double click answers the warning.
      stranded.length
        ? button(t("form.saveAnyway"), undefined, {
            className: "fh-danger",
            onClick: (/** @type {MouseEvent} */ event) => event.detail < 2 && run(() => save(stranded)),
            key: "anyway",
          })
        : button(t("save"), undefined, {
            type: "submit",
            form: id,
            variant: "primary",
            disabled: busy || !unsaved,
          }),
    ),
  );
  // Escape, or a stray click beside the dialog, must not throw away what was typed.
  const leave = () => (unsaved ? discard.current?.focus() : onClose());
  return h(
    Dialog,
    { title: alias ? t("form.editTitle", { alias }) : t("servers.add"), onClose: leave, footer },
    answered(stored, (data) =>
      h(
        "form",
        // The browser's own messages would be in the browser's language.
        { id, ref: form, noValidate: true, onSubmit: submitting(() => run(() => save([]))) },
        fieldsOf({ values: { ...data, ...edits }, stored: data, faults, set }),
      ),
    ),
  );
}
