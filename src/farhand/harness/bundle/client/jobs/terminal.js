// A job's terminal, which the person shares with the agent.
import { h, React } from "../harness.js";
import { t } from "../language.js";
import { box, smallButton } from "../parts.js";
import { problem } from "../problems.js";
import { ask, useRecovery } from "../python.js";
import { Xterm } from "./xterm.js";

/** @typedef {import("../python.js").Failure} Failure */

/** Calls go out in order, one at a time. Keys that are typed meanwhile travel together.
 * @param {string} visit @param {(failure: Failure) => void} onFailure */
function keyboardFor(visit, onFailure) {
  let queue = Promise.resolve();
  let waiting = "";
  /** @param {string} method @param {() => object} params */
  function send(method, params) {
    // After a failure nothing more is sent: half a line can do what the whole one would not.
    queue = queue.then(() => ask(`terminals.${method}`, { visit, ...params() }));
    queue.catch(onFailure);
  }
  function takeKeys() {
    const keys = waiting;
    waiting = "";
    return { keys };
  }
  return {
    /** @param {string} keys */
    type(keys) {
      if (!waiting) send("type", takeKeys);
      waiting += keys;
    },
    /** @param {number} rows @param {number} columns */
    resize: (rows, columns) => send("resize", () => ({ rows, columns })),
    leave: () => queue.finally(() => ask("terminals.leave", { visit })).catch(() => {}),
  };
}

/** One stay at the terminal, until it closes or fails.
 * @param {{jobId: string, isOpen: boolean, onEnd: (failure?: Failure) => void}} props */
function Visit({ jobId, isOpen, onEnd }) {
  const [output, setOutput] = React.useState(
    /** @type {import("./xterm.js").Output | undefined} */ (undefined),
  );
  const [keyboard, setKeyboard] = React.useState(/** @type {ReturnType<typeof keyboardFor> | null} */ (null));
  React.useEffect(() => {
    const left = new AbortController();
    /** @param {Failure} [failure] */
    const end = (failure) => left.signal.aborted || onEnd(failure);
    let revision = 0;
    /** @param {string} text @returns {Promise<void>} */
    const draw = (text) => new Promise((onDrawn) => setOutput({ text, revision: ++revision, onDrawn }));
    async function stay() {
      const { visit, output } = await ask("terminals.attach", { job_id: jobId });
      const keyboard = keyboardFor(visit, end);
      if (left.signal.aborted) return keyboard.leave();
      left.signal.addEventListener("abort", keyboard.leave);
      setKeyboard(keyboard);
      for (let text = output; text !== null; text = await ask("terminals.read", { visit }, left.signal)) {
        if (text) await draw(text);
      }
      end();
      await keyboard.leave();
    }
    stay().catch(end);
    return () => left.abort();
  }, [jobId]);
  return h(Xterm, {
    output,
    isOpen: isOpen && keyboard !== null,
    onKeys: (keys) => keyboard?.type(keys),
    onResize: (rows, columns) => keyboard?.resize(rows, columns),
  });
}

/** The terminal takes Escape and Tab, so Shift+Escape is the way out of it.
 * @param {import("react").KeyboardEvent<HTMLElement>} event */
function leaveOnShiftEscape(event) {
  if (event.key !== "Escape" || !event.shiftKey) return;
  event.stopPropagation();
  event.currentTarget.closest("[role=dialog]")?.querySelector("button")?.focus();
}

/** @param {{job: import("./job.js").Job}} props */
export function Terminal({ job }) {
  const [count, setCount] = React.useState(0);
  const [end, setEnd] = React.useState(/** @type {{failure?: Failure} | null} */ (null));
  function attachAgain() {
    setEnd(null);
    setCount(count + 1);
  }
  useRecovery(end?.failure, attachAgain);
  React.useEffect(() => {
    if (job.state === "running" && end?.failure) attachAgain(); // the list has found its server again
  }, [job.state]);
  const hasEnded = job.state === "finished" || job.state === "gone";
  const onEnd = (/** @type {Failure | undefined} */ failure) => setEnd({ failure });
  return box(
    "stack",
    h(
      "div",
      { className: "fh-terminal", onKeyDownCapture: leaveOnShiftEscape },
      h(Visit, { key: count, jobId: job.id, isOpen: !end, onEnd }),
    ),
    !hasEnded && problem(end?.failure, attachAgain),
    box(
      "row",
      h(
        "p",
        { className: "fh-hint fh-grow", role: "status" },
        t(end ? "jobs.terminalLeft" : "jobs.terminalHint"),
      ),
      end && !end.failure && !hasEnded && smallButton(t("jobs.attachAgain"), attachAgain),
    ),
  );
}
