// Saying that a server cannot be reached, and why: beside its files, and in the composer's @ menu.
import { h, React, ui } from "./harness.js";
import { t } from "./language.js";
import { Dialog, tag, waiting } from "./parts.js";
import { headingOf, problem } from "./problems.js";
import { ask, useAnswer } from "./python.js";

/** @param {{path: string, alias: string, onClose: () => void}} props */
function Reason({ path, alias, onClose }) {
  const [again, setAgain] = React.useState(false);
  const { data, failure, reload } = useAnswer(again ? "folders.retry" : "folders.reach", { path });
  React.useEffect(() => {
    if (data === null) onClose();
  }, [data]);
  return h(
    Dialog,
    { title: t("place.lostTitle", { alias }), onClose },
    problem(failure, again ? reload : () => setAgain(true)) ?? waiting(t("folders.reading", { alias })),
  );
}

/** @param {{path: string, place: import("./places.js").Place}} props */
export function Outage({ path, place: { alias, lost } }) {
  const [isOpen, setOpen] = React.useState(false);
  const props = { type: "button", className: "fh-outage", onClick: () => setOpen(true) };
  return h(
    React.Fragment,
    null,
    h("span", { role: "status" }, lost && h("button", props, tag(t("place.lost"), "warning"))),
    isOpen && h(Reason, { path, alias, onClose: () => setOpen(false) }),
  );
}

/** The harness takes a search for files that failed for one that found none. Picking our row tries again.
 * @param {any} ctx A context that has `inputTriggers` and `sessions`. */
export function explainMissingFiles(ctx) {
  const source = {
    trigger: "@",
    name: "farhand-outage",
    showGroupTitle: false,
    order: -0.5, // after the servers, and before the conversations
    /** @param {{sessionId: string}} session @param {{signal: AbortSignal}} typed */
    async candidates({ sessionId }, { signal }) {
      const path = ctx.sessions.list.getSnapshot().byId[sessionId]?.cwd ?? "";
      const place = await ask("folders.place", { path }, signal).catch(() => null);
      const failure = place && (await ask("folders.reach", { path }, signal).catch((failure) => failure));
      if (!failure) return [];
      return [
        {
          section: t("place.noFiles", { alias: place.alias }),
          name: headingOf(failure),
          description: failure.message,
          icon: ui.IconWarningOutlineRegular,
          value: path,
        },
      ];
    },
    /** @param {{candidate: {value: string}}} picked */
    onPick: ({ candidate }) => void ask("folders.retry", { path: candidate.value }).catch(() => {}),
  };
  ctx.effect(() => ctx.inputTriggers.registerSource(source));
}
