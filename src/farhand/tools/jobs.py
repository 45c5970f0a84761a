"""`remote_job`: commands that go on after the conversation has ended."""

from collections import Counter
from dataclasses import asdict
from typing import Any, Literal

from pydantic import Field

from farhand.client.client import Client
from farhand.client.jobs import TOOL
from farhand.errors import InputError
from farhand.gate.redaction import redact
from farhand.jobs.job import NAMED_AT_MOST, Job, describe_forgetting, last_line
from farhand.jobs.reading import News
from farhand.output.redraws import as_last_drawn
from farhand.text import visible
from farhand.tools.commands import Unconfined
from farhand.tools.outcomes import WAY_OUT
from farhand.tools.tool import Arguments, Result, Tool

_LINE_WIDTH = 200
_LONGEST_WAIT_MS = 86_400_000


class RemoteJob(Arguments):
    action: Literal["start", "list", "log", "wait", "send", "stop", "forget"]
    server: str | None = Field(
        None,
        description="start: its alias; by default the workspace's. list, forget: only this server's jobs.",
    )
    command: str | None = Field(None, description="start: run by bash, or by sh. It needs no nohup and no &.")
    cwd: str | None = Field(
        None, description="start: by default the workspace if it is on that server, else the login's home."
    )
    id: str | None = Field(None, description="The job. For forget: only this one, not all ended ones.")
    offset: int | None = Field(
        None, ge=0, description="log: read from this byte on. Default: show the end of the log."
    )
    tail: int | None = Field(None, ge=0, description="log: only this many of the last lines.")
    terminal: bool = Field(
        False,
        description="start: on a terminal, for a debugger, a REPL, a prompt or a full-screen program. "
        "Without a command, a shell.",
    )
    unconfined: Unconfined = False
    text: str | None = Field(
        None,
        description="send: typed as it is. End a line with \\n. Keys are control characters: "
        "\\u0003 is Ctrl-C, \\u0004 Ctrl-D, \\u001b Escape, \\u001b[A Up.",
    )
    until: str | None = Field(
        None, description="wait: return once this regex matches output that you have not been given yet."
    )
    timeout_ms: int | None = Field(
        None, gt=0, le=_LONGEST_WAIT_MS, description="wait, send: return after this long. The job goes on."
    )

    def required(self, name: Literal["command", "id"]) -> str:
        if not (value := getattr(self, name) or "").strip():
            raise InputError(f"The action {self.action} needs `{name}`.")
        return value


def _facts(job: Job) -> dict[str, Any]:
    return job.model_dump(mode="json") | {"latest_output": redact(as_last_drawn(job.latest_output))}


def _with_sandbox(client: Client, job: Job, result: Result, output: str = "") -> Result:
    if not job.sandbox:
        return result
    confinement = job.sandbox.after(output, has_failed=bool(job.exit_code))
    note = client.commands.sandbox_note(job.server, confinement, WAY_OUT.format("start it again"))
    return Result(
        f"{result.text}\n{note}" if note else result.text, result.data | {"sandbox": asdict(confinement)}
    )


async def _start(client: Client, arguments: RemoteJob) -> Result:
    command = arguments.command or "" if arguments.terminal else arguments.required("command")
    job = await client.jobs.start(
        arguments.server, command, arguments.cwd, terminal=arguments.terminal, unconfined=arguments.unconfined
    )
    advice = "Use wait for its prompt, and send to type." * job.terminal
    said = [f"Started job {job.id} on {job.server}, in {job.cwd}.", job.note, advice]
    return _with_sandbox(client, job, Result(" ".join(filter(None, said)), _facts(job)))


async def _list(client: Client, arguments: RemoteJob) -> Result:
    jobs = await client.jobs.list(arguments.server or None)
    older = jobs[:-NAMED_AT_MOST]
    named = [*(job for job in older if job.is_active), *jobs[-NAMED_AT_MOST:]]
    left_out = Counter(job.state for job in older if not job.is_active)
    lines = [f"Not shown: {count} older jobs that are {state}." for state, count in left_out.items()]
    for job in named:
        last = last_line(redact(as_last_drawn(job.latest_output)))
        lines += [
            visible(job.summary, keep="\n"),
            f"  started {job.started:%Y-%m-%d %H:%M} UTC: {visible(job.command[:_LINE_WIDTH])}",
        ]
        lines += [f"  last output: {visible(last[-_LINE_WIDTH:])}"] if last else []
    return Result("\n".join(lines) or "No jobs.", {"jobs": [_facts(job) for job in jobs]})


async def _log(client: Client, arguments: RemoteJob) -> Result:
    length = client.config.settings.output_max_bytes
    if arguments.offset is not None and arguments.tail is not None:
        raise InputError("Give `offset` or `tail`, not both.")
    log, output = await client.jobs.redacted_log(
        arguments.required("id"), arguments.offset, length, arguments.tail
    )
    extent = f"Log bytes {log.offset} to {log.next_offset} of {log.job.log_bytes or 0}"
    advice = "" if log.is_last else f"; for what follows, give offset {log.next_offset}"
    result = Result(
        f"{log.job.summary}\n{extent}{advice}.\n{output}",
        _facts(log.job) | {"output": output, "offset": log.offset, "next_offset": log.next_offset},
    )
    return _with_sandbox(client, log.job, result, output)


def _news(client: Client, news: News, *remarks: str) -> Result:
    skipped = f"The {news.skipped} bytes before offset {news.offset} are left out; log has them."
    heading = "Its screen:" if news.is_screen else "New output:" if news.output else "No new output."
    said = " ".join(filter(None, [news.job.summary, *remarks, skipped * bool(news.skipped), heading]))
    facts = {name: value for name, value in news._asdict().items() if name != "job"}
    result = Result(f"{said}\n{news.output}".removesuffix("\n"), _facts(news.job) | facts)
    return _with_sandbox(client, news.job, result, news.output)


async def _wait(client: Client, arguments: RemoteJob) -> Result:
    timeout_ms = arguments.timeout_ms or client.config.settings.exec_timeout_ms
    news = await client.jobs.wait(arguments.required("id"), arguments.until, timeout_ms)
    timed_out = not (news.matched or news.job.has_ended)
    matching = "`until` matched." if news.matched else "`until` did not match." * bool(arguments.until)
    result = _news(client, news, f"Time was up after {timeout_ms / 1000:g} s." * timed_out, matching)
    return Result(result.text, result.data | {"timed_out": timed_out})


async def _send(client: Client, arguments: RemoteJob) -> Result:
    if not arguments.text:
        raise InputError("The action send needs `text`.")
    return _news(
        client, await client.jobs.send(arguments.required("id"), arguments.text, arguments.timeout_ms)
    )


async def _stop(client: Client, arguments: RemoteJob) -> Result:
    job = await client.jobs.stop(arguments.required("id"))
    return Result(job.summary, _facts(job))


async def _forget(client: Client, arguments: RemoteJob) -> Result:
    forgotten, kept = await client.jobs.forget(arguments.id or None, arguments.server or None)
    ids = {"forgotten": [job.id for job in forgotten], "kept": [job.id for job in kept]}
    return Result(describe_forgetting(forgotten, kept), ids)


async def remote_job(client: Client, arguments: RemoteJob) -> Result:
    actions = {
        "start": _start,
        "list": _list,
        "log": _log,
        "wait": _wait,
        "send": _send,
        "stop": _stop,
        "forget": _forget,
    }
    return await actions[arguments.action](client, arguments)


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name=TOOL,
        description="Long work on a server (a build, a training run, a service), detached: it goes on after "
        "this conversation or the connection ends. start returns an id at once, and may wait for a person's "
        "approval. wait returns new output when the job ends or `until` matches: use it instead of polling. "
        "send types into a job that has a `terminal`, and returns what that shows. "
        "A job is running, finished (with an exit code), gone (it ended without one) or unknown "
        "(its server or node cannot be reached, so do not start it again). stop ends all its processes, also "
        "those that remain after it has finished. forget deletes ended jobs and their logs.",
        arguments=RemoteJob,
        handler=remote_job,
    ),
)
