"""Finding what changed in the workspace while a model's command ran, by a checkpoint on either side."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from farhand import limits
from farhand.changes.checkpoints import Checkpoint, CheckpointError, Checkpoints, Taken
from farhand.changes.entries import Change
from farhand.changes.meanwhile import Meanwhile
from farhand.client.keeping import Keeping, why_unkept
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import FarhandError
from farhand.gate.assessment import assess
from farhand.host.tasks import shielded
from farhand.host.turns import Turn
from farhand.text import first_names, visible

LEFT_OUT = f"ignored files, files over {limits.KEPT_FILE_BYTES // limits.MIB} MiB and nested repositories"
_NAMED = 5
_HOW_TO_UNDO = f". remote_changes can undo that. It leaves out {LEFT_OUT}"
_UNRECORDED = "what it changed is not recorded and cannot be undone"


class _Watched(NamedTuple):
    target: Target
    workspace: str
    meanwhile: Meanwhile


@dataclass
class Watch:
    """Nothing that goes wrong here stops the command. It is said instead."""

    road: Road
    summary: str
    change_set: str | None = None
    """The id under which changes were recorded, if there were any."""
    note: str = ""
    """Those in a line, or else why some may have gone unrecorded."""
    _watched: _Watched | None = None
    _first: asyncio.Task[Taken] | None = None
    _second: asyncio.Task[Taken] | None = None
    _before: Checkpoint | None = None
    _made_at: float = field(default_factory=time.monotonic)

    async def begin(self, target: Target, command: str | None = None, cwd: str | None = None) -> None:
        """For work on `target`. A `command` that is proved to only read needs no checkpoint."""
        if checkpoints := await self._prepare(target, command, cwd):
            await self._note_first(checkpoints.take())

    async def begin_around(self, target: Target, command: str, cwd: str) -> Turn | None:
        """The same without a wait, for a command that is run in the turn that this gives."""
        if checkpoints := await self._prepare(target, command, cwd):
            self._first, turn, self._second = checkpoints.take_around()
            return turn
        return None

    async def until_its_turn(self) -> None:
        if self._first:  # a cancellation must not end that, since its end starts the command
            await self._note_first(shielded(self._first))

    async def _prepare(self, target: Target, command: str | None, cwd: str | None) -> Checkpoints | None:
        road, workspace = self.road, self.road.workspace
        if road.is_a_person or not workspace or workspace.alias not in (target.name, target.machine):
            return None
        if road.conversation.has_heard("no checkpoints", workspace):
            return None
        try:
            target = target if target.name == workspace.alias else road.resolver.alias(workspace.alias)
            if not target.policy.checkpoints or (command and assess(command, cwd=cwd).read_only):
                return None
            checkpoints = await self._checkpoints(target, workspace.path)
        except FarhandError as error:
            await self._failed(target, error)
            return None
        self._watched = _Watched(target, workspace.path, Meanwhile(target.machine))
        road.state.watches.add(self._watched.meanwhile)
        return checkpoints

    async def _note_first(self, taking: Awaitable[Taken]) -> None:
        assert self._watched
        try:
            self._before, _ = await taking
        except FarhandError as error:
            await self._failed(self._watched.target, error)

    @property
    def is_open(self) -> bool:
        return self._watched is not None

    async def give_up(self, why: str) -> None:
        if watched := await self._close():
            await self._say(watched.target, f"{_UNRECORDED}, since {why}")

    async def _close(self) -> _Watched | None:
        watched, self._watched = self._watched, None
        tasks = [task for task in (self._second, self._first) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        return watched

    async def end_job(self, road: Road) -> None:
        """In the later call that has seen it end."""
        self.road = road
        if time.monotonic() - self._made_at > limits.WATCHED_JOB_SECONDS:
            await self.give_up(f"it began over {limits.WATCHED_JOB_SECONDS // 60} minutes ago")
        await self.end()

    async def end(self) -> None:
        if self._first and self._first.done() and self._watched and not self._before:
            await self._note_first(self._first)
        if not (self._watched and (before := self._before)):
            return await self.give_up("it was stopped during the first checkpoint")
        target, workspace, meanwhile = self._watched
        try:
            now, found = await (self._second or (await self._checkpoints(target, workspace)).take(before))
            if now.root != before.root:
                raise CheckpointError(f"the workspace has moved to {now.root}")
            if changes := list(map(_unless_credentials, meanwhile.taken_from(found))):
                keeping = Keeping(self.road, target, f"while it ran: {self.summary}")
                await keeping.record(changes, workspace=workspace)
                self.change_set, self.note = keeping.heading.id, self._in_words(changes, before.root)
        except FarhandError as error:
            await self._failed(target, error)
        finally:
            await self._close()
        return None

    async def _checkpoints(self, target: Target, workspace: str) -> Checkpoints:
        return Checkpoints(await self.road.state.host(target), target.server.address, workspace)

    async def _failed(self, target: Target, error: FarhandError) -> None:
        await self._close()
        why, road = visible(str(error)).rstrip("."), self.road
        problem = f"{_UNRECORDED}, since a checkpoint failed: {why}"
        if isinstance(error, CheckpointError) and error.is_lasting:
            road.conversation.is_news("no checkpoints", road.workspace)
            problem = f"what commands change in this workspace cannot be undone, since {why}"
        await self._say(target, problem)

    async def _say(self, target: Target, problem: str) -> None:
        self.note, road = problem, self.road
        if road.caller.turn:  # so that the turn's card and its undo say so too
            with suppress(FarhandError):
                await Keeping(road, target, self.summary).record([], problem=problem)

    def _in_words(self, changes: list[Change], root: str) -> str:
        names = [each.path.removeprefix(f"{root}/") for each in changes]
        once = _HOW_TO_UNDO if self.road.conversation.is_news("undo") else ""
        return visible(f"changed while it ran: {first_names(names, _NAMED)}{once}")


def _unless_credentials(change: Change) -> Change:
    if change.unkept or "folder" in (change.before.kind, change.after.kind):
        return change
    return replace(change, unkept=why_unkept(change.path, 0, in_workspace=True))
