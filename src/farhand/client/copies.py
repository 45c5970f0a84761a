"""Copies: to a server, from one, and between two."""

import asyncio
import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath, PurePosixPath

from farhand import limits, store
from farhand.client import keeping, paths
from farhand.client.actions import Part
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import CopyError, PartlyCopiedError
from farhand.gate import effects
from farhand.host.protocol import Host
from farhand.transfer import copying, ends
from farhand.transfer.copying import Copied, Progress
from farhand.transfer.ends import End, Plan, Side
from farhand.transfer.outcome import unpublished
from farhand.workspace import refusals
from farhand.workspace.place import Place

__all__ = ["Copied", "Copies", "Progress"]

TOOL = "remote_copy"
"""What the audit log calls a copy, through any front door."""


class Copies:
    def __init__(self, road: Road) -> None:
        self._road = road

    async def copy(self, source: str, destination: str, progress: Progress | None = None) -> Copied:
        road = self._road
        await road.begin()
        sides = self._side(source), self._side(destination)
        summary = f"copy {source} to {destination}"
        targets = self._targets(sides, summary)
        with road.resolving(TOOL, ", ".join(targets), summary):
            hosts = await asyncio.gather(*(self._host(side, targets) for side in sides))
        plan = await ends.plan(*sides, *hosts)
        # No fact can stop a person's copy, so none is worth a round trip.
        is_inside = not road.is_a_person and await self._in_workspace(plan.target, targets)
        what = await self._effects(plan, targets, to_inside=is_inside)
        action = road.propose(TOOL, str(plan), [Part.on(targets[alias], *what) for alias in plan.servers])
        if action.asks and (place := plan.target.place):  # nobody is asked about a copy that cannot be made
            await self._check_permission(plan.target, place, targets[place.alias])
        step = before = None
        if plan.target.host and not road.is_a_person:
            step = keeping.Keeping(road, targets[plan.target.host.name], summary)
            before = partial(step.copy, plan.target.host, plan.target, in_workspace=is_inside)
            action = replace(action, remark=_about_undoing(plan, in_workspace=is_inside))
        clearance = await road.clear(action)
        publishing = threading.Event()
        with road.acting_on_all(clearance) as attempts:
            try:
                return await copying.carry_out(plan, progress, publishing, before)
            except CopyError as error:
                if step and not isinstance(error, PartlyCopiedError):
                    await step.withdraw()
                raise
            except asyncio.CancelledError:
                for attempt in attempts:
                    attempt.outcome = "unknown" if publishing.is_set() else None
                raise
            finally:
                road.state.forget_looks()

    async def check_takes_several(self, sources: Sequence[str], destination: str) -> None:
        """Refuse several sources if one of them would replace another."""
        origins, side = [self._side(source) for source in sources], self._side(destination)
        host = await self._host(side, self._targets([side], f"copy to {destination}"))
        await ends.check_takes_several(origins, side, host)

    async def _check_permission(self, end: End, place: Place, target: Target) -> None:
        """Either will do: leave to write in the folder, or to write the file that is replaced."""
        files = await self._road.files(target, place.path)
        for path in dict.fromkeys([end.split()[0], end.path]):
            try:
                return await files.try_writing(path, self._road.settings.probe_timeout_ms)
            except OSError as error:
                why = error
        hint = refusals.as_root(why, files.as_root and f"{files.as_root}:{end.path}")
        raise CopyError(f"{unpublished(str(end), why.strerror or str(why))}{hint}")

    def _side(self, text: str) -> Side:
        caller = self._road.caller
        side = ends.parse(text, caller.cwd or caller.workspace or os.getcwd())
        if side.alias is None:
            paths.refuse_if_ambiguous(self._road, text)
        return side

    def _targets(self, sides: Sequence[Side], summary: str) -> dict[str, Target]:
        targets = {}
        for side in sides:
            if side.alias:
                with self._road.resolving(TOOL, side.alias, summary):
                    targets[side.alias] = self._road.resolver.alias(side.alias, side.path)
        return targets

    async def _host(self, side: Side, targets: dict[str, Target]) -> Host | None:
        return (await self._road.files(targets[side.alias], side.path)).host if side.alias else None

    async def _effects(
        self, plan: Plan, targets: dict[str, Target], *, to_inside: bool
    ) -> list[effects.Effect]:
        if self._road.is_a_person:
            return [effects.Upload(in_workspace=False)]
        source, target = plan.source, plan.target
        from_inside = await self._in_workspace(source, targets)
        policies = tuple(each.policy for each in targets.values())
        user = targets[target.host.name].policy.other_user if target.host else None
        return [
            effects.CopyTo(
                _spellings(target), target.is_folder, to_inside, _reaches_our_state(target), policies, user
            ),
            effects.Read(_spellings(source), from_inside and to_inside, recursive=source.is_folder),
            *([] if source.host else [effects.Upload(from_inside)]),
        ]

    async def _in_workspace(self, end: End, targets: dict[str, Target]) -> bool:
        road = self._road
        if place := end.place:
            workspace = road.own_workspace_on(targets[place.alias])
            return workspace is not None and await (await road.files(targets[place.alias], place.path)).holds(
                workspace, place
            )
        folder = road.caller.workspace
        return bool(folder and not road.workspace and end.pure.is_relative_to(os.path.realpath(folder)))


def _about_undoing(plan: Plan, *, in_workspace: bool) -> str:
    source, target = plan.source, plan.target
    if not source.is_folder:
        return keeping.remark_on(
            keeping.why_unkept(target.path, max(source.size, target.size), in_workspace=in_workspace)
        )
    most = limits.KEPT_FILE_BYTES // limits.MIB
    return (
        f"Credentials and files over {most} MiB that it replaces are not kept for undo" if target.kind else ""
    )


def _spellings(end: End) -> tuple[str, ...]:
    """Its real path and the one that led there, as the gate writes paths."""
    both = sorted({end.path, end.spelled})
    return tuple(both if end.host else (os.path.splitdrive(path)[1].replace(os.sep, "/") for path in both))


def _reaches_our_state(target: End) -> bool:
    """Whether it is in or around the folder of the gate's own settings. A server may be this machine."""
    folders: list[PurePath] = [store.folder().resolve()]
    if target.host:
        folders = [PurePosixPath(folders[0].as_posix()), PurePosixPath(target.host.login.home, ".farhand")]
    spellings = [[part.casefold() for part in path.parts] for path in (target.pure, PurePath(target.spelled))]
    return any(
        all(ours.casefold() == part for ours, part in zip(folder.parts, path, strict=False))
        for folder in folders
        for path in spellings
    )
