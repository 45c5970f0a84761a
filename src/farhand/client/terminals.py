"""Typing into a job's terminal: a model's keys are judged, and a person's are never recorded."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from farhand import limits
from farhand.client import sandboxes, waiting
from farhand.client.actions import Action, Part, Sandbox
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.client.watching import Watch
from farhand.errors import InputError, JobError, LinkLostError
from farhand.gate import effects, keystrokes
from farhand.jobs import screen
from farhand.jobs.reading import News
from farhand.jobs.records import Record
from farhand.jobs.terminal import PERSON, Attachment, NoTerminalError, Standing, Terminal
from farhand.text import well_formed

SHELL = "$SHELL"
"""The command of a terminal that is given none."""
_QUIET_WITHIN_MS = 10_000
_ECHO_BYTES = 32_768


def typist_of(road: Road) -> str:
    return PERSON if road.is_a_person else road.conversation.name


class JobTerminal:
    def __init__(self, road: Road, record: Record, read: waiting.Read) -> None:
        if not record.terminal:
            raise JobError(
                f"Job {record.id} has no terminal, so it takes no input. Start one with `terminal`."
            )
        self._road = road
        self._record = record
        self._read = read

    async def send(self, text: str, timeout_ms: int | None) -> News:
        road, keys = self._road, keystrokes.as_keys(well_formed(text))
        target = self._target()
        await road.enter(target, f"look at the terminal of job {self._record.id}")
        terminal = Terminal(await road.state.host(target), self._record.id)
        async with self._explaining():
            seen = await terminal.look()
        pieces = [*seen.pieces, keys]
        line, pending = "".join(pieces), keystrokes.left_pending(pieces)
        reading = road.conversation.readings[self._record.id]
        if len(line if pending else keys) > limits.TYPED_CHARACTERS:
            raise InputError(
                f"Over {limits.TYPED_CHARACTERS} characters at once, or on a line. Write them to a file."
            )
        action = self._proposed(target, seen, pieces)
        async with road.doing(action) as attempt, self._explaining():
            terminal = Terminal(await attempt.host(), self._record.id)
            seconds = (timeout_ms or _QUIET_WITHIN_MS) / 1000
            watch = Watch(road, self._record.command)
            await watch.begin(target)
            try:
                done = await terminal.send(seen, keys, pending, typist_of(road), seconds)
            except LinkLostError as error:
                raise LinkLostError(f"{error} Whether the text was typed is unknown: read the log.") from None
            if done.typed is None:
                raise JobError(
                    "Nothing was typed, since someone else has typed meanwhile. Read the log first."
                )
            attempt.outcome = "done"
            if done.echo == "off":
                attempt.recorded_as = self._summary(keystrokes.HIDDEN)
            job = await waiting.catch_up(self._read, reading)
            await watch.end()
            if done.echo != "off" and not road.is_a_person and action.recorded_as:
                shown = screen.as_lines(job.decode(reading.recent[-_ECHO_BYTES:]))
                attempt.recorded_as = self._summary(keystrokes.as_far_as_echoed(line, shown))
        if done.typed < len(keys.encode()):
            job.note = f"It took only the first {done.typed} bytes, since its program does not read them."
        job.add_note(watch.note)
        return await waiting.hand_over(road, self._read, reading, job)

    @asynccontextmanager
    async def attach(self) -> AsyncIterator[tuple[Attachment, str, bytes]]:
        """Also gives what the terminal last showed, and the first of its new output."""
        road, part = self._road, Part.on(self._target(), effects.Attach())
        action = road.propose("attach", f"attach to job {self._record.id}: {self._record.command}", [part])
        async with road.doing(action) as attempt, self._explaining():
            attachment = await Terminal(await attempt.host(), self._record.id).attach(part.encoding())
            async with attachment.process:
                recent, first = await attachment.history()
                yield attachment, screen.as_lines(recent), first

    def _target(self) -> Target:
        with self._road.resolving("send", self._record.server, f"type into job {self._record.id}"):
            return self._road.resolver.alias(self._record.server)

    def _proposed(self, target: Target, seen: Standing, pieces: list[str]) -> Action:
        road, its_own = self._road, self._record.sandbox
        effect = effects.Type(
            tuple(pieces),
            seen.program,
            target.policy,
            on_the_workspace_server=road.own_workspace_on(target) is not None,
            other_user=target.policy.other_user or seen.other_user,
            is_strangers=seen.typist != typist_of(road),
            is_secret=seen.echo == "off",
            leaves_the_sandbox=self._is_looser_than(sandboxes.set_for(road, target)),
            confined_to=self._record.confined_to if its_own and its_own.holds else None,
        )
        action = road.propose("send", self._summary("".join(pieces)), [Part.on(target, effect)])
        # Until the echo has been seen, only a line that is plainly a command may go on record.
        is_risky = action.verdict.stage == "high-risk"
        is_plain = (seen.echo == "on" and not seen.pieces) or (seen.echo != "off" and is_risky)
        if is_plain and not road.is_a_person:
            return action
        return replace(action, recorded_as=self._summary(keystrokes.HIDDEN))

    def _is_looser_than(self, sandbox: Sandbox | None) -> bool:
        its_own = self._record.sandbox
        if sandbox is None or its_own is None:
            return sandbox is not None
        is_elsewhere = self._record.confined_to not in (None, sandbox.planned.workspace)
        return is_elsewhere or its_own.mode not in ("offline", sandbox.confinement.mode)

    def _summary(self, keys: str) -> str:
        lines = keys.replace("\r", "\n")
        return f"type into job {self._record.id} ({self._record.command[:80]}): {lines}"

    @asynccontextmanager
    async def _explaining(self) -> AsyncIterator[None]:
        try:
            yield
        except NoTerminalError as error:
            job = (await self._read(None, 0, 0, False)).job
            raise JobError(f"{job.summary} {'Its terminal is closed.' if job.has_ended else error}") from None
