// Asking the Python side. host/routes.js carries the question, and farhand/harness/page answers it.
import { React } from "./harness.js";

const RECOVERY_MS = 3000;
const SETUP_FAILED = "FARHAND_SETUP_FAILED";

/** @typedef {{message: string, code?: string, kind?: string | null, fix?: string | null,
 *   alias?: string | null}} Failure */

/** @param {string} method @param {object} [params] @param {AbortSignal} [signal] Stops the waiting only.
 * @returns {Promise<any>} Rejects with a `Failure`. */
export async function ask(method, params = {}, signal) {
  const headers = { "content-type": "application/json" };
  const body = JSON.stringify({ method, params });
  let answer;
  try {
    const response = await fetch("api/farhand/call", { method: "POST", headers, body, signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    answer = await response.json();
  } catch (error) {
    answer = { error: { message: /** @type {Error} */ (error).message, code: "FARHAND_NO_HARNESS" } };
  }
  if (answer.error) throw Object.assign(new Error(), answer.error);
  return answer.result;
}

/** A hidden tab gets no animation frames, so it asks nothing until it is looked at.
 * @param {number} delay @param {AbortSignal} signal @param {() => unknown} work */
function later(delay, signal, work) {
  setTimeout(() => requestAnimationFrame(() => signal.aborted || work()), delay);
}

/** For a failure that says who is out of reach: a way to find out whether they are back.
 * @param {Failure} failure @returns {(() => Promise<boolean>) | undefined} */
function probeFor({ code, alias }) {
  if (code === "FARHAND_NO_HARNESS" || code === "FARHAND_DOWN" || code === SETUP_FAILED)
    return () => ask("settings.read").then(() => true);
  if (code !== "FARHAND_CONNECT_FAILED" || !alias) return undefined;
  // If it answers from the start, what failed was a second login, such as a forward's.
  let wasSilent = false;
  return async () => {
    const answers = await ask("servers.answers", { alias });
    wasSilent ||= !answers;
    return answers && wasSilent;
  };
}

/** Calls `onRecovered` once a failure is no longer true.
 * @param {Failure | undefined} failure @param {() => void} onRecovered */
export function useRecovery(failure, onRecovered) {
  React.useEffect(() => {
    const isBack = failure && probeFor(failure);
    if (!isBack) return;
    const left = new AbortController();
    const look = async () => {
      if (!(await isBack().catch(() => false))) later(RECOVERY_MS, left.signal, look);
      else later(0, left.signal, onRecovered);
    };
    later(failure.alias ? 0 : RECOVERY_MS, left.signal, look);
    return () => left.abort();
  }, [failure]);
}

/** @template T @typedef {{data?: T, failure?: Failure, reload: () => void}} Answer */

/**
 * The answer to a question that changes nothing. It has neither `data` nor `failure` while it is awaited.
 * After a failure it is asked again as soon as that is no longer true.
 * @param {string} method
 * @param {object} [params]
 * @param {(data: any) => number | false} [againInMs] When to ask again, given the last answer.
 * @returns {Answer<any>}
 */
export function useAnswer(method, params = {}, againInMs) {
  const question = JSON.stringify([method, params]);
  const [round, reload] = React.useReducer((count) => count + 1, 0);
  const [last, setLast] = React.useState(/** @type {Record<string, any>} */ ({}));

  React.useEffect(() => {
    const left = new AbortController();
    async function refresh() {
      /** @type {{data?: any, failure?: Failure}} */
      const outcome = await ask(method, params, left.signal).then(
        (data) => ({ data }),
        (failure) => ({ failure }),
      );
      if (left.signal.aborted) return;
      if (outcome.failure?.code === "FARHAND_SETTING_UP") return later(RECOVERY_MS, left.signal, refresh);
      setLast({ question, round, ...outcome });
      const delay = outcome.failure?.code === "FARHAND_LINK_LOST" ? RECOVERY_MS : againInMs?.(outcome.data);
      if (delay) later(delay, left.signal, refresh);
    }
    refresh();
    return () => left.abort();
  }, [question, round]);

  const isCurrent = last.question === question;
  const failure = isCurrent && last.round === round ? last.failure : undefined;
  useRecovery(failure, reload);
  const retry = failure?.code === SETUP_FAILED ? () => ask("setup.retry").then(reload, reload) : reload;
  return { data: isCurrent ? last.data : undefined, failure, reload: retry };
}

/** Something that a person does: whether it is under way, and how it failed, while that is true. */
export function useAction() {
  const [state, setState] = React.useState(/** @type {{busy?: boolean, failure?: Failure}} */ ({}));
  /** @param {() => Promise<unknown>} work */
  async function run(work) {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await work();
      setState({});
    } catch (failure) {
      setState({ failure: /** @type {Failure} */ (failure) });
    }
  }
  const forget = () => setState(({ busy }) => ({ busy }));
  useRecovery(state.failure, forget);
  return { ...state, run, forget };
}
