"""Starting, watching, stopping and forgetting jobs. Each takes one round trip to each server."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from importlib import resources

from farhand import limits
from farhand.errors import ConnectError, FarhandError, InputError, LinkLostError, StartError
from farhand.gate.caller import Caller
from farhand.gate.clearance import BY_A_PERSON, Action, Clearance, settle
from farhand.gate.policy import Verdict
from farhand.gate.redaction import redact_command
from farhand.host.capture import capture
from farhand.host.fleet import Fleet
from farhand.host.protocol import Command, Host, from_home
from farhand.jobs import records
from farhand.jobs.job import LATEST_BYTES, Job, Log
from farhand.jobs.records import Record
from farhand.servers import config
from farhand.text import well_formed

TOOL = "remote_job"
"""What the audit log calls everything done to a job, through any front door."""

GRACE_SECONDS = 5
LOG_BYTES = limits.MIB
"""The most that one read returns."""


class JobError(FarhandError):
    """The server was reached, but could not do that to the job."""

    code = "FARHAND_JOB_FAILED"


@cache
def _functions() -> str:
    return resources.files(__package__).joinpath("jobs.sh").read_text(encoding="utf-8")


async def _call(host: Host, *words: object, cwd: str | None = None, stdin: bytes = b"") -> bytes:
    script = f"latest={LATEST_BYTES}\n{_functions()}\n{shlex.join(map(str, words))}"
    ran = await capture(
        host,
        Command(script, cwd, posix=True),
        timeout_ms=config.load().settings.probe_timeout_ms + 2000 * GRACE_SECONDS,
        max_bytes=limits.WHOLE_FILE_BYTES,
        stdin=stdin,
    )
    if ran.timed_out or ran.exit.code is None or ran.exit.code > 128:
        raise LinkLostError(f"{host.name} did not finish its answer.")
    if ran.exit.code:
        verb = str(words[0]).removeprefix("job_")
        raise JobError(f"`job {verb}` failed on {host.name}: {ran.stderr.text.strip()}.")
    return bytes(ran.stdout.data)


async def _host_of(fleet: Fleet, record: Record) -> Host:
    try:
        return await fleet.host(record.server)
    except ConnectError as error:
        message = f"The state of job {record.id} is unknown: it may still be running. {error}"
        raise ConnectError(message, error.kind, error.fix) from None


def _garbled(alias: str) -> JobError:
    return JobError(f"{alias} gave an answer about its jobs that makes no sense.")


def _jobs_from(answer: bytes, known: Sequence[Record]) -> list[Job]:
    address = config.load().server(known[0].server).destination.address
    try:
        return [Job.reported(*pair, address) for pair in zip(known, answer.splitlines(), strict=True)]
    except ValueError:
        raise _garbled(known[0].server) from None


async def start(fleet: Fleet, clearance: Clearance) -> Job:
    """Start the command that was cleared, on the one server that it was cleared for."""
    action = clearance.action
    [alias] = action.servers
    Command(action.command, action.cwd)
    if not action.command.strip():
        raise InputError("A job needs a command.")
    server = config.load().server(alias)
    script = action.command.encode(errors="surrogateescape")
    with clearance.running(alias) as run:
        host = await fleet.host(server)
        cwd = from_home(host, action.cwd or "")
        record = Record(
            server=alias,
            address=server.destination.address,
            command=well_formed(redact_command(action.command)),
            cwd=well_formed(cwd),
        )
        records.remember(record)  # first, so that no job can run unlisted
        try:
            await _call(host, "job_start", record.id, len(script), cwd=cwd, stdin=script)
        except (StartError, JobError):
            records.drop([record.id])
            raise
        except LinkLostError as error:
            raise LinkLostError(
                f"{error} Whether job {record.id} started is unknown: list the jobs before trying again."
            ) from None
        records.remember(record)  # a `forget` that overtook the start took it for gone
        run.outcome = "started"
    return Job(**dict(record), state="running", log_bytes=0)


async def _on_each_server(
    alias: str | None, work: Callable[[list[Record]], Awaitable[list[Job]]]
) -> list[Job]:
    """Oldest first. The jobs of a server on which `work` fails are unknown."""
    known = records.on(alias)
    if alias is not None and not known:
        config.load().server(alias)

    async def on(server: str) -> list[Job]:
        its_own = [record for record in known if record.server == server]
        try:
            return await work(its_own)
        except FarhandError as error:
            return [Job.unknown(record, str(error)) for record in its_own]

    answers = await asyncio.gather(*map(on, {record.server for record in known}))
    by_id = {job.id: job for jobs in answers for job in jobs}
    return [by_id[record.id] for record in known]


async def list_jobs(fleet: Fleet, server: str | None = None) -> list[Job]:
    async def ask(known: list[Record]) -> list[Job]:
        host = await fleet.host(known[0].server)
        return _jobs_from(await _call(host, "job_list", *(record.id for record in known)), known)

    return await _on_each_server(server, ask)


async def read_log(fleet: Fleet, job_id: str, offset: int | None = None, length: int = LOG_BYTES) -> Log:
    """Up to `length` bytes from `offset` on, or the last `length` bytes. Nothing is redacted."""
    record = records.find(job_id)
    if offset is not None and offset < 0:
        raise InputError("The offset counts bytes from the start of the log, so it cannot be negative.")
    where = [] if offset is None else [min(offset, 2**62)]
    answer = await _call(await _host_of(fleet, record), "job_log", record.id, min(length, LOG_BYTES), *where)
    try:
        line, used, data = answer.split(b"\n", 2)
        return Log.of_whole_characters(_jobs_from(line, [record])[0], int(used), data)
    except ValueError:
        raise _garbled(record.server) from None


async def stop(fleet: Fleet, caller: Caller, job_id: str, verdict: Verdict = BY_A_PERSON) -> Job:
    """TERM, a grace, KILL. It returns once every process of the job is seen to be gone."""
    record = records.find(job_id)
    action = Action(TOOL, [record.server], f"stop job {record.id}: {record.command}")
    with (await settle(caller, action, verdict)).running(record.server):
        answer = await _call(await _host_of(fleet, record), "job_stop", record.id, GRACE_SECONDS)
        [job] = _jobs_from(answer, [record])
        if not job.has_ended:
            raise JobError(f"Not stopped. {job.summary}")
    return job


async def forget(
    fleet: Fleet,
    caller: Caller,
    job_id: str | None = None,
    server: str | None = None,
    verdict: Verdict = BY_A_PERSON,
) -> tuple[list[Job], list[Job]]:
    """Delete ended jobs and their logs, here and on their servers. Returns (forgotten, kept).

    With `job_id`, only that job, and keeping it is an error. That is also the one way to drop
    a job whose server is no longer registered.
    """
    if job_id is not None:
        return [await _forget_one(fleet, caller, records.find(job_id), verdict)], []
    aliases = sorted({record.server for record in records.on(server)})
    clearance = await settle(caller, Action(TOOL, aliases, "forget ended jobs"), verdict) if aliases else None

    async def clear(known: list[Record]) -> list[Job]:
        if clearance is None or known[0].server not in aliases:
            raise JobError("It was started just now.")
        with clearance.running(known[0].server):
            return await _clear(fleet, known)

    jobs = await _on_each_server(server, clear)
    return [job for job in jobs if job.has_ended], [job for job in jobs if not job.has_ended]


async def _forget_one(fleet: Fleet, caller: Caller, record: Record, verdict: Verdict) -> Job:
    action = Action(TOOL, [record.server], f"forget job {record.id}: {record.command}")
    with (await settle(caller, action, verdict)).running(record.server):
        if record.server in config.load().servers:
            [job] = await _clear(fleet, [record])
        else:
            job = Job.unknown(record, f"{record.server} is no longer registered.")
        if job.state == "running":
            raise JobError(f"Job {job.id} is still running on {job.server}. Stop it first.")
        if job.state == "unknown":
            records.drop([job.id])
    return job


async def _clear(fleet: Fleet, known: list[Record]) -> list[Job]:
    host = await fleet.host(known[0].server)
    jobs = _jobs_from(await _call(host, "job_forget", *(record.id for record in known)), known)
    records.drop({job.id for job in jobs if job.has_ended})
    return jobs
