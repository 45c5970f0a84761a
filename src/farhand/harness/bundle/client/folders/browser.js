// One server's folders: walk them or type a path, make a new one, and open one.
import { h, React, ui } from "../harness.js";
import { t } from "../language.js";
import { box, button, Dialog, Field, iconButton, submitting, waiting } from "../parts.js";
import { answered, problem } from "../problems.js";
import { ask, useAction, useAnswer } from "../python.js";
import { choice, moveFocus } from "./choices.js";

/** @typedef {{path: string, leads_to: string | null, parent: string | null,
 *   folders: {label: string, path: string}[], more: number}} Listing */

/** @param {{alias: string, parent: string, onMade: (path: string) => void, onClose: () => void}} props */
function NewFolder({ alias, parent, onMade, onClose }) {
  const [name, setName] = React.useState("");
  const { busy, failure, run } = useAction();
  const make = () => run(() => ask("folders.make", { alias, parent, name }).then(onMade).then(onClose));
  const footer = h(
    React.Fragment,
    null,
    button(t("cancel"), onClose),
    button(t("folders.create"), make, { variant: "primary", disabled: busy || !name.trim() }),
  );
  return h(
    Dialog,
    { title: t("folders.new"), description: `${alias}:${parent}`, size: "small", onClose, footer },
    h(
      "form",
      { className: "fh-stack", onSubmit: submitting(make) },
      h(Field, { label: t("folders.name"), value: name, onChange: setName, "data-modal-autofocus": "" }),
      problem(failure),
    ),
  );
}

/** Opening a folder, which is called off when the person goes elsewhere or closes the dialog.
 * @param {string} alias @param {(mirror: string) => unknown} onOpened */
function useOpening(alias, onOpened) {
  const action = useAction();
  const current = React.useRef(/** @type {string | null} */ (null));
  function cancel() {
    if (current.current) ask("folders.cancel", { attempt: current.current }).catch(() => {});
    current.current = null;
    action.forget();
  }
  /** @param {string} path */
  async function open(path) {
    const attempt = String(Math.random());
    current.current = attempt;
    try {
      const mirror = await ask("folders.open", { alias, path, attempt });
      if (current.current === attempt) await onOpened(mirror);
    } catch (failure) {
      if (current.current === attempt) throw failure;
    }
  }
  React.useEffect(() => cancel, []);
  return { ...action, cancel, start: (/** @type {string} */ path) => action.run(() => open(path)) };
}

/** @param {{alias: string, onOpened: (mirror: string) => unknown, onClose: () => void}} props */
export function Browser({ alias, onOpened, onClose }) {
  const [wanted, setWanted] = React.useState("~");
  const [typed, setTyped] = React.useState(/** @type {string | null} */ (null));
  const [hidden, setHidden] = React.useState(false);
  const [making, setMaking] = React.useState(false);
  const list = React.useRef(/** @type {HTMLDivElement | null} */ (null));
  /** @type {import("../python.js").Answer<Listing>} */
  const listing = useAnswer("folders.list", { alias, path: wanted, hidden });
  const opening = useOpening(alias, onOpened);
  const here = listing.data;
  const path = typed ?? here?.path ?? wanted;
  const meanwhile = t("folders.reading", { alias });

  /** @param {string} to */
  function go(to) {
    setTyped(null);
    setWanted(to);
    setMaking(false);
    listing.reload();
    opening.cancel();
  }
  /** The row that had the focus is about to go. @param {string} to */
  function enter(to) {
    list.current?.focus();
    go(to);
  }
  /** The form shows once the folder that the path names has been listed. */
  function beginMaking() {
    if (typed !== null) go(typed);
    setMaking(true);
  }

  /** @param {Listing} listing */
  const rows = ({ folders, more }) => [
    ...folders.map(({ label, path }, index) =>
      choice(label, ui.IconFolderCloseRegular, () => enter(path), { key: path, tabIndex: index ? -1 : 0 }),
    ),
    (more > 0 || !folders.length) &&
      h(
        "div",
        { key: "", className: "fh-empty" },
        more ? t("folders.more", { count: more }) : t("folders.none"),
      ),
  ];
  const pathBar = h(
    "form",
    { className: "fh-row", onSubmit: submitting(() => go(path)) },
    iconButton(t("folders.up"), ui.IconChevronUpOutlineRegular, () => enter(here?.parent ?? "~"), {
      disabled: here?.parent === null,
    }),
    h(ui.Input, {
      className: "fh-grow",
      "aria-label": t("folders.path"),
      spellCheck: false,
      value: path,
      onFocus: () => here || setTyped(path), // a listing that comes now must not replace what is being edited
      onChange: (/** @type {any} */ event) => setTyped(event.target.value),
    }),
  );
  return h(
    React.Fragment,
    null,
    box(
      "folders",
      pathBar,
      here?.leads_to &&
        typed === null &&
        h("p", { className: "fh-hint" }, t("folders.pinned", { path: here.leads_to })),
      problem(opening.failure),
      h(
        "div",
        {
          ref: list,
          className: "fh-choices",
          role: "group",
          "aria-label": t("folders.list"),
          tabIndex: -1,
          onKeyDown: moveFocus,
        },
        opening.busy ? waiting(meanwhile) : answered(listing, rows, meanwhile),
      ),
    ),
    h(
      "footer",
      null,
      button(t("folders.new"), beginMaking, {
        icon: h(ui.IconPlusOutlineRegular, { size: 14 }),
        disabled: !!listing.failure && typed === null,
      }),
      h(ui.Checkbox, { label: t("folders.hidden"), checked: hidden, onChange: setHidden }),
      box("grow"),
      button(t("cancel"), onClose),
      button(t("folders.open"), () => opening.start(path), {
        variant: "primary",
        disabled: opening.busy || (!here && !typed),
      }),
    ),
    making && here && h(NewFolder, { alias, parent: here.path, onMade: go, onClose: () => setMaking(false) }),
  );
}
