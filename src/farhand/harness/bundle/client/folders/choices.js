// A list of servers or folders: one stop for Tab, and the arrow keys within it.
import { h } from "../harness.js";
import { clipped } from "../parts.js";

/** @param {string} label @param {any} icon @param {() => void} onClick @param {object} [more] */
export const choice = (label, icon, onClick, more) =>
  h(
    "button",
    // The second click of a double click would land on whichever row has come under the pointer.
    { type: "button", className: "fh-choice", onClick: ({ detail }) => detail < 2 && onClick(), ...more },
    h(icon, { size: 16 }),
    clipped(label),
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
