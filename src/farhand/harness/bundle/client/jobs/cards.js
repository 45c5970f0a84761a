// What the panel's three lists share.
import { h } from "../harness.js";
import { box } from "../parts.js";

export const REFRESH_MS = 1500;

/** @typedef {import("../harness.js").Child} Child */

/** What a list is of. @param {string} text @param {Child} [button] For all of it. */
export const intro = (text, button) => box("row intro", h("p", { className: "fh-grow" }, text), button);

/** @param {Child[]} all @param {any} icon @param {string} ifNone */
export const cards = (all, icon, ifNone) =>
  all.length ? h("ul", { className: "fh-cards" }, all) : box("empty", h(icon, { size: 28 }), ifNone);

/** @param {string} name @param {Child[]} children */
export const card = (name, ...children) => h("li", { className: "fh-card", "aria-label": name }, ...children);
