// The harness's own terminal, which it made for a tab of its sidebar, drawing one of ours.
// All that we know of that component's insides is in this file.
import { h, React } from "../harness.js";
import { t } from "../language.js";

const SLOT = "sidebar.right.pane.tab";
const KEY = "@deepseek-ai/dsh-client-ui-sidebar-terminal";
const TAB = { tab: { id: "farhand", visible: true } };
const ENVIRONMENT = { scrollback: 10000, maxRows: 500, maxCols: 500 };
const INFO = { state: "running", rows: 40, cols: 120 };

/** @type {any} */
let harness;

/** @param {any} ctx */
export function borrowTerminal(ctx) {
  harness = ctx;
}

const lent = () => harness.slots.entries(SLOT).find((/** @type {any} */ entry) => entry.options.key === KEY);

/**
 * @typedef {object} Output The next to draw.
 * @property {string} text
 * @property {number} revision Greater than the last.
 * @property {() => void} onDrawn
 */

/** @param {{output?: Output, isOpen: boolean, onKeys: (keys: string) => void,
 *   onResize: (rows: number, columns: number) => void}} props */
export function Xterm(props) {
  const latest = React.useRef(props);
  latest.current = props;
  const [model] = React.useState(() => ({
    mount() {},
    acknowledge: () => latest.current.output?.onDrawn(),
    write: (/** @type {string} */ keys) => latest.current.onKeys(keys),
    resize: (/** @type {number} */ columns, /** @type {number} */ rows) =>
      latest.current.onResize(rows, columns),
  }));
  const { output, isOpen } = props;
  const entry = lent();
  if (!entry) return h("p", { className: "fh-hint" }, t("jobs.noTerminalPlugin"));
  const theme = entry.inject().hooks.theme;
  const state = {
    // Any other phase makes it add words and buttons of its own.
    phase: isOpen ? "connected" : "farhand",
    writable: isOpen,
    info: INFO,
    environment: ENVIRONMENT,
    render: output && { revision: output.revision, frame: { type: "output", data: output.text } },
  };
  return h(entry.component, {
    useTabInfo: () => TAB,
    useTerminal: () => state,
    useTheme: () => React.useSyncExternalStore(theme.subscribe, theme.getSnapshot),
    view: () => model,
    t: () => t("jobs.terminal"),
  });
}
