// How a failure is shown: a heading in the page's language, what the page can do about it, Python's own
// words, and what to copy.
import { h, React, ui } from "./harness.js";
import { t, translated } from "./language.js";
import { box, smallButton, waiting } from "./parts.js";
import { Remedies } from "./remedies.js";

/** @typedef {import("./python.js").Failure} Failure */

/** @param {{text: string}} props */
function Copyable({ text }) {
  const [copied, setCopied] = React.useState("");
  const copy = async () => setCopied((await ui.writeClipboard(text)) ? text : "");
  return box("copyable", h("code", null, text), smallButton(copied === text ? t("copied") : t("copy"), copy));
}

/** @param {Failure} failure */
export const headingOf = ({ kind, code }) =>
  translated(`failure.${kind}`) ?? translated(`failure.${code}`) ?? t("failure.unexpected");

/** @param {Failure | null | undefined} failure @param {() => void} [retry]
 * @returns {import("./harness.js").Child} */
export function problem(failure, retry) {
  if (!failure) return null;
  const { message, fix } = failure;
  return h(
    "div",
    { className: "fh-problem", role: "alert" },
    box(
      "row",
      h("strong", { className: "fh-grow" }, headingOf(failure)),
      retry && smallButton(t("retry"), retry),
    ),
    h(Remedies, { failure, retry }),
    h("p", null, fix && message.endsWith(fix) ? message.slice(0, -fix.length).trimEnd() : message),
    fix && h(Copyable, { text: fix }),
  );
}

/** Draw an answer once it has come, and the wait or the failure until then.
 * @template T @param {import("./python.js").Answer<T>} answer
 * @param {(data: T) => import("./harness.js").Child} draw @param {string} [meanwhile] */
export function answered({ data, failure, reload }, draw, meanwhile) {
  return problem(failure, reload) ?? (data === undefined ? waiting(meanwhile) : draw(data));
}
