// The machines of the user's tailnet, each of which fills the form. Without Tailscale there is nothing to show.
import { h, React, ui } from "../harness.js";
import { t } from "../language.js";
import { box, clipped, matches, searchBox, tag } from "../parts.js";
import { useAnswer } from "../python.js";

const SEARCH_FROM = 9;

/** @typedef {{name: string, online: boolean, ssh: boolean, registered: boolean, values: object}} Peer */

/** @param {{onPick: (values: object) => void}} props */
export function Peers({ onPick }) {
  /** @type {import("../python.js").Answer<Peer[]>} */
  const { data: peers = [], failure } = useAnswer("servers.peers");
  const [search, setSearch] = React.useState("");
  if (!peers.length && !failure) return null;
  /** @param {Peer} peer @param {number} index */
  const chip = ({ name, online, ssh, registered, values }, index) =>
    h(
      "button",
      { key: index, type: "button", className: "fh-peer", onClick: () => onPick(values) },
      h(ui.StateDot, { state: online ? "done" : "idle", size: 8 }),
      clipped(name),
      ssh && tag("SSH", "info"),
      !online && tag(t("peers.offline")),
      registered && tag(t("registered")),
    );
  return box(
    "field",
    box("caption", t("peers.title")),
    failure && h("p", { className: "fh-hint" }, failure.message),
    peers.length >= SEARCH_FROM && searchBox(t("search"), search, setSearch),
    box("peers", peers.filter(({ name }) => matches(search, name)).map(chip)),
  );
}
