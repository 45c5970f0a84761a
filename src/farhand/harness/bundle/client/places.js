// Saying which server a conversation or a pane is on. The harness itself knows only the mirror's path.
// While one of these shows, styles/places.css hides that path and the buttons that open it in a local program.
import { Badge } from "./badge.js";
import { h, occupy, ui } from "./harness.js";
import { t } from "./language.js";
import { ShowTheEnd, Unpacked } from "./logs.js";
import { explainMissingFiles, Outage } from "./outages.js";
import { box, ServerIcon } from "./parts.js";
import { useAnswer } from "./python.js";

const REFRESH_MS = 1000;

/** @typedef {{alias: string, path: string, lost: boolean}} Place */

/** @param {string} path @returns {Place | null | undefined} */
const usePlace = (path) => useAnswer("folders.place", { path }, (found) => found !== null && REFRESH_MS).data;

/** @param {any} props */
function ConversationPlace(props) {
  const path = props.useSessions((/** @type {any} */ sessions) => sessions.byId[props.sessionId]?.cwd) ?? "";
  const place = usePlace(path);
  return place && h(Badge, { ...props, path, place });
}

/** @param {{absolutePath: string, isDocument?: boolean}} props */
function PanePlace({ absolutePath: path, isDocument }) {
  const place = usePlace(path);
  if (!place) return null;
  const url = `ssh://${place.alias}${place.path}`;
  return box(
    "place pane-path",
    h(ServerIcon, { size: 14 }),
    h(ui.PathLabel, { path: url }),
    isDocument && h(ShowTheEnd, { path, title: url }),
    h(Outage, { path, place }),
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
  "conversation.hero.options": ConversationPlace,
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
  ctx.inject(["inputTriggers", "sessions"], explainMissingFiles);
}
