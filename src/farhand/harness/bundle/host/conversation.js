// The conversation behind a tool call: what Python needs to know of it, and what Python may ask of it.
import { AsyncLocalStorage } from "node:async_hooks";
import * as sessions from "@deepseek-ai/dsh-session";

/** @typedef {{path?: string, target: {targetKey: string}, info?: object | null}} Foreseen */

/** Providers are not told who calls them, so the running tool call is carried here.
 * @type {AsyncLocalStorage<{ctx: any, exec: any, ticket?: string, widerQuestion?: string, answer?: string,
 *   foreseen?: Foreseen[], isGuessed?: boolean}>} */
export const toolCall = new AsyncLocalStorage();

/** Each session's latest turn, as its conversation and number. A subagent works in its parent's.
 * @type {Map<string, [string, number]>} */
const turns = new Map();

/** @param {any} session @param {number} number */
export function beginTurn({ id, header }, number) {
  turns.set(id, (header.origin === "subagent" && turns.get(header.parentSession)) || [id, number]);
}

/** @param {any} ctx @param {any} session @returns {string} */
export function workingDirectory(ctx, session) {
  return (session && ctx.get("workingDirectory")?.get(session)) ?? session?.header.cwd ?? process.cwd();
}

/** @param {any} ctx @param {any} exec */
export function describeConversation(ctx, exec) {
  const session = exec.agent?.session;
  return {
    id: session?.id,
    turn: turns.get(session?.id),
    mode: ctx.get("sandboxPolicy")?.resolve(session ? { session } : {}).mode,
    workspace: session?.header.cwd,
    cwd: workingDirectory(ctx, session),
  };
}

/** @param {any} ctx @param {any} exec @param {string} reason */
async function ask(ctx, { agent, name, callId, signal }, reason) {
  const approval = ctx.get("approval");
  // In these two cases the harness answers "rejected" without having asked anyone.
  if (agent.session.header.origin === "subagent" || approval.effectivePolicy(agent.session) === "never") {
    return "unavailable";
  }
  return approval.request({ agent, toolName: name, callId, reason, signal });
}

/** @param {any} ctx @param {any} exec @param {Record<string, string>} question @param {AbortSignal} signal */
async function classify(ctx, exec, { provider, model, instructions, text }, signal) {
  const messages = [{ role: "user", content: [{ type: "text", text }] }];
  const request = {
    provider,
    model,
    system: instructions,
    messages,
    sessionId: exec.agent?.session.id,
    signal,
  };
  let reply = "";
  for await (const chunk of ctx.get("llm").stream(request)) {
    if (chunk.type === "text-delta") reply += chunk.text;
    if (chunk.type === "finish" && chunk.reason.kind === "stop") return reply;
  }
  return null;
}

/** Handlers for a call made on a conversation's behalf. One that throws answers "I do not know".
 * @param {any} ctx @param {any} exec @returns {Record<string, (data: any) => unknown>} */
export function conversationHandlers(ctx, exec) {
  return {
    ask: (reason) => ask(ctx, exec, reason),
    classify: (question) =>
      classify(ctx, exec, question, AbortSignal.any([exec.signal, AbortSignal.timeout(question.timeout_ms)])),
    record: (entry) => sessions.appendPluginRecord(exec.agent.session, "plugin:farhand/exec", entry),
  };
}

/** What Python is told of the tool call that is running, if there is one, and how it can reach its conversation. */
export function currentToolCall(caller = toolCall.getStore()) {
  if (!caller) return undefined;
  const { ctx, exec, ticket } = caller;
  const conversation = describeConversation(ctx, exec);
  return { conversation, ticket, tool: exec.name, on: conversationHandlers(ctx, exec) };
}
