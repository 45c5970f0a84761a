// A conversation's badge: its server, whether commands there are confined, and a link that has moved on.
import { h, ui } from "./harness.js";
import { t, translated } from "./language.js";
import { Outage } from "./outages.js";
import { box, clipped, ServerIcon, tag } from "./parts.js";
import { useAnswer } from "./python.js";

const REFRESH_MS = 2000;

/** @typedef {import("./places.js").Place} Place */
/** @typedef {{state: keyof typeof TONES, mode?: string, gaps?: string[]}} Sandbox */
/** @typedef {{link: string, moved_to: string | null}} Pin */

const TONES = {
  full: "success",
  partial: "warning",
  none: "danger",
  off: "neutral",
  lifted: "neutral",
  unknown: "neutral",
};

/** @param {string} about @param {string} className @param {import("./harness.js").Child[]} children */
const note = (about, className, ...children) =>
  h(
    ui.Tooltip,
    { label: about, side: "bottom" },
    h("span", { className, role: "note", tabIndex: 0, "aria-label": about }, ...children),
  );

/** @param {Sandbox} sandbox */
function sandboxNote({ state, mode, gaps = [] }) {
  const sentences = [
    t(`confined.${state}.about`),
    state === "full" && translated(`confined.limits.${mode}`),
    ...gaps.map((gap) => translated(`confined.gap.${gap}`)),
  ];
  return note(sentences.filter(Boolean).join(" "), "fh-remark", tag(t(`confined.${state}`), TONES[state]));
}

/** @param {Pin} pin @param {Place} place */
function pinNote({ link, moved_to: now }, { path }) {
  if (now === null) return note(t("pin.about", { link, path }), "fh-remark", tag(t("pin.pinned")));
  const about = now ? t("pin.movedAbout", { link, path, now }) : t("pin.goneAbout", { link, path });
  return note(about, "fh-remark", tag(t("pin.moved"), "warning"));
}

/** @param {{path: string, place: Place, sessionId: string, useProjection: (name: string) => any}} props */
export function Badge({ path, place, sessionId: conversation, useProjection }) {
  const preset = useProjection("permissions")?.currentValue;
  /** @type {{sandbox: Sandbox, pin: Pin | null} | undefined} */
  const workspace = useAnswer("folders.workspace", { path, conversation, preset }, () => REFRESH_MS).data;
  const known = place.lost ? undefined : workspace;
  const about = t("place.about", { alias: place.alias, path: place.path });
  return box(
    "place badges",
    note(about, "fh-badge", h(ServerIcon, { size: 14 }), clipped(place.alias)),
    known && sandboxNote(known.sandbox),
    known?.pin && pinNote(known.pin, place),
    h(Outage, { path, place }),
  );
}
