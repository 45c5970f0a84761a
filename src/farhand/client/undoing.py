"""Undoing a change set: look at every server, go through the gate, record, and only then write."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from farhand.changes import reverting
from farhand.changes.entries import Change
from farhand.changes.journal import Heading
from farhand.changes.reverting import Plan
from farhand.client.actions import Part
from farhand.client.changes import TOOL, Changes, Row, rows_of, undos_of
from farhand.client.keeping import Keeping, id_of, owner_of
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.client.watching import LEFT_OUT
from farhand.errors import FarhandError, FileError, LinkLostError
from farhand.gate import effects
from farhand.host.protocol import Host
from farhand.text import first_lines, visible

__all__ = ["Undo", "Undoing"]

_NAMED = 20
_BEYOND = (
    "Undo restores only the files that are listed. It does not revert services, databases or what commands "
    f"changed beyond the workspace, nor {LEFT_OUT}."
)


@dataclass(frozen=True)
class Undo:
    """What an undo will do, or has done."""

    undoes: str
    id: str | None
    """Of the change set that it makes. None if all is as it was already."""
    rows: Sequence[Row]
    remarks: Sequence[str]
    """What it does not put back."""


class _OnAServer(NamedTuple):
    target: Target
    host: Host
    plan: Plan


class Undoing:
    def __init__(self, road: Road, name: str | None) -> None:
        """Without a name it takes the latest set, or goes on with that if it is an unfinished undo."""
        self._road, self._changes = road, Changes(road)
        found = self._changes.get(name)
        if name is None and found.is_cut_short and found.heading.undoes:
            found = self._changes.get(found.heading.undoes)
        self._found, earlier = found, undos_of(found)
        self._begun = earlier[-1] if earlier and earlier[-1].is_cut_short else None
        if self._begun and self._changes.undone_by(self._begun):
            self._begun = None
        self._heading = Heading(
            id=self._begun.id if self._begun else id_of("undo", found.id, len(earlier)),
            door=road.caller.door,
            conversation=owner_of(road),
            undoes=found.id,
        )

    async def preview(self) -> Undo:
        """Nothing on a server is changed. A conflict raises, as it would for `carry_out`."""
        return self._described(await self._plan())

    async def carry_out(self) -> Undo:
        road, servers = self._road, await self._plan()
        if not (any(each.plan.changes for each in servers) or self._begun):
            return self._described(servers)
        rows = [f"[{row}]" for row in self._described(servers).rows]
        parts = [Part.on(each.target, *await self._writes(each)) for each in servers]
        action = road.propose(TOOL, f"undo change set {self._found.id}", parts)
        clearance = await road.clear(replace(action, diff=first_lines(rows, _NAMED, "[and {} more]")))
        servers = await self._plan() if clearance.was_approved else servers
        with road.acting_on_all(clearance):
            try:
                return self._described(servers, await self._write(servers))
            finally:
                road.state.forget_looks()

    async def _write(self, servers: Sequence[_OnAServer]) -> list[str]:
        earlier = self._begun.changes if self._begun else {}
        steps = []
        for target, _, plan in servers:
            keeping = Keeping(self._road, target, f"undo {self._found.id}", self._heading)
            changes = earlier.get(target.name) or plan.changes
            await keeping.record(changes, is_finished=False)
            steps.append((keeping, changes))
        try:
            left = [
                f"{target.name}:{remark}."
                for target, host, plan in servers
                for remark in await reverting.carry_out(host, plan)
            ]
        except FarhandError as error:
            message = f"{error} The undo was cut short, and has lost nothing. Undo {self._found.id} again."
            raise (
                FileError(message, error.code) if isinstance(error, FileError) else LinkLostError(message)
            ) from None
        for keeping, changes in steps:
            await keeping.record(changes)
        return left

    async def _plan(self) -> list[_OnAServer]:
        await self._road.begin()
        servers = []
        for name in self._found.changes:
            target = self._changes.target(self._found, name)
            host = (await self._road.files(target, f"undo change set {self._found.id}")).host
            plan = await reverting.plan(
                host, self._wanted(name), is_resumed=bool(self._begun) or self._found.is_cut_short
            )
            servers.append(_OnAServer(target, host, plan))
        if conflicts := [f"{each.target.name}:{path}" for each in servers for path in each.plan.conflicts]:
            raise _not_undone("these have changed since", conflicts, "FS_STALE_VERSION")
        for target, host, plan in servers:
            needed = {each.after.content: each.path for each in plan.changes if each.after.content}
            if missing := await self._changes.fetch(host, self._found, set(needed)):
                lost = [f"{target.name}:{needed[each]}" for each in missing]
                raise _not_undone("the old content of these is no longer kept", lost, "FS_NOT_FOUND")
        return servers

    def _wanted(self, server: str) -> list[Change]:
        if self._begun and server in self._begun.changes:
            return self._begun.changes[server]
        return [
            replace(each, before=each.after, after=each.before)
            for each in self._found.changes[server]
            if not each.unkept
        ]

    async def _writes(self, server: _OnAServer) -> list[effects.Write]:
        has_workspace, user = self._road.workspace is not None, server.target.policy.other_user
        sides = set(await self._changes.inside(server.target, server.plan.changes)) or {True}
        return [effects.Write(is_inside, has_workspace, user, can_widen=False) for is_inside in sides]

    def _described(self, servers: Sequence[_OnAServer], left: Sequence[str] = ()) -> Undo:
        rows = [row for each in servers for row in rows_of(each.target.name, each.plan.changes)]
        unkept = [
            f"{server}:{each.path} is left as it is, since {each.unkept}."
            for server, changes in self._found.changes.items()
            for each in changes
            if each.unkept
        ]
        problems = [f"Of one command, {each}." for each in self._found.problems]
        remarks = [*first_lines([*left, *unkept], _NAMED, "And {} more."), *problems, _BEYOND]
        return Undo(
            self._found.id, self._heading.id if rows or self._begun else None, rows, [*map(visible, remarks)]
        )


def _not_undone(why: str, paths: Sequence[str], code: str) -> FileError:
    return FileError(
        visible(f"Nothing was undone, because {why}: {', '.join(first_lines(paths, _NAMED))}."), code
    )
