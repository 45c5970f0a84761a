// Settings → Servers.
import { useFresh } from "../forms.js";
import { h, React, ui } from "../harness.js";
import { language, t } from "../language.js";
import { box, button, Dialog, heading, matches, ServerIcon, searchBox, smallButton } from "../parts.js";
import { answered, problem } from "../problems.js";
import { ask, useAction, useAnswer } from "../python.js";
import { ServerCard } from "./card.js";
import { ServerForm } from "./form.js";
import { ImportDialog } from "./importing.js";

const PAGE_SIZE = 50;
const WHILE_CHECKING_MS = 500;

/** @typedef {import("./card.js").Server} Server */

/** @param {{onClose: () => void}} props */
function Guide({ onClose }) {
  const labels = { code: { copyLabel: t("copy"), copiedLabel: t("copied") } };
  return h(
    Dialog,
    { title: t("servers.guide"), size: "large", onClose },
    answered(useAnswer("guide", { language: language() }), (text) =>
      h(ui.MarkdownText, { text: text.replace(/^# .*/, ""), labels }),
    ),
  );
}

/** @param {{alias: string, onRemoved: () => void, onClose: () => void}} props */
function Removal({ alias, onRemoved, onClose }) {
  const { busy, failure, run } = useAction();
  const remove = () => run(() => ask("servers.remove", { alias }).then(onRemoved).then(onClose));
  const footer = h(
    React.Fragment,
    null,
    button(t("cancel"), onClose, { "data-modal-autofocus": "" }),
    button(t("servers.remove"), remove, { className: "fh-danger", disabled: busy }),
  );
  const words = { title: t("servers.removeTitle", { alias }), description: t("servers.removeHint") };
  return h(Dialog, { ...words, size: "small", onClose, footer }, problem(failure) ?? undefined);
}

/** @param {Server[] | undefined} servers */
const whileChecking = (servers) => !!servers?.some(({ state }) => state === "checking") && WHILE_CHECKING_MS;

export function ServersPage() {
  /** @type {import("../python.js").Answer<Server[]>} */
  const list = useFresh(useAnswer("servers.list", {}, whileChecking));
  const [added, setAdded] = React.useState(/** @type {string[]} */ ([]));
  const [search, setSearch] = React.useState("");
  const [limit, setLimit] = React.useState(PAGE_SIZE);
  const [dialog, setDialog] = React.useState(/** @type {import("../harness.js").Child} */ (null));
  const [failure, setFailure] = React.useState(/** @type {import("../python.js").Failure | null} */ (null));
  const add = React.useRef(/** @type {HTMLElement | null} */ (null));
  const onClose = () => setDialog(null);

  /** @param {string[]} aliases */
  function check(aliases) {
    setFailure(null);
    ask("servers.check", { aliases }).catch(setFailure).then(list.reload);
  }
  /** They go first, since the end of the list may be out of sight. @param {string[]} aliases */
  function showNew(aliases) {
    setAdded([...aliases, ...added]);
    setSearch("");
    list.reload();
  }
  /** @param {string} [alias] */
  function edit(alias) {
    /** @param {string} saved */
    function onSaved(saved) {
      if (!alias) showNew([saved]);
      check([saved]);
    }
    setDialog(h(ServerForm, { alias, onClose, onSaved }));
  }
  function onRemoved() {
    list.reload();
    // The dialog hands the focus back to a button that is about to go.
    requestAnimationFrame(() => add.current?.focus());
  }
  /** @param {Server} server */
  const card = (server) =>
    h(ServerCard, {
      key: server.alias,
      server,
      isNew: added.includes(server.alias),
      takesView: server.alias === added[0],
      onCheck: () => check([server.alias]),
      onEdit: () => edit(server.alias),
      onRemove: () => setDialog(h(Removal, { alias: server.alias, onRemoved, onClose })),
    });

  /** @param {Server} server */
  const rank = ({ alias }) => (added.includes(alias) ? added.indexOf(alias) : added.length);
  const all = (list.data ?? []).toSorted((a, b) => rank(a) - rank(b));
  const found = all.filter((each) =>
    matches(search, each.alias, each.address, each.description, ...each.tags),
  );
  function cards() {
    if (!all.length) return box("empty", h(ServerIcon, { size: 28 }), t("servers.none"));
    const checkAll = () => check(found.map(({ alias }) => alias));
    return box(
      "stack",
      box(
        "row actions",
        searchBox(t("servers.search"), search, setSearch),
        smallButton(t("servers.checkAll", { count: found.length }), checkAll, { disabled: !found.length }),
      ),
      found.length
        ? h("ul", { className: "fh-cards" }, found.slice(0, limit).map(card))
        : box("empty", t("noMatch")),
      found.length > limit &&
        button(t("showMore", { count: found.length - limit }), () => setLimit(limit + PAGE_SIZE)),
    );
  }
  return box(
    "root stack section",
    heading(t("servers.title"), t("servers.intro")),
    box(
      "row actions",
      button(t("servers.add"), () => edit(), {
        ref: add,
        variant: "primary",
        icon: h(ui.IconPlusOutlineRegular, { size: 14 }),
      }),
      button(t("import.open"), () => setDialog(h(ImportDialog, { onImported: showNew, onClose }))),
      box("grow"),
      smallButton(t("servers.guide"), () => setDialog(h(Guide, { onClose })), {
        variant: "ghost",
        icon: h(ui.IconQuestionOutlineRegular, { size: 14 }),
      }),
    ),
    problem(failure),
    answered(list, cards),
    dialog,
  );
}
