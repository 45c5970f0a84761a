// What the harness's preview cannot show: the end of a long file on a server, and the text in a .gz.
import { h, React } from "./harness.js";
import { t } from "./language.js";
import { box, Dialog, smallButton } from "./parts.js";
import { answered } from "./problems.js";
import { useAnswer } from "./python.js";

const START = 1;
const END = 0;

/** @typedef {{first: number, lines: string[], problem: string, earlier: number?, later: number?}} Window */

/** @param {{path: string, from: number}} props */
function LogView({ path, from }) {
  const [offset, setOffset] = React.useState(from);
  /** @type {import("./python.js").Answer<Window>} */
  const answer = useAnswer("logs.window", { path, offset });
  /** @param {string} label @param {number | null | undefined} to */
  const go = (label, to) =>
    smallButton(label, () => (to === offset ? answer.reload() : setOffset(Number(to))), {
      disabled: typeof to !== "number",
    });
  /** @param {HTMLElement | null} element */
  const scroll = (element) => element?.scrollTo(0, offset === END ? element.scrollHeight : 0);
  /** @param {Window} window */
  const shown = ({ first, lines, problem }) =>
    h(
      "pre",
      { className: "fh-log-lines", role: "log", tabIndex: 0, ref: scroll },
      ...lines.map((line, index) => h("div", { "data-number": first + index }, line)),
      problem && h("p", { className: "fh-hint" }, problem),
    );
  return box(
    "root log",
    box(
      "row",
      go(t("log.start"), START),
      go(t("log.earlier"), answer.data?.earlier),
      go(t("log.later"), answer.data?.later),
      go(t("log.end"), END),
    ),
    answered(answer, shown),
  );
}

/** @param {{path: string, title: string}} props */
export function ShowTheEnd({ path, title }) {
  const [isOpen, setOpen] = React.useState(false);
  if (useAnswer("logs.kind", { path }).data !== "long") return null;
  return h(
    React.Fragment,
    null,
    smallButton(t("log.showEnd"), () => setOpen(true)),
    isOpen &&
      h(Dialog, { title, size: "large", onClose: () => setOpen(false) }, h(LogView, { path, from: END })),
  );
}

/** In place of "cannot be previewed". @param {{path: string, otherwise: import("./harness.js").Child}} props */
export function Unpacked({ path, otherwise }) {
  const kind = useAnswer("logs.kind", { path }).data;
  return kind === "compressed" ? h(LogView, { path, from: START }) : otherwise;
}
