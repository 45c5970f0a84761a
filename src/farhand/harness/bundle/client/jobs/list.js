// The jobs on every server, as they stand now.
import { h, React, ui } from "../harness.js";
import { t } from "../language.js";
import { box, button } from "../parts.js";
import { answered, problem } from "../problems.js";
import { ask, useAction, useAnswer } from "../python.js";
import { cards, intro, REFRESH_MS } from "./cards.js";
import { JobCard } from "./job.js";

const JOBS_AT_FIRST = 100;

/** @typedef {import("./job.js").Job} Job */

export function Jobs() {
  const [limit, setLimit] = React.useState(JOBS_AT_FIRST);
  /** @type {import("../python.js").Answer<Job[]>} */
  const jobs = useAnswer("jobs.list", { limit }, () => REFRESH_MS);
  const mayHaveMore = (jobs.data?.length ?? 0) >= limit;
  const { busy, failure, run } = useAction();
  const forget = button(t("jobs.forgetFinished"), () => run(() => ask("jobs.forget").then(jobs.reload)), {
    disabled: busy || !(mayHaveMore || jobs.data?.some((job) => job.is_over)),
  });
  /** @param {Job} job */
  const shown = (job) => h(JobCard, { key: job.id, job, onChanged: jobs.reload });
  return box(
    "stack",
    intro(t("jobs.intro"), forget),
    problem(failure),
    answered(jobs, (all) => cards(all.map(shown), ui.IconPlayOutlineRegular, t("jobs.none"))),
    mayHaveMore && button(t("jobs.showOlder"), () => setLimit(limit * 2)),
  );
}
