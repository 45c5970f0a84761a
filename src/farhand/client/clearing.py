"""Taking one command through the gate, and asking its servers only what the answer depends on."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from farhand.client import sandboxes
from farhand.client.actions import Action, Part, Sandbox
from farhand.client.road import Clearance, Road
from farhand.client.targets import Target
from farhand.errors import FarhandError, RefusedError
from farhand.gate import classifier, decision, effects
from farhand.gate.caller import Actor
from farhand.host.protocol import Command, from_home
from farhand.workspace.place import Place, is_within

LOGIN_HOME = "~"


class Start(NamedTuple):
    """Where a command is to run."""

    target: Target
    folder: str
    """Absolute, or from the login's home."""
    real: str | None = None
    """The same folder, as the server has resolved it."""
    sandbox: Sandbox | None = None
    failure: FarhandError | None = None
    """Why the server could not be asked about those two."""


@dataclass(frozen=True)
class ClearedCommand:
    clearance: Clearance
    failures: dict[str, FarhandError]
    """Of the servers that could not be reached just now. A rejected login is not tried twice."""

    @property
    def parts(self) -> Sequence[Part]:
        return self.clearance.action.parts


@dataclass(frozen=True)
class Clearing:
    road: Road
    command: str
    stdin: str
    also: Sequence[effects.Effect]
    on_a_terminal: bool = False
    unconfined: bool = False

    async def clear(self, starts: list[Start]) -> ClearedCommand:
        road = self.road
        for start in starts:
            Command(self.command, start.folder)  # nobody is asked about what cannot run
        starts = [start._replace(sandbox=sandboxes.set_for(road, start.target)) for start in starts]
        # Finding the real folder costs a round trip, so it is done only where it matters.
        if road.caller.actor is Actor.HARNESS_MODEL:
            starts = await asyncio.gather(*(self._located(start, if_chosen=True) for start in starts))
        starts, action = await self._judged(starts)
        if action.asks and road.caller.can_ask:
            starts, action = await self._judged(await asyncio.gather(*map(self._located, starts)))
        failures = {start.target.name: start.failure for start in starts if start.failure}
        if len(failures) == len(starts):
            road.record_undone(action, "failed")
            raise _all_failed(list(failures.values()))
        if decision.classifier_may_clear(action.verdict, road.caller.mode_of_call):
            clears = classifier.clears(road.caller, road.settings, self.command, action.folders, self.stdin)
            action = self._proposed(starts, classifier_cleared=await clears)
        if action.asks and road.caller.can_ask:
            action = replace(action, remark=await self._about_the_sandbox(starts, action))
        return ClearedCommand(await road.clear(action), failures)

    async def _judged(self, starts: list[Start]) -> tuple[list[Start], Action]:
        """A sandbox that the command is to run in is tried first."""
        action = self._proposed(starts)
        for index, start in enumerate(starts):
            sandbox, verdict = start.sandbox, action.verdict_of[start.target.name]
            if (
                not sandbox
                or sandbox.is_tried
                or start.failure
                or not decision.depends_on_the_sandbox(verdict)
            ):
                continue
            try:
                starts[index] = start._replace(
                    sandbox=await sandboxes.tried(self.road, start.target, sandbox)
                )
            except RefusedError:
                raise
            except FarhandError as error:
                starts[index] = start._replace(failure=error)
            action = self._proposed(starts)
        return starts, action

    async def _located(self, start: Start, *, if_chosen: bool = False) -> Start:
        """With its real folder. `if_chosen` passes over the workspace and the login's home."""
        target, workspace = start.target, self.road.workspace_on(start.target.name)
        is_given = start.folder in (LOGIN_HOME, workspace and workspace.path)
        if start.real or start.failure or not target.is_set_up or (if_chosen and is_given):
            return start
        if self.road.entry(target):  # the command's own question comes before any login
            return start
        try:
            files = await self.road.files(target, start.folder)
            place = Place(target.name, from_home(files.host, start.folder))
            return start._replace(
                real=place.path if start.folder == LOGIN_HOME else (await files.look(place)).real
            )
        except FarhandError as error:
            return start._replace(failure=error)

    def _proposed(self, starts: Sequence[Start], *, classifier_cleared: bool = False) -> Action:
        parts = [self._part(start, classifier_cleared) for start in starts]
        return self.road.propose("run", self.command, parts, self.stdin)

    def _part(self, start: Start, classifier_cleared: bool) -> Part:
        target, conversation = start.target, self.road.conversation
        workspace, folder = self.road.own_workspace_on(target), start.real or start.folder
        run = effects.Run(
            self.command,
            folder,
            self.stdin,
            target.policy,
            workspace.path if workspace else None,
            classifier_cleared,
            conversation.grants_on(target.server),
            self.on_a_terminal,
            conversation.remembered_in(target.server, folder),
            start.sandbox.confinement if start.sandbox else None,
            self.unconfined,
        )
        # The gate knows what lies in `~`, wherever the server keeps it.
        is_from_home = start.folder[0] != "/" and not (workspace and is_within(folder, workspace.path))
        runs = dict.fromkeys([run, replace(run, cwd=start.folder)] if is_from_home else [run])
        return Part(target.name, (*runs, *self.also), target, folder, start.sandbox)

    async def _about_the_sandbox(self, starts: Sequence[Start], action: Action) -> str:
        """Once in a conversation: why it has not spared a question, or that it would have."""
        conversation = self.road.conversation
        for start in starts:
            name, sandbox = start.target.name, start.sandbox
            if sandbox and action.verdict_of[name].sandbox == "confined" and not sandbox.confinement.holds:
                if conversation.is_news("does not hold", name, sandbox.confinement):
                    why = sandbox.confinement.why_it_does_not_hold
                    return f"The sandbox cannot stand in for questions here: {why}"
            elif not conversation.has_heard("could be on") and await self._would_spare(start, starts):
                conversation.is_news("could be on")
                return "The `sandbox` setting would spare this question"
        return ""

    async def _would_spare(self, start: Start, starts: Sequence[Start]) -> bool:
        sandbox = sandboxes.if_it_were_on(self.road, start.target)
        if not sandbox or start.failure or self.road.entry(start.target):
            return False

        def passes_in(sandbox: Sandbox) -> bool:
            imagined = [each._replace(sandbox=sandbox) if each is start else each for each in starts]
            return self._proposed(imagined).verdict.decision == "auto"

        with suppress(FarhandError):
            return passes_in(sandbox) and passes_in(await sandboxes.tried(self.road, start.target, sandbox))
        return False


def _all_failed(errors: list[FarhandError]) -> FarhandError:
    return errors[0] if len(errors) == 1 else FarhandError("\n".join(map(str, errors)))
