// A list of servers or folders: one stop for Tab, and the arrow keys within it.
import { h } from "../harness.js";

/** @param {string} label @param {any} icon @param {() => void} onClick @param {object} [more] */
export const choice = (label, icon, onClick, more) =>
  h(
    "button",
    { type: "button", className: "fh-choice", onClick, ...more },
    h(icon, { size: 16 }),
    h("span", { className: "fh-clip" }, label),
  );

/** @param {import("react").KeyboardEvent<HTMLElement>} event */
export function moveFocus(event) {
  const rows = [...event.currentTarget.querySelectorAll("button")];
  const at = rows.indexOf(/** @type {HTMLButtonElement} */ (event.target));
  const next = { ArrowDown: at + 1, ArrowUp: Math.max(at - 1, 0), Home: 0, End: rows.length - 1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  rows[next]?.focus();
}
