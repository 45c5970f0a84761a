"""`remote_job`: commands that go on after the conversation has ended."""

from typing import Any, Literal

from pydantic import Field

from farhand.errors import InputError
from farhand.gate.caller import Caller
from farhand.gate.clearance import clear_command, servers_named
from farhand.gate.policy import ALWAYS_ASK, Verdict, always_asks
from farhand.gate.redaction import redact
from farhand.jobs import control, records
from farhand.jobs.job import Job, describe_forgetting, last_line, without_colours
from farhand.servers import config
from farhand.text import visible
from farhand.tools.commands import folder_on
from farhand.tools.tool import Arguments, Context, Result, Tool
from farhand.workspace.access import home_of
from farhand.workspace.place import unmirror

_LINE_WIDTH = 200


class RemoteJob(Arguments):
    action: Literal["start", "list", "log", "stop", "forget"]
    server: str | None = Field(
        None,
        description="start: its alias; by default the workspace's. list, forget: only this server's jobs.",
    )
    command: str | None = Field(None, description="start: run by bash, or by sh. It needs no nohup and no &.")
    cwd: str | None = Field(
        None, description="start: by default the workspace if it is on that server, else the home."
    )
    id: str | None = Field(None, description="log, stop: the job. forget: only this job, not all ended ones.")
    offset: int | None = Field(
        None, ge=0, description="log: read from this byte on. Default: show the end of the log."
    )

    def required(self, name: Literal["command", "id"]) -> str:
        if not (value := getattr(self, name) or "").strip():
            raise InputError(f"The action {self.action} needs `{name}`.")
        return value


def _facts(job: Job) -> dict[str, Any]:
    return job.model_dump(mode="json") | {"latest_output": redact(job.latest_output)}


def _verdict(caller: Caller, job_id: str | None, alias: str | None = None) -> Verdict:
    """On stopping or forgetting, which touch nothing but what Farhand itself started."""
    if caller.mode == "read-only":
        return Verdict("ask", "read-only-mode", "the conversation is read-only")
    loaded, touched = config.load(), [records.find(job_id)] if job_id else records.on(alias)
    if any(always_asks(loaded.settings, loaded.servers.get(record.server)) for record in touched):
        return ALWAYS_ASK
    return Verdict("auto", "job", "it touches only a job that Farhand started")


async def _start(context: Context, arguments: RemoteJob) -> Result:
    home = home_of(context.caller)
    if not (alias := arguments.server or (home and home.alias)):
        raise InputError("The action start needs `server`.")
    if alias.startswith("tag:"):
        raise InputError("A job runs on one server: give its alias, not a tag.")
    command = unmirror(arguments.required("command"), alias)
    servers = servers_named(context.caller, control.TOOL, alias, command)
    cwd = folder_on(context.caller, alias, arguments.cwd)
    job = await control.start(
        context.fleet, await clear_command(context.caller, control.TOOL, servers, command, cwd)
    )
    return Result(f"Started job {job.id} on {alias}, in {job.cwd}.", _facts(job))


async def _list(context: Context, arguments: RemoteJob) -> Result:
    jobs = await control.list_jobs(context.fleet, arguments.server or None)
    lines = []
    for job in jobs:
        last = last_line(redact(without_colours(job.latest_output)))
        lines += [
            job.summary,
            f"  started {job.started:%Y-%m-%d %H:%M} UTC: {visible(job.command[:_LINE_WIDTH])}",
        ]
        lines += [f"  last output: {visible(last[-_LINE_WIDTH:])}"] if last else []
    return Result("\n".join(lines) or "No jobs.", {"jobs": [_facts(job) for job in jobs]})


async def _log(context: Context, arguments: RemoteJob) -> Result:
    length = config.load().settings.output_max_bytes
    log = await control.read_log(context.fleet, arguments.required("id"), arguments.offset, length)
    log = log.in_whole_lines(from_the_end=arguments.offset is None)
    output = redact(log.text)
    extent = f"Log bytes {log.offset} to {log.next_offset} of {log.job.log_bytes or 0}"
    advice = "" if log.is_last else f"; for what follows, give offset {log.next_offset}"
    return Result(
        f"{log.job.summary}\n{extent}{advice}.\n{output}",
        _facts(log.job) | {"output": output, "offset": log.offset, "next_offset": log.next_offset},
    )


async def _stop(context: Context, arguments: RemoteJob) -> Result:
    job_id = arguments.required("id")
    job = await control.stop(context.fleet, context.caller, job_id, _verdict(context.caller, job_id))
    return Result(job.summary, _facts(job))


async def _forget(context: Context, arguments: RemoteJob) -> Result:
    which = arguments.id or None, arguments.server or None
    verdict = _verdict(context.caller, *which)
    forgotten, kept = await control.forget(context.fleet, context.caller, *which, verdict)
    ids = {"forgotten": [job.id for job in forgotten], "kept": [job.id for job in kept]}
    return Result(describe_forgetting(forgotten, kept), ids)


async def remote_job(context: Context, arguments: RemoteJob) -> Result:
    actions = {"start": _start, "list": _list, "log": _log, "stop": _stop, "forget": _forget}
    return await actions[arguments.action](context, arguments)


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name=control.TOOL,
        description="Long work on a server (a build, a training run, a service), detached: it goes on after "
        "this conversation or the connection ends. start returns an id at once, and may wait for a person's "
        "approval. A job is running, finished (with an exit code), gone (it ended without one) or unknown "
        "(its server cannot be reached, so do not start it again). stop ends all its processes. forget "
        "deletes ended jobs and their logs.",
        arguments=RemoteJob,
        handler=remote_job,
    ),
)
