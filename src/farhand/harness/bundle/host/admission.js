// Python's say before and after each of the harness's own tool calls that involves a server.
import { call, tell } from "./bridge.js";
import {
  beginTurn,
  conversationHandlers,
  describeConversation,
  toolCall,
  workingDirectory,
} from "./conversation.js";
import { readLines } from "./large-files.js";
import { isRemote } from "./paths.js";
import { withRemotePathsAsUrls } from "./spelling.js";

/** Python's answer. `harness/admission.py` says what each part is for.
 * @typedef {{note?: string, ticket?: string, asksWider?: boolean, widerQuestion?: string,
 *   cwd?: string, readsLines?: boolean, isGuessed?: boolean,
 *   foreseen?: import("./conversation.js").Foreseen[], text?: string}} Admitted */

const PATH_ARGUMENTS = ["file_path", "path", "workdir", "cd", "cwd"];

/** @param {{workspace?: string, cwd: string}} conversation @param {any} args */
function involvesAServer({ workspace, cwd }, args) {
  const paths = [workspace, cwd, ...PATH_ARGUMENTS.map((name) => args?.[name])];
  return paths.some((path) => typeof path === "string" && isRemote(path, cwd));
}

/** @param {any} ctx @param {any} exec */
function describeCall(ctx, exec) {
  return { conversation: describeConversation(ctx, exec), tool: exec.name, arguments: exec.arguments ?? {} };
}

/** @param {any} ctx */
export function admitToolCalls(ctx) {
  /** @type {WeakMap<object, Admitted>} */
  const admitted = new WeakMap();

  ctx.on("tools/pre-execute", async (/** @type {any} */ exec, /** @type {() => unknown} */ next) => {
    const params = describeCall(ctx, exec);
    if (!involvesAServer(params.conversation, exec.arguments)) return next();
    try {
      const options = { signal: exec.signal, on: conversationHandlers(ctx, exec) };
      admitted.set(exec, await call("admit", { ...params, may_guess: true }, options));
    } catch (/** @type {any} */ error) {
      return { kind: "deny", reason: error.message };
    }
    return next();
  });

  ctx.on("tools/execute", async (/** @type {any} */ exec, /** @type {() => unknown} */ next) => {
    const admission = admitted.get(exec);
    if (!admission) return toolCall.run({ ctx, exec }, next);
    const { ticket, asksWider, widerQuestion, cwd, foreseen, isGuessed, readsLines } = admission;
    if (cwd) exec.arguments = { ...exec.arguments, cwd }; // it would take an ssh:// path for a relative one
    const read = readsLines && (await readLines(ctx, exec));
    if (read) {
      admission.text = read.text;
      return { isError: false, value: read.value };
    }
    /** @type {NonNullable<ReturnType<typeof toolCall.getStore>>} */
    const running = { ctx, exec, ticket, widerQuestion, foreseen, isGuessed };
    try {
      return withRemotePathsAsUrls(exec.name, await toolCall.run(running, next));
    } finally {
      running.foreseen = undefined;
      if (asksWider) {
        const answer = running.answer ?? (exec.signal.aborted ? "cancelled" : undefined);
        const on = conversationHandlers(ctx, exec);
        await call("wider", { ...describeCall(ctx, exec), answer }, { on }).catch(() => {});
      }
    }
  });

  ctx.on(
    "tools/post-execute",
    async (/** @type {any} */ exec, /** @type {any} */ result, /** @type {any} */ next) => {
      const decision = await next();
      const { note, text } = admitted.get(exec) ?? {};
      if (!(note || text) || decision.kind !== "accept" || "value" in decision) return decision;
      if (text) return { ...decision, content: [{ type: "text", text }] };
      return {
        ...decision,
        content: [...(decision.content ?? result.content), { type: "text", text: note }],
      };
    },
  );

  ctx.on("session/event", (/** @type {any} */ session, /** @type {any} */ event) => {
    if (event.type !== "turn/start") return;
    beginTurn(session, event.data.turn);
    const cwd = workingDirectory(ctx, session);
    if (isRemote(cwd)) tell("turn", { cwd });
  });

  // The desktop tools take no input while any prompt is open, the harness's own included.
  const whileAsking = async (/** @type {any} */ request, /** @type {() => Promise<string>} */ next) => {
    const running = toolCall.getStore();
    // A wider mode is the first thing that a tool asks for. The harness would show only the model's reason.
    if (running?.widerQuestion && !running.answer) {
      request.reason = running.widerQuestion;
      delete request.displayReason;
    }
    const answered = new AbortController();
    call("approval", {}, { signal: answered.signal }).catch(() => {});
    try {
      const answer = await next();
      if (running) running.answer ??= answer;
      return answer;
    } finally {
      answered.abort();
    }
  };
  ctx.on("approval/request", whileAsking, { prepend: true });
}
