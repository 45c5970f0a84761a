// What the forms in Settings share: a draft that is never lost, and faults shown beside their fields.
import { h, React, ui } from "./harness.js";
import { t, translated } from "./language.js";
import { box } from "./parts.js";

/** @typedef {Record<string, {reason: string}>} Faults By field, as Python has found them. */
/** @typedef {{value: unknown, seen: unknown}} Edit `seen` is what was stored when the typing began. */

/** Kept out here, since the harness can close Settings without asking. @type {Map<string, Record<string, Edit>>} */
const drafts = new Map();

/** @param {BeforeUnloadEvent} event */
const askBeforeLeaving = (event) => event.preventDefault();

/** @param {string} key @param {[string, Edit][]} edits */
function keep(key, edits) {
  if (edits.length) drafts.set(key, Object.fromEntries(edits));
  else drafts.delete(key);
  if (drafts.size) window.addEventListener("beforeunload", askBeforeLeaving);
  else window.removeEventListener("beforeunload", askBeforeLeaving);
}

/** With the focus on it, its hint is read out. @param {HTMLElement | null} form */
function goToFirstFault(form) {
  const field = /** @type {HTMLElement | null | undefined} */ (form?.querySelector("[aria-invalid]"));
  field?.closest("details")?.setAttribute("open", "");
  field?.focus({ preventScroll: true });
  field?.scrollIntoView({ block: "center" });
}

/** What has been typed over the `stored` values.
 * @template {Record<string, any>} Values @param {string} key @param {Values | undefined} stored */
export function useDraft(key, stored) {
  const [, redraw] = React.useReducer((count) => count + 1, 0);
  const [faults, setFaults] = React.useState(/** @type {Faults} */ ({}));
  const [reviews, countReview] = React.useReducer((count) => count + 1, 0);
  const form = React.useRef(/** @type {HTMLElement | null} */ (null));
  React.useEffect(() => goToFirstFault(form.current), [reviews]);
  const now = () => drafts.get(key) ?? {};
  const draft = now();
  /** @param {keyof Edit} side */
  const each = (side) => Object.fromEntries(Object.entries(draft).map(([name, edit]) => [name, edit[side]]));
  return {
    edits: /** @type {Partial<Values>} */ (each("value")),
    seen: each("seen"),
    unsaved: drafts.has(key),
    faults,
    form,
    /** Show what Python's review has found, and say whether that is nothing. @param {{faults: Faults}} review */
    passes(review) {
      setFaults(review.faults);
      countReview();
      return !Object.keys(review.faults).length;
    },
    /** @param {Partial<Values>} changes */
    set(changes) {
      const edits = { ...now() };
      for (const [name, value] of Object.entries(changes)) {
        edits[name] = { seen: name in edits ? edits[name].seen : stored?.[name], value };
      }
      keep(
        key,
        Object.entries(edits).filter(([, { value, seen }]) => value !== seen),
      );
      setFaults(Object.fromEntries(Object.entries(faults).filter(([name]) => !(name in changes))));
      redraw();
    },
    /** Forget these edits, but not what has been typed since, during a slow save. */
    clear() {
      keep(
        key,
        Object.entries(now()).filter(([name, edit]) => edit !== draft[name]),
      );
      setFaults({});
      redraw();
    },
  };
}

/** The props that put a field's fault, if it has one, in the place of its hint.
 * @param {Faults[string] | undefined} fault */
export const faulty = (fault) =>
  fault && { "aria-invalid": true, hint: translated(`fault.${fault.reason}`) ?? t("fault.characters") };

/** Ask again on coming back to the window: things may have been changed at a terminal.
 * @template T @param {import("./python.js").Answer<T>} answer */
export function useFresh(answer) {
  React.useEffect(() => {
    window.addEventListener("focus", answer.reload);
    return () => window.removeEventListener("focus", answer.reload);
  }, [answer.reload]);
  return answer;
}

/** One of a few options, with what belongs to it below.
 * @param {{label: string, value: string, options: {value: string, label: string}[],
 *   onChange: (value: any) => void, children?: import("./harness.js").Child}} props */
export function Choice({ children, ...control }) {
  const id = React.useId();
  return box(
    "field options",
    box("caption", control.label),
    h(ui.SegmentedControl, { id, ...control }),
    h("div", { key: control.value, id: `${id}-${control.value}-panel` }, children),
  );
}
