"""Jobs: commands that go on when Farhand, or its connection, has ended."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager

from farhand import limits
from farhand.client import terminals, waiting
from farhand.client.actions import Part
from farhand.client.commands import Commands
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.client.visits import Visits
from farhand.client.watching import Watch
from farhand.errors import ConnectError, FarhandError, InputError, JobError
from farhand.gate import decision, effects
from farhand.gate.assessment import runs_sudo
from farhand.gate.redaction import CONTEXT_BYTES
from farhand.host.protocol import from_home
from farhand.jobs import records
from farhand.jobs.control import JOBS_AT_ONCE, LOG_BYTES, Control
from farhand.jobs.job import NAMED_AT_MOST, Job, Log
from farhand.jobs.reading import News, as_text, end_that_fits
from farhand.jobs.records import Record
from farhand.jobs.terminal import Attachment
from farhand.servers import sudo_passwords

__all__ = ["TOOL", "Attachment", "Jobs"]

TOOL = "remote_job"
"""What the audit log calls everything done to a job, through any front door."""

_PATIENCE_SECONDS = 1.0

JobList = list[Job]
_Work = Callable[[Sequence[Record]], AsyncIterator[JobList]]
"""Does something to one server's jobs, and says how they stand, in their order and a batch at a time."""


class Jobs:
    def __init__(self, road: Road, *, is_polling: bool = False) -> None:
        self._road = Road(road.state, road.caller, TOOL)
        self._is_polling = is_polling

    def polling(self) -> "Jobs":
        """The same, for calls that repeat by themselves, and so must not repeat a failed login too soon."""
        return Jobs(self._road, is_polling=True)

    async def start(
        self,
        server: str | None,
        command: str,
        cwd: str | None = None,
        *,
        terminal: bool = False,
        unconfined: bool = False,
    ) -> Job:
        """On that server or, given None, on the workspace's. A terminal with no command has a shell."""
        command = terminals.SHELL if terminal and not command.strip() else command
        await self._road.begin()
        alias, commands = self._road.alias_for("The action start", server), Commands(self._road)
        if self._road.state.config.is_group(alias):
            raise InputError("A job runs on one server: give its alias, not a tag or a list.")
        if not command.strip():
            raise InputError("A job needs a command.")
        cleared = await commands.clear(
            alias, command, cwd, as_job=True, on_a_terminal=terminal, unconfined=unconfined
        )
        [part] = cleared.parts
        assert part.target
        action = cleared.clearance.action
        log_limit = limits.PROVED_JOB_LOG_BYTES if decision.runs_as_a_read(action.verdict) else None
        async with commands.attempting(cleared, part) as attempt:
            folder = from_home(await attempt.host(), part.folder or "")
            typist = terminals.typist_of(self._road) if terminal else None
            sandbox, control = cleared.clearance.sandbox_of(part), await self._control(part.target)
            confined = (sandbox.walls, sandbox.confinement) if sandbox else (None, None)
            watch = Watch(self._road, action.summary)
            if not terminal:  # whose lines are watched one by one
                await watch.begin(part.target, action.summary, folder)
            job = await control.start(action.summary, folder, log_limit, typist, *confined)
            attempt.outcome = "started"
        if watch.is_open:
            self._road.state.job_watches[job.id] = watch
        job.add_note(watch.note)
        server_itself = part.target.server
        if runs_sudo(command) and sudo_passwords.for_commands_on(server_itself):
            advice = f"A job gets no sudo password. If it needs one, start it on {server_itself.as_root}."
            job.add_note(advice)
        return job

    async def list(self, server: str | None = None) -> JobList:
        """Oldest first. The jobs of a server that cannot be asked are `unknown`."""
        return await _on_each_server(self._known(server), self._states)

    async def _states(self, known: Sequence[Record]) -> AsyncIterator[JobList]:
        control = await self._reading(known[0].server, "list the jobs")
        for batch in _batches(known):
            yield await control.states(batch)

    async def at_a_glance(self) -> Sequence[tuple[Record, Job | None]]:
        """For a panel that asks every second: a slow server's jobs are as it last reported them, or None.

        Of the jobs that are over, only each server's newest are asked about again.
        """
        state, known = self._road.state, records.on(None)

        def may_change(record: Record) -> bool:
            return record.id not in state.jobs or not state.jobs[record.id].is_over

        async def refresh(alias: str) -> None:
            its_own = [record for record in known if record.server == alias]
            due = [*filter(may_change, its_own[:-NAMED_AT_MOST]), *its_own[-NAMED_AT_MOST:]]
            async for jobs in _or_unknown(due[::-1], self.polling()._states):
                state.jobs |= {job.id: job for job in jobs}

        asking = [
            state.running_task("jobs", alias) or state.start_task("jobs", alias, refresh(alias))
            for alias in {record.server for record in known}
        ]
        if asking:
            await asyncio.wait(asking, timeout=_PATIENCE_SECONDS)
        return [(record, state.jobs.get(record.id)) for record in known]

    async def log(self, job_id: str, offset: int | None = None, length: int = LOG_BYTES) -> Log:
        """Up to `length` bytes from `offset` on, or the last `length` bytes. Nothing is redacted."""
        record = records.find(job_id)
        if offset is not None and offset < 0:
            raise InputError("The offset counts bytes from the start of the log, so it cannot be negative.")
        return await self._reader(record)(offset, length, 0, False)

    async def redacted_log(
        self, job_id: str, offset: int | None, length: int, tail: int | None = None
    ) -> tuple[Log, str]:
        """Whole lines of the log, and their text without secrets, also those that begin outside them."""
        length = min(length, LOG_BYTES - 2 * CONTEXT_BYTES)
        start = offset and max(offset - CONTEXT_BYTES, 0)
        wide = await self.log(job_id, start, length + 2 * CONTEXT_BYTES)
        if offset is None:
            wide = await waiting.past_redraws(self._reader(records.find(job_id)), wide, 0, length)
            shown = wide.data[CONTEXT_BYTES if wide.offset else 0 :]
            length = await asyncio.to_thread(end_that_fits, wide.job, shown, length)
        log = wide.part(offset, length).in_whole_lines(from_the_end=offset is None)
        log = log if tail is None else log.last_lines(tail)
        text, _ = await asyncio.to_thread(as_text, log.job, *wide.split_around(log))
        await self._settle(log.job)
        reading = self._road.conversation.readings[log.job.id]
        if log.offset <= reading.returned:
            reading.returned = max(reading.returned, log.next_offset)
        return log, text

    async def wait(self, job_id: str, until: str | None = None, timeout_ms: int | None = None) -> News:
        """Until it ends, `until` matches output that has not been returned, or the time is up."""
        record, seconds = records.find(job_id), math.inf if timeout_ms is None else timeout_ms / 1000
        reading = self._road.conversation.readings[record.id]
        news = await waiting.wait(self._road, self._reader(record), reading, until, seconds)
        await self._settle(news.job)
        return news

    async def _settle(self, job: Job) -> None:
        """When its model first sees that a job has ended, record what has changed since it began."""
        watches = self._road.state.job_watches
        if (
            job.has_ended
            and job.id in watches
            and watches[job.id].road.conversation is self._road.conversation
        ):
            watch = watches.pop(job.id)
            await watch.end_job(self._road)
            job.add_note(watch.note)

    async def send(self, job_id: str, text: str, timeout_ms: int | None = None) -> News:
        """Type into its terminal, and give the new output once that has gone quiet."""
        if not text:
            raise InputError("There is no text to send.")
        return await self._terminal(job_id).send(text, timeout_ms)

    def attach(self, job_id: str) -> AbstractAsyncContextManager[tuple[Attachment, str, bytes]]:
        return self._terminal(job_id).attach()

    @property
    def visits(self) -> Visits:
        return Visits(self._road.state, self.attach)

    def _terminal(self, job_id: str) -> terminals.JobTerminal:
        record = records.find(job_id)
        return terminals.JobTerminal(self._road, record, self._reader(record))

    def _reader(self, record: Record) -> waiting.Read:
        async def read(offset: int | None, length: int, patience: float, is_repeat: bool) -> Log:
            jobs = self.polling() if is_repeat else self
            control = await jobs._reading(record.server, f"read the log of job {record.id}", record)
            return await control.read_log(record, offset, length, patience)

        return read

    async def stop(self, job_id: str) -> Job:
        """TERM, a grace, KILL. It returns once every process of the job is seen to be gone."""
        road, record = self._road, records.find(job_id)
        summary = f"stop job {record.id}: {record.command}"
        with road.resolving(TOOL, record.server, summary):
            target = road.resolver.alias(record.server)
        part = Part.on(target, effects.ChangeJob(target.policy))
        async with road.doing(road.propose(TOOL, summary, [part])):
            job = await (await self._control(target, record)).stop(record)
        await self._settle(job)
        return job

    async def forget(self, job_id: str | None = None, server: str | None = None) -> tuple[JobList, JobList]:
        """Delete the jobs that are over, here and on their servers. Returns (forgotten, kept).

        With `job_id`, only that job, and keeping it is an error. That is also the one way to drop
        a job whose alias no longer leads to its folder.
        """
        if job_id is not None:
            return [await self._forget_one(records.find(job_id))], []
        road, known = self._road, self._known(server)
        if not known:
            return [], []
        parts = {alias: self._part(alias) for alias in sorted({record.server for record in known})}
        clearance = await road.clear(road.propose(TOOL, "forget ended jobs", [*parts.values()]))

        async def forget(its_own: Sequence[Record]) -> AsyncIterator[JobList]:
            part = parts[its_own[0].server]
            with road.acting(clearance, part):
                control = await self._control_of(part)
                for batch in _batches(its_own):
                    yield await control.forget(batch)

        jobs = await _on_each_server(known, forget)
        return [job for job in jobs if job.is_over], [job for job in jobs if not job.is_over]

    async def _forget_one(self, record: Record) -> Job:
        road, part = self._road, self._part(record.server)
        action = road.propose(TOOL, f"forget job {record.id}: {record.command}", [part])
        async with road.doing(action):
            if not road.state.config.find(record.server):
                records.drop([record.id])
                return Job.unknown(record, f"{record.server} is no longer registered.")
            [job] = await (await self._control_of(part)).forget([record])
            if job.state == "running":
                raise JobError(f"Job {job.id} is still running on {job.server}. Stop it first.")
            if job.log_bytes is None:
                records.drop([job.id])
            elif not job.is_over:
                raise JobError(f"Not forgotten. {job.summary}{' Stop it first.' * bool(job.remaining_pids)}")
        return job

    def _part(self, alias: str) -> Part:
        """Without a target if the alias leads nowhere now. That is reported with the jobs."""
        try:
            target = self._road.resolver.alias(alias)
        except FarhandError:
            return Part(alias, (effects.ChangeJob(effects.Policy.of(self._road.settings, None)),))
        return Part.on(target, effects.ChangeJob(target.policy))

    async def _control_of(self, part: Part) -> Control:
        """For a part without a target, this raises why it has none."""
        return await self._control(part.target or self._road.resolver.alias(part.name))

    def _known(self, alias: str | None) -> Sequence[Record]:
        known = records.on(alias)
        if alias is not None and not known:
            self._road.resolver.alias(alias)  # a misspelt one is an error, not an empty list
        return known

    async def _reading(self, alias: str, purpose: str, about: Record | None = None) -> Control:
        target = self._road.resolver.alias(alias)
        await self._road.enter(target, purpose)
        return await self._control(target, about)

    async def _control(self, target: Target, about: Record | None = None) -> Control:
        state = self._road.state
        try:
            if self._is_polling:
                state.fleet.check_may_retry(target.server)
            host = await state.host(target)
        except ConnectError as error:
            if about is None:
                raise
            message = f"The state of job {about.id} is unknown: it may still be running. {error}"
            unknown = ConnectError(message, error.kind, error.fix)
            unknown.alias = error.alias
            raise unknown from None
        return Control(
            host, target.server.address, self._road.settings.probe_timeout_ms, target.server.encoding_unless()
        )


def _batches(known: Sequence[Record]) -> Iterator[Sequence[Record]]:
    return (known[start : start + JOBS_AT_ONCE] for start in range(0, len(known), JOBS_AT_ONCE))


async def _or_unknown(known: Sequence[Record], work: _Work) -> AsyncIterator[JobList]:
    """If `work` fails, the jobs that it has not come to are unknown."""
    done = 0
    try:
        async for jobs in work(known):
            done += len(jobs)
            yield jobs
    except FarhandError as error:
        yield [Job.unknown(record, str(error)) for record in known[done:]]


async def _on_each_server(known: Sequence[Record], work: _Work) -> JobList:
    """In the order of `known`."""

    async def on(server: str) -> JobList:
        its_own = [record for record in known if record.server == server]
        return [job async for jobs in _or_unknown(its_own, work) for job in jobs]

    answers = await asyncio.gather(*map(on, {record.server for record in known}))
    by_id = {job.id: job for jobs in answers for job in jobs}
    return [by_id[record.id] for record in known]
