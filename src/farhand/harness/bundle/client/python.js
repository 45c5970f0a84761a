// Asking the Python side. host/routes.js carries the question, and farhand/harness/page answers it.
import { React } from "./harness.js";

/** @typedef {{message: string, code?: string, kind?: string | null, fix?: string | null}} Failure */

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

/** @template T @typedef {{data?: T, failure?: Failure, reload: () => void}} Answer */

/**
 * The answer to a question that changes nothing. It has neither `data` nor `failure` while it is awaited.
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
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    async function refresh() {
      const outcome = await ask(method, params, left.signal).then(
        (data) => ({ data }),
        (failure) => ({ data: undefined, failure }),
      );
      if (left.signal.aborted) return;
      setLast({ question, round, ...outcome });
      const delay = againInMs?.(outcome.data);
      // A hidden tab gets no animation frames, so it asks nothing until it is looked at.
      if (delay) timer = setTimeout(() => requestAnimationFrame(refresh), delay);
    }
    refresh();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [question, round]);

  if (last.question !== question) return { reload };
  return { data: last.data, failure: last.round === round ? last.failure : undefined, reload };
}

/** Something that a person does: whether it is under way, and how it failed. */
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
  return { ...state, run, forget: () => setState({}) };
}
