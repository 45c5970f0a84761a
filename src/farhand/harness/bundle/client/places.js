// Saying which server a conversation or a pane is on. The harness itself knows only the mirror's path.
// While one of these shows, styles/places.css hides that path and the buttons that open it in a local program.
import { h, occupy, ui } from "./harness.js";
import { t } from "./language.js";
import { ShowTheEnd, Unpacked } from "./logs.js";
import { box, ServerIcon, tag } from "./parts.js";
import { useAnswer } from "./python.js";

const REFRESH_MS = 3000;

/** @typedef {{alias: string, path: string, lost: boolean}} Place */

/** @param {any} props @returns {Place | null | undefined} */
function useWorkspacePlace({ sessionId, useSessions }) {
  const path = useSessions((/** @type {any} */ sessions) => sessions.byId[sessionId]?.cwd);
  return useAnswer("folders.place", { path: path ?? "" }).data;
}

/** @param {any} props */
function ConversationPlace(props) {
  const place = useWorkspacePlace(props);
  if (!place) return null;
  const about = t("place.about", { alias: place.alias, path: place.path });
  return h(
    ui.Tooltip,
    { label: about, side: "bottom" },
    h(
      "span",
      { className: "fh-place fh-badge", role: "note", tabIndex: 0, "aria-label": about },
      h(ServerIcon, { size: 14 }),
      h("span", { className: "fh-clip" }, place.alias),
    ),
  );
}

/** @param {{absolutePath: string, isDocument?: boolean}} props */
function PanePlace({ absolutePath: path, isDocument }) {
  /** @type {Place | null | undefined} */
  const place = useAnswer("folders.place", { path }, (found) => found !== null && REFRESH_MS).data;
  if (!place) return null;
  const url = `ssh://${place.alias}${place.path}`;
  return box(
    "place pane-path",
    h(ServerIcon, { size: 14 }),
    h(ui.PathLabel, { path: url }),
    isDocument && h(ShowTheEnd, { path, title: url }),
    h("span", { role: "status" }, place.lost && tag(t("place.lost"), "warning")),
  );
}

/** @param {{absolutePath: string}} props */
function NoLocalProgram({ absolutePath: path }) {
  /** @type {Place | null | undefined} */
  const place = useAnswer("folders.place", { path }).data;
  if (!place) return null;
  const otherwise = h("p", { className: "fh-hint" }, t("place.noProgram", { alias: place.alias }));
  return box("place unpreviewable", h(Unpacked, { path, otherwise }));
}

const OCCUPANTS = {
  "conversation.session.header.utilities": ConversationPlace,
  "sidebar.right.tab.files.actions": PanePlace,
  "sidebar.right.tab.document.actions": (/** @type {{absolutePath: string}} */ props) =>
    h(PanePlace, { ...props, isDocument: true }),
  "sidebar.right.tab.document.unpreviewable": NoLocalProgram,
};

/** @param {any} ctx */
export function showPlaces(ctx) {
  for (const [name, component] of Object.entries(OCCUPANTS)) {
    occupy(ctx, { name, id: "farhand", order: -20 }, component);
  }
}
