// A command's row in a conversation, with its server. The harness's own row for `bash` draws all of them.
import { h, occupy, shipped } from "./harness.js";
import { t } from "./language.js";
import { box, clipped, ServerIcon, tag } from "./parts.js";
import { useAnswer } from "./python.js";

const SLOT = "tool.call.toolview";

/** As host/rows.js stores it.
 * @typedef {{server: string, exit_code: number | null, signal: string | null, timed_out: boolean,
 *   skipped: boolean}} End */

/** @param {any} block A call, running or ended. @returns {Record<string, any>} */
function argumentsOf(block) {
  try {
    return JSON.parse((block.call ?? block).argsRaw) ?? {};
  } catch {
    return {}; // the model is still writing them
  }
}

/** Ours stands before any notes in brackets. */
const EXIT_CODE = /(^|\n)\[exit code: \d+\](?=(\n\[.*\])*$)/;

/** @param {End} end */
const hasFailed = ({ exit_code, skipped }) => exit_code !== 0 && !skipped;

/** A result as `bash` words it, with its status last. Of several servers, that is the first failure's.
 * @param {string} text @param {End[]} ends */
function endingInStatus(text, ends) {
  const { exit_code, signal } = ends.find(hasFailed) ?? { exit_code: 0 };
  const status = exit_code === null && signal ? `killed by signal: ${signal}` : `exit code: ${exit_code}`;
  return `${ends.length > 1 ? text : text.replace(EXIT_CODE, "")}\n[${status}]`;
}

/** The same call as if `bash` had made it. With no `ends` to go by, it is shown as plain input and output.
 * @param {any} block @param {string} command @param {End[] | undefined} ends */
function asBash(block, command, ends) {
  const hasEnded = "kind" in block;
  const description = ends || !hasEnded ? command : undefined;
  const call = { name: "bash", argsRaw: JSON.stringify({ description, command }) };
  if (!hasEnded) return { ...block, ...call };
  const content = ends
    ? [{ type: "text", text: endingInStatus(block.content[0].text, ends) }]
    : block.content;
  return { ...block, call: { ...block.call, ...call }, content, meta: { cwd: argumentsOf(block).cwd } };
}

/** @param {End[]} ends */
function verdictOn(ends) {
  if (ends.length === 1) return ends[0].timed_out && tag(t("call.timedOut"), "danger");
  const failed = ends.filter(hasFailed).length;
  return failed > 0 && tag(t("call.summary", { failed, count: ends.length }), "danger");
}

/** @param {import("./harness.js").Child} row @param {string | undefined} server @param {End[]} [ends] */
const onServer = (row, server, ends) =>
  box(
    "call",
    row,
    server && box("call-server", ends && verdictOn(ends), h(ServerIcon, { size: 14 }), clipped(server)),
  );

/** @param {any} ctx */
export function showCommands(ctx) {
  /** @param {any} props @param {any} block */
  const bashRow = (props, block) => {
    const { component, locale } = shipped(ctx, SLOT, Bash, "bash");
    return h(component, { ...props, toolName: "bash", block, t: ctx.locale.bind(locale) });
  };

  /** @param {any} props */
  function Bash(props) {
    const cwd = props.block.meta?.cwd ?? argumentsOf(props.block).workdir;
    const [, server, path] = /^ssh:\/\/([^/]+)(.*)/is.exec(typeof cwd === "string" ? cwd : "") ?? [];
    return onServer(
      bashRow(props, server ? { ...props.block, meta: { cwd: path || "/" } } : props.block),
      server,
    );
  }

  /** @param {any} props */
  function RemoteExec(props) {
    /** @type {End[] | undefined} */
    const ends = props.block.meta?.ends;
    const { server, host, connection, command } = argumentsOf(props.block);
    const named = ends?.length === 1 ? ends[0].server : (server ?? host ?? connection);
    const masked = useAnswer("commands.masked", { command: String(command ?? "") });
    const shown = masked.failure ? command : masked.data;
    // Given the session, the row would name the workspace's folder as the one that the command ran in.
    const row = bashRow({ ...props, useSessions: () => undefined }, asBash(props.block, shown || "…", ends));
    return onServer(row, named && String(named), ends);
  }

  occupy(ctx, { name: SLOT, key: "bash", priority: -1 }, Bash);
  for (const key of ["remote_exec", "ssh_exec"]) occupy(ctx, { name: SLOT, key }, RemoteExec);
}
