// A job's ports as links, and the forwards that are open.
import { h, ui } from "../harness.js";
import { t } from "../language.js";
import { box, clipped, smallButton } from "../parts.js";
import { answered, problem } from "../problems.js";
import { ask, useAction, useAnswer } from "../python.js";
import { card, cards, intro, REFRESH_MS } from "./cards.js";

/** @typedef {{server: string, port: number, local_port: number, url: string}} Forward */

/** What it shows is the server's, and gets no hold on this page. @param {string} url */
const address = (url) =>
  h("a", { className: "fh-link", href: url, target: "_blank", rel: "noreferrer" }, url);

/** @param {{server: string, ports: number[]}} props */
export function Ports({ server, ports }) {
  const { busy, failure, run } = useAction();
  /** @param {number} port */
  async function open(port) {
    /** @type {Forward} */
    const { url } = await ask("forwards.open", { alias: server, port });
    window.open(url, "_blank", "noreferrer");
  }
  /** @param {number} port */
  const link = (port) =>
    h(
      "button",
      {
        type: "button",
        role: "link",
        className: "fh-link",
        title: t("forwards.open"),
        onClick: () => run(() => open(port)),
      },
      t("forwards.port", { port }),
    );
  return box(
    "stack ports",
    box("meta", t("forwards.listens"), ...ports.map(link), busy && t("forwards.opening")),
    problem(failure),
  );
}

/** @param {{forward: Forward, onClosed: () => void}} props */
function ForwardCard({ forward: { server, port, local_port, url }, onClosed }) {
  const { failure, run } = useAction();
  const close = () => run(() => ask("forwards.close", { local_port }).then(onClosed));
  return card(
    `${server}:${port}`,
    box("row", box("grow", address(url)), smallButton(t("close"), close)),
    box("meta", clipped(server), t("forwards.port", { port })),
    problem(failure),
  );
}

export function Forwards() {
  /** @type {import("../python.js").Answer<Forward[]>} */
  const forwards = useAnswer("forwards.list", {}, () => REFRESH_MS);
  /** @param {Forward} forward */
  const shown = (forward) => h(ForwardCard, { key: forward.url, forward, onClosed: forwards.reload });
  return box(
    "stack",
    intro(t("forwards.intro")),
    answered(forwards, (all) => cards(all.map(shown), ui.IconLinkOutlineRegular, t("forwards.none"))),
  );
}
