// One server in the list: what it is, and what its last check found.
import { h, ui } from "../harness.js";
import { ago, duration, moment, size, t } from "../language.js";
import { box, iconButton, smallButton, tag } from "../parts.js";
import { problem } from "../problems.js";

/**
 * @typedef {{used: number, total: number}} Usage In bytes.
 * @typedef {{about: string[], uptime: number | null, memory: Usage | null, disk: Usage | null}} Facts
 * @typedef {object} Server
 * @property {string} alias
 * @property {string} address
 * @property {string} description
 * @property {string[]} tags
 * @property {boolean} tailnet
 * @property {boolean} trusted
 * @property {"unchecked" | "full" | "partial" | "none" | null} sandbox What is enforced, if one is set.
 * @property {"unchecked" | "checking" | "reachable" | "unreachable"} state
 * @property {string | null} checked When the state was found.
 * @property {import("../python.js").Failure | null} failure
 * @property {Facts | null} facts
 */

const DOTS = { unchecked: "idle", checking: "ongoing", reachable: "done", unreachable: "error" };
const SANDBOX_TONES = { unchecked: "neutral", full: "success", partial: "warning", none: "danger" };
const NEARLY_FULL = 0.9;

/** @param {string} label @param {Usage | null} usage */
function bar(label, usage) {
  if (!usage?.total) return null;
  const share = usage.used / usage.total;
  const text = t("servers.usage", { used: size(usage.used), total: size(usage.total) });
  const meter = {
    role: "meter",
    "aria-label": label,
    "aria-valuenow": Math.round(share * 100),
    "aria-valuetext": text,
  };
  return box(
    "usage",
    box("row", h("span", { className: "fh-grow" }, label), text),
    h(
      "div",
      { className: "fh-bar", "data-full": share >= NEARLY_FULL, ...meter },
      h("div", { style: { width: `${share * 100}%` } }),
    ),
  );
}

/** @param {Facts} facts */
const factsOf = ({ about, uptime, memory, disk }) =>
  box(
    "facts",
    box(
      "meta",
      ...about.map((fact) => h("span", null, fact)),
      uptime !== null && h("span", null, t("servers.uptime", { time: duration(uptime) })),
    ),
    box("pair", bar(t("servers.memory"), memory), bar(t("servers.disk"), disk)),
  );

/** @param {{server: Server, onCheck: () => void, onEdit: () => void, onRemove: () => void}} props */
export function ServerCard({ server, onCheck, onEdit, onRemove }) {
  const { alias, state, checked } = server;
  const status = t(`servers.${state}`, { when: checked ? ago(checked) : "" });
  return h(
    "li",
    { className: "fh-card", "aria-label": alias },
    box(
      "row",
      box(
        "name grow",
        h(ui.StateDot, { state: DOTS[state], size: 10 }),
        h("strong", { className: "fh-clip" }, alias),
        server.tailnet && tag(t("servers.tailnet"), "info"),
        server.trusted && tag(t("servers.trusted"), "warning"),
        server.sandbox && tag(t(`enforcement.${server.sandbox}`), SANDBOX_TONES[server.sandbox]),
        server.tags.map((name) => tag(name)),
      ),
      smallButton(t("servers.check"), onCheck),
      iconButton(t("servers.edit"), ui.IconEditOutlineRegular, onEdit),
      iconButton(t("servers.remove"), ui.IconTrashOutlineRegular, onRemove),
    ),
    server.description && h("p", { className: "fh-about" }, server.description),
    box(
      "meta",
      h("span", null, server.address),
      h("span", { title: checked ? moment(checked) : undefined }, status),
    ),
    state === "unreachable" ? problem(server.failure) : server.facts && factsOf(server.facts),
  );
}
