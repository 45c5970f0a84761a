// One server in the list: what it is, and what its last check found.
import { h, React, ui } from "../harness.js";
import { Ago, size, t } from "../language.js";
import { box, clipped, iconButton, smallButton, tag } from "../parts.js";
import { problem } from "../problems.js";

/**
 * @typedef {{used: number | null, free: number, total: number}} Usage In bytes. A reserve is neither used nor free.
 * @typedef {{about: string[], checked: string, uptime: number | null, memory: Usage | null, disk: Usage | null}} Facts
 * @typedef {"always_ask" | "read_only_allowlist" | "sandbox" | "sandbox_writable" | "checkpoints"} OwnSetting
 * @typedef {object} Server
 * @property {string} alias
 * @property {string} address
 * @property {string} description
 * @property {string[]} tags
 * @property {boolean} tailnet
 * @property {boolean} trusted
 * @property {boolean} always_asks
 * @property {Partial<Record<OwnSetting, boolean | "off" | "on" | "offline" | string[]>>} own_settings
 * @property {"unchecked" | "full" | "partial" | "none" | null} sandbox What is enforced, if one is set.
 * @property {"unchecked" | "checking" | "reachable" | "unreachable"} state
 * @property {string | null} checked When the state was found.
 * @property {import("../python.js").Failure | null} failure
 * @property {Facts | null} facts
 */

const DOTS = { unchecked: "idle", checking: "ongoing", reachable: "done", unreachable: "error" };
const SANDBOX_TONES = { unchecked: "neutral", full: "success", partial: "warning", none: "danger" };
const NEARLY_FULL = 0.9;

/** The bar is as full as `df` says. @param {string} label @param {Usage | null} usage */
function bar(label, usage) {
  if (!usage) return null;
  const { used, free, total } = usage;
  const room = t("servers.free", { free: size(free), total: size(total) });
  if (used === null) return box("usage", box("row", box("grow", label), room));
  const share = used / (used + free || 1);
  const text = t("servers.used", { used: size(used) });
  const meter = {
    role: "meter",
    "aria-label": label,
    "aria-valuenow": Math.ceil(share * 100),
    "aria-valuetext": `${text}, ${room}`,
  };
  return box(
    "usage",
    box("row", box("grow", label), text),
    h(
      "div",
      { className: "fh-bar", "data-full": share >= NEARLY_FULL, ...meter },
      h("div", { style: { width: `${share * 100}%` } }),
    ),
    h("p", { className: "fh-hint" }, room),
  );
}

/** @param {Facts} facts */
function factsOf({ about, checked, uptime, memory, disk }) {
  // Unlike an uptime, this is still true long after the check.
  const booted = uptime !== null && new Date(Date.parse(checked) - uptime * 1000).toISOString();
  return box(
    "facts",
    box(
      "meta",
      ...about.map((fact) => h("span", null, fact)),
      booted && h(Ago, { time: booted, phrase: "servers.booted" }),
    ),
    box("pair", bar(t("servers.memory"), memory), bar(t("servers.disk"), disk)),
  );
}

/** @param {Server["own_settings"]} settings */
function ownSettings(settings) {
  const names = /** @type {OwnSetting[]} */ (Object.keys(settings));
  /** @param {OwnSetting} name */
  function row(name) {
    const own = settings[name];
    const value = Array.isArray(own)
      ? own.join(" · ") || t("own.none")
      : t(`choice.${typeof own === "string" ? own : own ? "on" : "off"}`);
    return h("li", { key: name }, t("own.row", { name: t(`own.${name}`), value }));
  }
  return (
    names.length > 0 && h("ul", { className: "fh-meta fh-own", "aria-label": t("own.title") }, names.map(row))
  );
}

/** @param {Server} server */
const statusOf = ({ state, checked }) =>
  checked && state !== "checking"
    ? h(Ago, { time: checked, phrase: `servers.${state}` })
    : h("span", null, t(`servers.${state}`));

/** @param {{server: Server, isNew: boolean, takesView: boolean, onCheck: () => void, onEdit: () => void,
 *   onRemove: () => void}} props */
export function ServerCard({ server, isNew, takesView, onCheck, onEdit, onRemove }) {
  const { alias, state } = server;
  const card = React.useRef(/** @type {HTMLElement | null} */ (null));
  React.useEffect(() => {
    if (takesView) card.current?.scrollIntoView({ block: "nearest" });
  }, [takesView]);
  return h(
    "li",
    { className: "fh-card", "aria-label": alias, ref: card },
    box(
      "row",
      box(
        "name grow",
        h(ui.StateDot, { state: DOTS[state], size: 10 }),
        h("strong", null, clipped(alias)),
        isNew && tag(t("servers.new"), "info"),
        server.tailnet && tag(t("servers.tailnet"), "info"),
        server.trusted && tag(t("servers.trusted"), "warning"),
        server.always_asks && tag(t("servers.alwaysAsks")),
        server.sandbox && tag(t(`enforcement.${server.sandbox}`), SANDBOX_TONES[server.sandbox]),
        server.tags.map((name) => tag(name)),
      ),
      smallButton(t("servers.check"), onCheck),
      iconButton(t("servers.edit"), ui.IconEditOutlineRegular, onEdit),
      iconButton(t("servers.remove"), ui.IconTrashOutlineRegular, onRemove),
    ),
    server.description && h("p", { className: "fh-about" }, server.description),
    box("meta", h("span", null, server.address), statusOf(server)),
    ownSettings(server.own_settings),
    state === "unreachable" ? problem(server.failure, onCheck) : server.facts && factsOf(server.facts),
  );
}
