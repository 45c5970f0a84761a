// The progress of the plugin's own set-up, which host/setup.js runs on the first start after `dsh plugin add`.
import { noteSettings } from "./enabled.js";
import { h, occupy, React, ui } from "./harness.js";
import { t, translated } from "./language.js";
import { box, classes, iconButton } from "./parts.js";
import { problem } from "./problems.js";
import { ask, useAnswer } from "./python.js";

const AGAIN_IN_MS = 500;

/** @param {{step?: string, failure?: object}} [state] */
const isDone = (state) => Boolean(state && !state.step && !state.failure);

/** What the page offers depends on the settings, which only Python can read. */
const offerScreens = () =>
  ask("settings.read").then(
    ({ values }) => noteSettings(values),
    () => {},
  );

/** @param {{step: string, detail?: string}} state */
const progress = ({ step, detail }) =>
  h(
    "div",
    { role: "status" },
    box("row", h(ui.StateDot, { state: "ongoing" }), t("setup.title")),
    h("p", { className: "fh-hint" }, translated(`setup.${step}`)),
    h("p", { className: "fh-hint" }, t("setup.meanwhile")),
    detail && h("p", { className: classes("hint clip setup-detail"), "aria-hidden": true }, detail),
  );

function Setup() {
  const { data, reload } = useAnswer("setup.state", {}, (state) => !isDone(state) && AGAIN_IN_MS);
  const [isHidden, setHidden] = React.useState(false);
  const { step, failure } = data ?? {};
  const isReady = isDone(data);
  React.useEffect(() => void (isReady && offerScreens()), [isReady]);
  React.useEffect(() => void (failure && setHidden(false)), [failure?.message]);

  if (isHidden || !(step || failure)) return null;
  return h(
    "section",
    { className: classes("root setup"), "aria-label": t("setup.title") },
    box("grow", problem(failure, () => ask("setup.retry").then(reload, reload)) ?? progress(data)),
    iconButton(t("close"), ui.IconCloseOutlineRegular, () => setHidden(true)),
  );
}

/** @param {any} ctx */
export function showSetup(ctx) {
  occupy(ctx, { name: "shell.overlay", id: "farhand-setup" }, Setup);
}
