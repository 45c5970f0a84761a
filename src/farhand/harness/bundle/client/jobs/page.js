// The panel for what goes on between turns: jobs, forwards, and what is remembered.
import { h, occupy, React, ui } from "../harness.js";
import { t } from "../language.js";
import { box } from "../parts.js";
import { Forwards } from "./forwards.js";
import { Jobs } from "./list.js";
import { Remembered } from "./remembered.js";
import { borrowTerminal } from "./xterm.js";

const PANEL = "farhand-jobs";
const TABS = { jobs: Jobs, forwards: Forwards, remembered: Remembered };

/** @typedef {keyof typeof TABS} Tab */

/** @param {any} props */
function JobsPage({ useSessions }) {
  const [tab, setTab] = React.useState(/** @type {Tab} */ ("jobs"));
  const options = /** @type {Tab[]} */ (Object.keys(TABS)).map((value) => ({
    value,
    label: t(`${value}.tab`),
  }));
  const id = `${PANEL}-${tab}`;
  return box(
    "root panel jobs",
    box(
      "stack",
      box("heading", h("h2", null, t("jobs.title"))),
      h(ui.SegmentedControl, { id: PANEL, label: t("jobs.title"), options, value: tab, onChange: setTab }),
      h("div", { role: "tabpanel", id: `${id}-panel`, "aria-labelledby": id }, h(TABS[tab], { useSessions })),
    ),
  );
}

/** @param {any} ctx */
export function offerJobs(ctx) {
  borrowTerminal(ctx);
  occupy(ctx, { name: "main", key: PANEL }, JobsPage);
  occupy(ctx, { name: "sidebar.panellist", id: PANEL, order: 60, label: () => t("jobs.title") }, ({ size }) =>
    h(ui.IconPlayOutlineRegular, { size }),
  );
}
