// Choosing where a hop starts, and which of the containers there it enters.
import { faulty } from "../forms.js";
import { h, React, ui } from "../harness.js";
import { t } from "../language.js";
import { box, clipped, iconButton } from "../parts.js";
import { problem } from "../problems.js";
import { useAnswer } from "../python.js";

/** Not a `select`, whose arrow keys would log in to each server on the way, to list its containers.
 * @param {{via: string | null, of: string, fault?: import("../forms.js").Faults[string],
 *   onChange: (via: string) => void}} props `of` is the hop's own alias. An empty `via` is this computer. */
export function ParentMenu({ via, of, fault, onChange }) {
  /** @type {import("../python.js").Answer<import("./card.js").Server[]>} */
  const { data: servers = [] } = useAnswer("servers.list");
  const others = servers.map(({ alias }) => alias).filter((alias) => alias !== of);
  const id = React.useId();
  const [open, setOpen] = React.useState(false);
  const { hint, ...invalid } = faulty(fault) ?? { hint: undefined };
  /** @param {string} name */
  const label = (name) => clipped(name || t("form.thisComputer"));
  const anchor = h(
    "button",
    {
      id,
      type: "button",
      className: "fh-select",
      "aria-haspopup": "menu",
      "aria-expanded": open,
      "aria-describedby": `${id}-value ${id}-hint`,
      onClick: () => setOpen(!open),
      ...invalid,
    },
    h("span", { id: `${id}-value` }, via === null ? t("form.choose") : label(via)),
    h(ui.IconChevronDownOutlineRegular, { size: 14 }),
  );
  return box(
    "field",
    h("label", { htmlFor: id }, t("form.via")),
    h(ui.Menu, {
      open,
      anchor,
      portal: true,
      listClassName: "fh-parents",
      items: [...others, ""].map((name) => ({ id: name, label: label(name) })),
      selectedId: via,
      onClose: () => setOpen(false),
      onSelect(/** @type {string} */ name) {
        onChange(name);
        setOpen(false);
      },
    }),
    hint && h("p", { id: `${id}-hint`, className: "fh-hint" }, hint),
  );
}

/** @param {{via: string, asRoot: boolean, chosen: string, onPick: (name: string) => void}} props */
export function Containers({ via, asRoot, chosen, onPick }) {
  /** @type {import("../python.js").Answer<string[]>} */
  const { data: names, failure, reload } = useAnswer("servers.containers", { via, as_root: asRoot });
  /** @param {string} name */
  const chip = (name) =>
    h(
      "button",
      {
        key: name,
        type: "button",
        className: "fh-peer",
        "aria-pressed": name === chosen,
        onClick: () => onPick(name),
      },
      clipped(name),
    );
  const none = via && !asRoot ? t("containers.noneButRoots") : t("containers.none");
  const found = names?.length
    ? box("peers", names.map(chip))
    : h("p", { className: "fh-hint", role: "status" }, names ? none : t("loading"));
  return h(
    "div",
    { className: "fh-field", role: "group", "aria-label": t("containers.title") },
    box(
      "row",
      box("caption", t("containers.title")),
      iconButton(t("refresh"), ui.IconRefreshOutlineRegular, reload),
    ),
    problem(failure, reload) ?? found,
  );
}
