"""Finding what changed in the workspace while a model's command ran, by a checkpoint on either side."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from farhand import limits
from farhand.changes.checkpoints import Checkpoint, CheckpointError, Checkpoints
from farhand.changes.entries import Change
from farhand.changes.meanwhile import Meanwhile
from farhand.client.keeping import Keeping, why_unkept
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import FarhandError
from farhand.gate.assessment import assess
from farhand.text import first_names, visible

LEFT_OUT = f"ignored files, files over {limits.KEPT_FILE_BYTES // limits.MIB} MiB and nested repositories"
_NAMED = 5
_HOW_TO_UNDO = f". remote_changes can undo that. It leaves out {LEFT_OUT}"
_UNRECORDED = "what it changed is not recorded and cannot be undone"


class _Begun(NamedTuple):
    target: Target
    workspace: str
    before: Checkpoint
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
    _begun: _Begun | None = None
    _made_at: float = field(default_factory=time.monotonic)

    async def begin(self, target: Target, command: str | None = None, cwd: str | None = None) -> None:
        """For work on `target`. A `command` that is proved to only read needs no checkpoint."""
        road, workspace = self.road, self.road.workspace
        if road.is_a_person or not workspace or workspace.alias not in (target.name, target.machine):
            return
        if road.conversation.has_heard("no checkpoints", workspace):
            return
        try:
            target = target if target.name == workspace.alias else road.resolver.alias(workspace.alias)
            if not target.policy.checkpoints or (command and assess(command, cwd=cwd).read_only):
                return
            meanwhile = Meanwhile(target.machine)
            road.state.watches.add(meanwhile)
            before, _ = await (await self._checkpoints(target, workspace.path)).take()
            self._begun = _Begun(target, workspace.path, before, meanwhile)
        except FarhandError as error:
            await self._failed(target, error)

    @property
    def is_open(self) -> bool:
        return self._begun is not None

    async def give_up(self, why: str) -> None:
        begun, self._begun = self._begun, None
        if begun:
            await self._say(begun.target, f"{_UNRECORDED}, since {why}")

    async def end_job(self, road: Road) -> None:
        """In the later call that has seen it end."""
        self.road = road
        if time.monotonic() - self._made_at > limits.WATCHED_JOB_SECONDS:
            await self.give_up(f"it began over {limits.WATCHED_JOB_SECONDS // 60} minutes ago")
        await self.end()

    async def end(self) -> None:
        begun, self._begun = self._begun, None
        if begun is None:
            return
        target, workspace, before, meanwhile = begun
        try:
            _, found = await (await self._checkpoints(target, workspace)).take(since=before)
            if changes := list(map(_unless_credentials, meanwhile.taken_from(found))):
                keeping = Keeping(self.road, target, f"while it ran: {self.summary}")
                await keeping.record(changes, workspace=workspace)
                self.change_set, self.note = keeping.heading.id, self._in_words(changes, before.root)
        except FarhandError as error:
            await self._failed(target, error)

    async def _checkpoints(self, target: Target, workspace: str) -> Checkpoints:
        return Checkpoints(await self.road.state.host(target), target.server.address, workspace)

    async def _failed(self, target: Target, error: FarhandError) -> None:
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
