// The small pieces that every screen is made of.
import { h, React, ui } from "./harness.js";
import { t } from "./language.js";

/** @typedef {import("./harness.js").Child} Child */

const KEPT_AT_THE_END = 8;

/** @param {string} names Classes from styles/, without their `fh-`. */
export const classes = (names) => names.replace(/\S+/g, "fh-$&");

/** @param {string} names @param {Child[]} children */
export const box = (names, ...children) => h("div", { className: classes(names) }, ...children);

/** @param {string} label @param {(() => unknown) | undefined} onClick @param {object} [more] */
export const button = (label, onClick, more) => h(ui.Button, { variant: "outline", onClick, ...more }, label);

/** @param {string} label @param {() => unknown} onClick @param {object} [more] */
export const smallButton = (label, onClick, more) => button(label, onClick, { size: "sm", ...more });

/** @param {string} label @param {any} icon @param {() => unknown} onClick @param {object} [more] */
export function iconButton(label, icon, onClick, more) {
  const props = { type: "button", className: "fh-icon-button", "aria-label": label, title: label, onClick };
  return h("button", { ...props, ...more }, h(icon, { size: 16 }));
}

/** @param {string} text @param {string} [tone] */
export const tag = (text, tone = "neutral") => h(ui.Tag, { key: text, tone }, text);

/** A name that loses its middle when it has too little room, since names mostly differ at their ends.
 * @param {string} name @param {string} [more] Further classes. */
export function clipped(name, more = "") {
  const letters = Array.from(new Intl.Segmenter().segment(name), ({ segment }) => segment);
  const className = classes(`clipped ${more}`);
  if (letters.length < 2 * KEPT_AT_THE_END) return h("span", { className }, h("span", null, name));
  const end = letters.splice(-KEPT_AT_THE_END);
  const halves = [letters, end].map((half) => h("span", null, half.join("")));
  return h("span", { className, title: name, "aria-label": name }, ...halves);
}

/** @param {string[]} lines Each starts with its sign. */
export const diffLines = (lines) =>
  h("pre", { className: "fh-diff" }, ...lines.map((line) => h("div", { "data-sign": line[0] }, line)));

/** @param {string} [text] */
export const waiting = (text = t("loading")) =>
  h("div", { className: "fh-empty fh-waiting", role: "status" }, h(ui.StateDot, { state: "ongoing" }), text);

/** @param {string} title @param {string} intro */
export const heading = (title, intro) => box("heading grow", h("h2", null, title), h("p", null, intro));

/** @param {string} label @param {string} value @param {(value: string) => void} onChange */
export const searchBox = (label, value, onChange) =>
  h(ui.Input, {
    className: "fh-search",
    type: "search",
    icon: h(ui.IconSearchOutlineRegular, { size: 14 }),
    "aria-label": label,
    placeholder: label,
    value,
    onChange: (/** @type {any} */ event) => onChange(event.target.value),
  });

/** Whether every word of a search is somewhere in the texts. @param {string} search @param {unknown[]} texts */
export function matches(search, ...texts) {
  const text = texts.join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** @param {() => unknown} action @returns {(event: import("react").FormEvent) => void} */
export const submitting = (action) => (event) => {
  event.preventDefault();
  event.stopPropagation(); // React carries a dialog's events up to the form that opened it
  action();
};

/** @param {{label: string, hint?: string, value: string, onChange: (value: string) => void, lines?: number}
 *   & Record<string, unknown>} props */
export function Field({ label, hint, onChange, lines, ...more }) {
  const id = React.useId();
  return box(
    "field",
    h("label", { htmlFor: id }, label),
    h(lines ? "textarea" : "input", {
      id,
      rows: lines,
      spellCheck: false,
      autoComplete: "off",
      autoCapitalize: "off",
      "aria-describedby": hint && `${id}-hint`,
      onChange: (/** @type {any} */ event) => onChange(event.target.value),
      ...more,
    }),
    hint && h("p", { id: `${id}-hint`, className: "fh-hint" }, hint),
  );
}

/** @param {string} label @param {string} hint @param {Child} control */
export const settingRow = (label, hint, control) =>
  box("setting", box("grow", h("div", null, label), h("p", { className: "fh-hint" }, hint)), control);

/** @param {{title: string, onClose: () => void, size?: string, description?: string, footer?: Child,
 *   children?: Child}} props */
export function Dialog({ size = "medium", ...props }) {
  const className = classes(`root dialog ${size}`);
  return h(ui.Modal, {
    open: true,
    closeLabel: t("close"),
    className,
    contentClassName: "fh-content",
    ...props,
  });
}

/** An icon in the harness's style, on a grid of 16. @param {number} size @param {Child[]} shapes */
export function outline(size, ...shapes) {
  const look = { viewBox: "0 0 16 16", fill: "none", stroke: "currentColor", strokeLinecap: "round" };
  return h("svg", { width: size, height: size, "aria-hidden": true, ...look }, ...shapes);
}

/** @param {{size?: number}} props */
export const ServerIcon = ({ size = 16 }) =>
  outline(
    size,
    h("rect", { x: 1.5, y: 2, width: 13, height: 5, rx: 1.5 }),
    h("rect", { x: 1.5, y: 9, width: 13, height: 5, rx: 1.5 }),
    h("path", { d: "M4 4.5h1.5M4 11.5h1.5" }),
  );
