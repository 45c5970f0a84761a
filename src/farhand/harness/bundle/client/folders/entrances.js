// The ways into the chooser: the harness's "Add workspace", and a launcher in the sidebar's foot.
import { h, occupy, React, shipped, ui } from "../harness.js";
import { t } from "../language.js";
import { ServerIcon } from "../parts.js";
import { Chooser } from "./chooser.js";

const ADD_WORKSPACE_SLOTS = ["sidebar.workspaces.directoryFlow", "conversation.hero.workspace.directoryFlow"];

/** @typedef {{open: boolean, onPicked: (path: string) => void, onCancel: () => void}} Flow */

/** Ours stands in front of the harness's own picker, and hands over to it for a local folder.
 * @param {any} ctx @param {string} slot */
function addWorkspaceFlow(ctx, slot) {
  /** @param {Flow} flow */
  function OpenFlow(flow) {
    const [handedOver, setHandedOver] = React.useState(/** @type {any} */ (null));
    if (handedOver) return h(handedOver.component, { ...flow, ...handedOver.props });
    const own = shipped(ctx, slot, AddWorkspace);
    const onLocal = own && (() => setHandedOver({ component: own.component, props: own.inject?.() }));
    return h(Chooser, { onOpened: flow.onPicked, onClose: flow.onCancel, onLocal });
  }
  /** @param {Flow} flow */
  const AddWorkspace = (flow) => flow.open && h(OpenFlow, flow);
  return AddWorkspace;
}

/** @param {{wide: boolean, enter: (mirror: string) => Promise<void>}} props */
function Launcher({ wide, enter }) {
  const [open, setOpen] = React.useState(false);
  const label = t("folders.launcher");
  const onClose = () => setOpen(false);
  const props = { type: "button", className: "fh-launcher", "aria-label": label, "data-wide": wide };
  return h(
    React.Fragment,
    null,
    h(
      ui.Tooltip,
      { label, disabled: wide },
      h(
        "button",
        { ...props, onClick: () => setOpen(true) },
        h(ServerIcon, { size: wide ? 16 : 18 }),
        wide && h("span", { className: "fh-clip" }, label),
      ),
    ),
    open && h(Chooser, { onClose, onOpened: (mirror) => enter(mirror).then(onClose) }),
  );
}

/** @param {any} ctx */
export function offerRemoteFolders(ctx) {
  /** @param {string} path */
  async function enter(path) {
    const { workspaceId } = await ctx.workspaces.create({ path });
    ctx.uiWorkspace.startSession(workspaceId, { clearPreviousDraft: false });
  }
  occupy(ctx, { name: "sidebar.footer.action", id: "farhand", inject: () => ({ enter }) }, Launcher);
  for (const name of ADD_WORKSPACE_SLOTS) occupy(ctx, { name, priority: -1 }, addWorkspaceFlow(ctx, name));
}
