"""A copy before the gate has seen it: its servers, its real paths, and its effects."""

import asyncio
import os
import shlex
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import PurePath, PurePosixPath
from typing import NamedTuple

from farhand import store
from farhand.client import paths
from farhand.client.actions import Action, Part
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import ConnectError, CopyError, FarhandError, InputError, RefusedError
from farhand.gate import effects
from farhand.host.protocol import Host
from farhand.host.tasks import assisted, side_by_side
from farhand.transfer import ends
from farhand.transfer.ends import End, Plan, Side
from farhand.transfer.excludes import Excludes
from farhand.transfer.outcome import unpublished
from farhand.workspace import refusals
from farhand.workspace.place import Place

TOOL = "remote_copy"
"""What the audit log calls a copy, through any front door."""


class Leg(NamedTuple):
    """The copy to one destination."""

    plan: Plan
    in_workspace: bool
    effects: list[effects.Effect]


def side_of(road: Road, text: str) -> Side:
    cwd = road.caller.cwd or road.caller.workspace or os.getcwd()
    side = ends.parse(text, cwd, road.state.config.find)
    if side.alias is None:
        paths.refuse_if_ambiguous(road, text)
    return side


def is_on_several(road: Road, side: Side) -> bool:
    """Whether it names a tag or a list, of however many servers."""
    return bool(side.alias and road.state.config.is_group(side.alias))


class Request:
    def __init__(
        self, road: Road, source: str, destination: str, exclude: Sequence[str] = (), dry_run: bool = False
    ) -> None:
        self._road = road
        self.is_dry_run = dry_run
        self.summary = f"copy {source} to {destination}"
        self.source, self._destination = side_of(road, source), side_of(road, destination)
        if self.source.alias is None and self._destination.alias is None:
            raise InputError("Both paths are on this machine. Write one of them as ALIAS:PATH.")
        if is_on_several(road, self.source):
            raise InputError(f"A copy has one source, and {source} may be on several servers.")
        self.excludes = Excludes(exclude, self.source.name)
        self.destinations = self._each_of(self._destination)
        self.targets: dict[str, Target] = {}
        """Of the source and of each destination."""
        for side in (self.source, *self.destinations):
            if side.alias:
                with road.resolving(TOOL, side.alias, self.summary):
                    self.targets[side.alias] = road.resolver.alias(side.alias, side.path)

    def _each_of(self, side: Side) -> list[Side]:
        if not side.alias:
            return [side]
        with self._road.resolving(TOOL, side.alias, self.summary):
            return [replace(side, alias=alias) for alias in self._road.resolver.names(side.alias)]

    async def check_goes_into_a_folder(self) -> None:
        async def check(side: Side) -> None:
            # One of several servers that is out of reach gets its own result later.
            with suppress(ConnectError) if side != self._destination else nullcontext():
                await ends.check_takes_several(side, await self._host(side))

        await side_by_side(map(check, self.destinations))

    async def legs(self) -> list[Leg | FarhandError]:
        """One for each destination, all in one round trip. What is wrong with the source is raised."""

        async def find_source() -> End:
            return await ends.find_source(self.source, await self._host(self.source))

        async def leg_to(side: Side) -> Leg | FarhandError:
            try:
                return await self._leg(
                    await ends.plan(origin, self.source.name, side, await self._host(side))
                )
            except RefusedError:
                raise
            except FarhandError as error:
                return error

        origin = asyncio.create_task(find_source())
        try:
            legs = await assisted(side_by_side(map(leg_to, self.destinations)), self._look_at_the_workspace())
            await origin
            return legs
        finally:
            origin.cancel()
            await asyncio.gather(origin, return_exceptions=True)

    def proposed(self, legs: Sequence[Leg]) -> Action:
        """A server has one part, even if it is both the source and a destination."""
        what: dict[str, dict[effects.Effect, None]] = defaultdict(dict)
        for leg in legs:
            for alias in leg.plan.servers:
                what[alias] |= dict.fromkeys(leg.effects)
        summary = ends.described([leg.plan for leg in legs])
        if self.excludes:
            summary += f", but not {shlex.join(self.excludes.globs)}"
        if self.is_dry_run:
            summary = f"a dry run, which writes nothing: {summary}"
        parts = [Part.on(self.targets[alias], *each) for alias, each in what.items()]
        return self._road.propose(TOOL, summary, parts)

    def record_failed(self, alias: str) -> None:
        """For one of several servers, to which no copy could be planned."""
        target, typed = self.targets[alias], (self._destination.path,)
        write = effects.CopyTo(typed, False, False, False, (target.policy,), target.policy.other_user)
        part = Part.on(target, effects.Read(typed, False) if self.is_dry_run else write)
        self._road.record_undone(self._road.propose(TOOL, self.summary, [part]), "failed")

    async def _host(self, side: Side) -> Host | None:
        return (await self._road.files(self.targets[side.alias], side.path)).host if side.alias else None

    async def _look_at_the_workspace(self) -> None:
        """While the ends are looked at, so that `_in_workspace` needs no round trip of its own."""
        for target in () if self._road.is_a_person else self.targets.values():
            if (workspace := self._road.own_workspace_on(target)) and not self._road.entry(target):
                with suppress(FarhandError):  # which the look at an end meets too
                    await (await self._road.files(target, workspace.path)).look(workspace)

    async def _leg(self, plan: Plan) -> Leg:
        if self._road.is_a_person:  # no fact can stop their copy, so none is worth a round trip
            return Leg(plan, False, [effects.Upload(in_workspace=False)])
        to_inside = await self._in_workspace(plan.target)
        leg = Leg(plan, to_inside, await self._effects(plan, to_inside=to_inside))
        if (place := plan.target.place) and not self.is_dry_run and self.proposed([leg]).asks:
            await self._check_permission(
                plan.target, place
            )  # nobody is asked about a copy that cannot be made
        return leg

    async def _check_permission(self, end: End, place: Place) -> None:
        """Either will do: leave to write in the folder, or to write the file that is replaced."""
        files = await self._road.files(self.targets[place.alias], place.path)
        for path in dict.fromkeys([end.split()[0], end.path]):
            try:
                return await files.try_writing(path, self._road.settings.probe_timeout_ms)
            except OSError as error:
                why = error
        hint = refusals.as_root(why, files.as_root and f"{files.as_root}:{end.path}")
        raise CopyError(f"{unpublished(str(end), why.strerror or str(why))}{hint}")

    async def _effects(self, plan: Plan, *, to_inside: bool) -> list[effects.Effect]:
        source, target, targets = plan.source, plan.target, self.targets
        from_inside = await self._in_workspace(source)
        policies = tuple(targets[alias].policy for alias in plan.servers)
        user = targets[target.host.name].policy.other_user if target.host else None
        # A dry run tells whether the files there hold what the source's do, which is a way to read them.
        at_the_target = (
            effects.Read(_spellings(target), to_inside, recursive=target.is_folder)
            if self.is_dry_run
            else effects.CopyTo(
                _spellings(target), target.is_folder, to_inside, _reaches_our_state(target), policies, user
            )
        )
        return [
            at_the_target,
            effects.Read(_spellings(source), from_inside and to_inside, recursive=source.is_folder),
            *([] if source.host else [effects.Upload(from_inside)]),
        ]

    async def _in_workspace(self, end: End) -> bool:
        road, targets = self._road, self.targets
        if place := end.place:
            workspace = road.own_workspace_on(targets[place.alias])
            return workspace is not None and await (await road.files(targets[place.alias], place.path)).holds(
                workspace, place
            )
        folder = road.caller.workspace
        return bool(folder and not road.workspace and end.pure.is_relative_to(os.path.realpath(folder)))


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
