// A job's log, a window at a time. What lies outside the window is counted.
import { h, React } from "../harness.js";
import { language, t } from "../language.js";
import { box, smallButton } from "../parts.js";
import { answered } from "../problems.js";
import { useAnswer } from "../python.js";

const NEAR_PIXELS = 24;

/** @typedef {{text: string, start: number, end: number, size: number}} Window */
/** @typedef {{start?: number, end?: number}} Where With neither, the end of the log, wherever that is. */

/** @param {"jobs.bytesBefore" | "jobs.bytesAfter"} phrase @param {number} bytes
 * @param {import("../harness.js").Child[]} ways To them. */
const leftOut = (phrase, bytes, ...ways) =>
  bytes > 0 &&
  box(
    "row",
    h("p", { className: "fh-hint fh-grow" }, t(phrase, { bytes: bytes.toLocaleString(language()) })),
    ...ways,
  );

/** @param {{job: import("./job.js").Job}} props */
export function Log({ job }) {
  const [where, setWhere] = React.useState(/** @type {Where} */ ({}));
  const [isAtBottom, setAtBottom] = React.useState(true);
  /** @type {import("../python.js").Answer<Window>} */
  const answer = useAnswer("jobs.log", { job_id: job.id, ...where });
  const { data, reload } = answer;
  const size = Math.max(job.log_bytes ?? 0, data?.size ?? 0);

  // It follows the job only while that moves nothing which the person is reading.
  const isFollowing = isAtBottom && !("start" in where || "end" in where);
  const isBehind = data !== undefined && data.size < size;
  React.useEffect(() => {
    if (isFollowing && isBehind) reload();
  }, [isFollowing, isBehind, data]);

  /** @param {string} label @param {Where} to */
  const go = (label, to) =>
    smallButton(label, () => {
      setWhere(to);
      setAtBottom(!("start" in to));
      reload();
    });
  const ref = React.useCallback(
    (/** @type {HTMLElement | null} */ lines) => {
      if (isAtBottom) lines?.scrollTo(0, lines.scrollHeight);
      if (!lines?.closest("[role=dialog]")?.contains(document.activeElement)) lines?.focus();
    },
    [data],
  );
  /** @param {import("react").UIEvent} event */
  const onScroll = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
    setAtBottom(scrollHeight - scrollTop - clientHeight < NEAR_PIXELS);

  return box(
    "log job-log",
    answered(answer, ({ text, start, end }) =>
      h(
        React.Fragment,
        null,
        leftOut(
          "jobs.bytesBefore",
          start,
          go(t("log.start"), { start: 0 }),
          go(t("log.earlier"), { end: start }),
        ),
        h("pre", { className: "fh-log-lines", role: "log", tabIndex: 0, ref, onScroll }, text),
        !isFollowing &&
          leftOut("jobs.bytesAfter", size - end, go(t("log.later"), { start: end }), go(t("log.end"), {})),
        job.terminal && h("p", { className: "fh-hint" }, t("jobs.noScreens")),
      ),
    ),
  );
}
