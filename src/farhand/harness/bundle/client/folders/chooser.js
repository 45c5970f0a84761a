// The dialog that opens a folder: the machines on one side, the chosen one's folders on the other.
import { h, React, ui } from "../harness.js";
import { t } from "../language.js";
import { box, button, classes, iconButton, matches, ServerIcon, searchBox } from "../parts.js";
import { answered } from "../problems.js";
import { useAnswer } from "../python.js";
import { ServerForm } from "../servers/form.js";
import { Browser } from "./browser.js";
import { choice, moveFocus } from "./choices.js";

const SEARCH_FROM = 9;

/** @typedef {import("../servers/card.js").Server} Server */

/** @param {{servers: Server[], chosen?: string, onChoose: (alias: string) => void}} props */
function ServerList({ servers, chosen, onChoose }) {
  const [search, setSearch] = React.useState("");
  const shown = servers.filter((each) => matches(search, each.alias, each.address, ...each.tags));
  const tabStop = shown.find(({ alias }) => alias === chosen) ?? shown[0];
  const rows = shown.map((server) =>
    choice(server.alias, ServerIcon, () => onChoose(server.alias), {
      key: server.alias,
      title: server.address,
      tabIndex: server === tabStop ? 0 : -1,
      "aria-current": server.alias === chosen,
    }),
  );
  return h(
    React.Fragment,
    null,
    servers.length >= SEARCH_FROM && searchBox(t("search"), search, setSearch),
    h(
      "div",
      { className: "fh-choices", role: "group", "aria-label": t("servers.title"), onKeyDown: moveFocus },
      rows,
    ),
  );
}

/** @param {{onOpened: (mirror: string) => unknown, onClose: () => void, onLocal?: () => void}} props */
export function Chooser({ onOpened, onClose, onLocal }) {
  /** @type {import("../python.js").Answer<Server[]>} */
  const list = useAnswer("servers.list");
  const [picked, setPicked] = React.useState(/** @type {string | undefined} */ (undefined));
  const [adding, setAdding] = React.useState(false);
  // Someone who may be after a local folder is connected to nothing unasked.
  const alias = picked ?? (!onLocal && list.data?.length === 1 ? list.data[0].alias : undefined);
  const title = onLocal ? t("folders.titleAny") : t("folders.launcher");

  /** @param {string} added */
  function choose(added) {
    setPicked(added);
    list.reload();
  }
  const machines = box(
    "machines",
    onLocal &&
      choice(t("folders.local"), ui.IconFollowsystemOutlineRegular, onLocal, { "data-modal-autofocus": "" }),
    box("caption", t("servers.title")),
    list.data && h(ServerList, { servers: list.data, chosen: alias, onChoose: setPicked }),
    choice(t("servers.add"), ui.IconPlusOutlineRegular, () => setAdding(true)),
  );
  const nothingChosen = () => [
    h(
      "div",
      { key: "folders", className: "fh-folders" },
      answered(list, (servers) =>
        box("empty", servers.length ? t("folders.choose") : t("folders.noServers")),
      ),
    ),
    h("footer", { key: "footer" }, box("grow"), button(t("cancel"), onClose)),
  ];
  return h(
    ui.Modal,
    { open: true, headless: true, title, onClose, className: classes("root chooser") },
    h(
      "header",
      null,
      box(
        "row",
        h("h2", { className: "fh-grow" }, title),
        iconButton(t("close"), ui.IconCloseOutlineRegular, onClose),
      ),
    ),
    machines,
    alias ? h(Browser, { key: alias, alias, onOpened, onClose }) : nothingChosen(),
    adding && h(ServerForm, { onClose: () => setAdding(false), onSaved: choose }),
  );
}
