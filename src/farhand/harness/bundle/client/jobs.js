// The jobs on every server, as they stand now.
import { h, React, ui } from "./harness.js";
import { ago, moment, t } from "./language.js";
import { box, button, heading, smallButton, tag } from "./parts.js";
import { answered, problem } from "./problems.js";
import { ask, useAction, useAnswer } from "./python.js";

const REFRESH_MS = 1500;
const JOBS_AT_FIRST = 100;

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} server
 * @property {string} command
 * @property {string} cwd
 * @property {string} started
 * @property {"asking" | "running" | "finished" | "gone" | "unknown"} state
 * @property {number | null} exit_code
 * @property {boolean} processes_remain
 * @property {boolean} is_active
 * @property {boolean} is_over
 * @property {string} output
 * @property {string | null} note
 */

const TONES = { asking: "quiet", running: "info", finished: "success", gone: "warning", unknown: "warning" };

/** @param {{job: Job, onChanged: () => void}} props */
function JobCard({ job, onChanged }) {
  const { busy, failure, run } = useAction();
  /** @param {string} method */
  const act = (method) => () => run(() => ask(method, { job_id: job.id }).then(onChanged));
  const state = job.exit_code
    ? tag(t("exitCode", { code: job.exit_code }), "danger")
    : tag(t(`jobs.${job.state}`), TONES[job.state]);
  return h(
    "li",
    { className: "fh-card", "aria-label": job.command },
    box(
      "row",
      h("code", { className: "fh-command fh-grow" }, job.command),
      state,
      job.processes_remain && tag(t("jobs.processesRemain"), "warning"),
      job.is_active && smallButton(busy ? t("jobs.stopping") : t("jobs.stop"), act("jobs.stop")),
      !job.is_active && job.state !== "asking" && smallButton(t("jobs.forget"), act("jobs.forget")),
    ),
    box(
      "meta",
      h("span", null, `${job.server}:${job.cwd}`),
      h("time", { dateTime: job.started, title: moment(job.started) }, ago(job.started)),
      h("span", null, job.id),
    ),
    job.note && h("p", { className: "fh-hint" }, job.note),
    job.output && box("output", h("pre", null, job.output)),
    problem(failure),
  );
}

export function JobsPage() {
  const [limit, setLimit] = React.useState(JOBS_AT_FIRST);
  /** @type {import("./python.js").Answer<Job[]>} */
  const jobs = useAnswer("jobs.list", { limit }, () => REFRESH_MS);
  const mayHaveMore = (jobs.data?.length ?? 0) >= limit;
  const { busy, failure, run } = useAction();
  const forget = button(t("jobs.forgetFinished"), () => run(() => ask("jobs.forget").then(jobs.reload)), {
    disabled: busy || !(mayHaveMore || jobs.data?.some((job) => job.is_over)),
  });
  /** @param {Job[]} all */
  const cards = (all) =>
    all.length
      ? h(
          "ul",
          { className: "fh-cards" },
          all.map((job) => h(JobCard, { key: job.id, job, onChanged: jobs.reload })),
        )
      : box("empty", h(ui.IconPlayOutlineRegular, { size: 28 }), t("jobs.none"));
  return box(
    "root panel",
    box(
      "stack",
      box("row", heading(t("jobs.title"), t("jobs.intro")), forget),
      problem(failure),
      answered(jobs, cards),
      mayHaveMore && button(t("jobs.showOlder"), () => setLimit(limit * 2)),
    ),
  );
}
