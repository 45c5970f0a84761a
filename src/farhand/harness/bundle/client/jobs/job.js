// One job: how it stands, the end of its output, and what can be done with it.
import { h, React } from "../harness.js";
import { Ago, t } from "../language.js";
import { box, clipped, Dialog, smallButton, tag } from "../parts.js";
import { problem } from "../problems.js";
import { ask, useAction } from "../python.js";
import { card } from "./cards.js";
import { Ports } from "./forwards.js";
import { Log } from "./log.js";
import { Terminal } from "./terminal.js";

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} server
 * @property {string} command
 * @property {string} cwd
 * @property {string} started
 * @property {"asking" | "running" | "finished" | "gone" | "unknown"} state
 * @property {number | null} exit_code
 * @property {boolean} was_stopped
 * @property {boolean} processes_remain
 * @property {boolean} is_active
 * @property {boolean} is_over
 * @property {boolean} terminal
 * @property {number[]} ports
 * @property {number | null} log_bytes
 * @property {string} output
 * @property {boolean} is_output_cut
 * @property {string | null} note
 */

const TONES = { asking: "quiet", running: "info", finished: "success", gone: "warning", unknown: "warning" };
const VIEWS = { log: Log, terminal: Terminal };

/** @param {Job} job */
function stateTag(job) {
  if (job.was_stopped) return tag(t("jobs.stopped"));
  if (job.exit_code) return tag(t("exitCode", { code: job.exit_code }), "danger");
  return tag(t(`jobs.${job.state}`), TONES[job.state]);
}

/** @param {Job} job */
const place = (job) => clipped(`ssh://${job.server}${job.cwd}`);

/** @param {{job: Job, view: keyof typeof VIEWS, onClose: () => void}} props */
const JobDialog = ({ job, view, onClose }) =>
  h(
    Dialog,
    { title: t(`jobs.${view}`), size: "wide", onClose },
    box(
      "stack",
      box("row", clipped(job.command.replaceAll("\n", " "), "code grow"), stateTag(job)),
      box("meta", place(job)),
      h(VIEWS[view], { job }),
    ),
  );

/** @param {{job: Job, onChanged: () => void}} props */
export function JobCard({ job, onChanged }) {
  const [view, setView] = React.useState(/** @type {keyof typeof VIEWS | null} */ (null));
  const { busy, failure, run, forget } = useAction();
  const isUnknown = job.state === "unknown";
  React.useEffect(() => {
    if (!isUnknown) forget(); // the card now says how it stands
  }, [isUnknown, job.is_over]);
  /** @param {string} method */
  const act = (method) => () => run(() => ask(method, { job_id: job.id }).then(onChanged));
  return card(
    job.command,
    box(
      "row job-head",
      h("code", { className: "fh-command fh-grow" }, job.command),
      stateTag(job),
      job.processes_remain && tag(t("jobs.processesRemain"), "warning"),
      job.terminal && job.state === "running" && smallButton(t("jobs.terminal"), () => setView("terminal")),
      Boolean(job.log_bytes) && smallButton(t("jobs.log"), () => setView("log")),
      job.is_active && smallButton(busy ? t("jobs.stopping") : t("jobs.stop"), act("jobs.stop")),
      isUnknown && smallButton(t("retry"), act("jobs.retry")),
      !job.is_active && job.state !== "asking" && smallButton(t("jobs.forget"), act("jobs.forget")),
    ),
    box("meta", place(job), h(Ago, { time: job.started }), h("span", null, job.id)),
    job.ports.length > 0 && h(Ports, { server: job.server, ports: job.ports }),
    job.note && !(isUnknown && failure) && h("p", { className: "fh-hint" }, job.note),
    job.output && box("output", h("pre", null, job.output)),
    job.is_output_cut && h("p", { className: "fh-hint" }, t("jobs.onlyTheEnd")),
    problem(failure),
    view && h(JobDialog, { job, view, onClose: () => setView(null) }),
  );
}
