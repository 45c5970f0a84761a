"""Listing the change sets and showing what is in one. `undoing.py` puts one back."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, islice, takewhile
from typing import NamedTuple

from farhand import limits
from farhand.changes import contents, journal
from farhand.changes.checkpoints import Checkpoints
from farhand.changes.entries import Change, Entry, content_id, renames
from farhand.changes.journal import ChangeSet
from farhand.client import diffs
from farhand.client.actions import Part
from farhand.client.keeping import id_of, owner_of
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import ConfigError, FarhandError, InputError, MovedError
from farhand.gate import effects
from farhand.host.protocol import Host
from farhand.text import first_lines, visible
from farhand.workspace.place import Place

__all__ = ["TOOL", "Changes", "Row"]

TOOL = "remote_changes"
_DIFFS_AT_ONCE = 200
_PATHS_LISTED = 10


class Row(NamedTuple):
    """One path of a change set, as it is shown."""

    server: str
    path: str
    change: str
    """`created`, `removed`, `changed`, `renamed` or `chmod`."""
    kind: str
    detail: str
    """Its old name, its modes, or why it cannot be undone."""
    diff: Sequence[str] = ()

    def __str__(self) -> str:
        name = f"{self.server}:{self.path}{'/' * (self.kind == 'folder')}"
        return visible(f"{self.change:<8}{name}" + f" ({self.detail})" * bool(self.detail))


def rows_of(server: str, changes: Sequence[Change]) -> list[Row]:
    old_names = renames(changes)
    renamed = set(old_names.values())
    rows = []
    for each in (change for change in changes if change.path not in renamed):
        before, after, old_name = each.before, each.after, old_names.get(each.path)
        has_modes = None not in (before.mode, after.mode) and before.mode != after.mode
        has_owners = None not in (before.owner, after.owner) and before.owner != after.owner
        details = [
            old_name and f"from {old_name}",
            has_modes and f"mode {before.mode:o} → {after.mode:o}",
            has_owners and f"owner {before.owner} → {after.owner}",
            each.unkept and f"cannot be undone, since {each.unkept}",
        ]
        kind = before.kind if after.kind == "absent" else after.kind
        verb = "renamed" if old_name else each.verb
        rows.append(Row(server, each.path, verb, kind, "; ".join(str(each) for each in details if each)))
    return rows


def undos_of(found: ChangeSet) -> list[ChangeSet]:
    """Oldest first. Their ids follow from its own."""
    each = (journal.get(id_of("undo", found.id, number)) for number in count())
    return [undo for undo in takewhile(bool, each) if undo]


class Changes:
    """A person has every change set, and a model those of its own conversation."""

    def __init__(self, road: Road) -> None:
        self._road = road

    def list(self, most: int = 50) -> Sequence[ChangeSet]:
        """Newest first."""
        with suppress(OSError, ConfigError):
            journal.sweep()
        return [*islice(filter(self._is_open, journal.newest_first()), most)]

    def get(self, name: str | None = None) -> ChangeSet:
        """By default the latest."""
        found = next(iter(self.list(1)), None) if name is None else journal.get(name.strip().lower())
        if found and self._is_open(found):
            return found
        if name is None:
            raise InputError("No change has been recorded.")
        raise InputError(f"There is no change set {name[:80]!r}. List the changes to see their ids.")

    def of_turn(self, conversation: str, turn: int) -> ChangeSet | None:
        return journal.get(id_of(conversation, turn))

    def _is_open(self, found: ChangeSet) -> bool:
        return self._road.is_a_person or found.heading.conversation == owner_of(self._road)

    def undone_by(self, found: ChangeSet) -> ChangeSet | None:
        """The undo that stands, if there is one."""
        last = next(reversed(undos_of(found)), None)
        stands = last and not last.is_cut_short and last.written >= found.written and not self.undone_by(last)
        return last if stands else None

    def rows(self, found: ChangeSet) -> Sequence[Row]:
        return [row for server, changes in found.changes.items() for row in rows_of(server, changes)]

    def facts(self, found: ChangeSet, rows: Sequence[Row] | None = None) -> dict[str, object]:
        """As JSON. With `rows`, it has their diffs."""
        undo = self.undone_by(found)
        return {
            **found.heading.model_dump(mode="json", include={"id", "time", "door", "undoes"}),
            "undone_by": undo and undo.id,
            "is_cut_short": found.is_cut_short,
            "actions": [visible(step.summary) for step in found.steps if step.changes],
            "problems": found.problems,
            "changes": [
                row._asdict() | {"path": visible(row.path), "detail": visible(row.detail)}
                for row in rows or self.rows(found)
            ],
        }

    def heading(self, found: ChangeSet) -> str:
        """One line, for a person or a model."""
        first, *more = [step.summary for step in found.steps if step.changes]
        undo = self.undone_by(found)
        state = " [cut short]" if found.is_cut_short else f" [undone by {undo.id}]" if undo else ""
        when = f"{found.heading.time.astimezone():%Y-%m-%d %H:%M:%S}"
        return visible(f"{found.id}  {when}  {first}{f', and {len(more)} more' * bool(more)}{state}")

    def outline(self, found: ChangeSet) -> str:
        """Its heading, and under that its first paths."""
        rows = first_lines([*map(str, self.rows(found))], _PATHS_LISTED)
        return "\n  ".join([self.heading(found), *rows])

    async def diff(self, name: str | None = None) -> Sequence[Row]:
        """With secrets masked. It is judged as a read of each file."""
        road, found = self._road, self.get(name)
        await road.begin()
        targets = {server: self.target(found, server) for server in found.changes}
        parts = [
            Part.on(target, *await self._reads(target, found.changes[server]))
            for server, target in targets.items()
        ]
        summary = f"show change set {found.id}: {', '.join(each.path for each in self.rows(found)[:20])}"
        with road.acting_on_all(await road.clear(road.propose(TOOL, summary, parts))):
            return [row for target in targets.values() for row in await self._with_diffs(found, target)]

    def target(self, found: ChangeSet, server: str) -> Target:
        with self._road.resolving(TOOL, server, f"change set {found.id}"):
            target = self._road.resolver.alias(server)
            now = target.server.address
            if then := {step.address for step in found.steps if step.server == server} - {now}:
                raise MovedError(f"Change set {found.id} was made on {min(then)}, but {server} is now {now}.")
        return target

    async def inside(self, target: Target, changes: Sequence[Change]) -> Sequence[bool]:
        """For each, whether it is in the workspace."""
        workspace = self._road.own_workspace_on(target)
        if workspace is None:
            return [False] * len(changes)
        files = await self._road.files(target, workspace.path)
        return [await files.holds(workspace, Place(target.name, each.path)) for each in changes]

    async def _reads(self, target: Target, changes: Sequence[Change]) -> Sequence[effects.Read]:
        shown = [each for each in changes if _has_a_diff(each)]
        inside = await self.inside(target, shown)
        return [
            effects.Read(
                tuple(each.path for each, is_in in zip(shown, inside, strict=True) if is_in == side), side
            )
            for side in (True, False)
        ]

    async def fetch(self, host: Host, found: ChangeSet, ids: set[str]) -> set[str]:
        """Bring here the contents that only the server's checkpoints have. Gives those that nobody has."""
        missing = {each for each in ids if await asyncio.to_thread(contents.find, each) is None}
        steps = (each for each in found.steps if each.server == host.name)
        for address, workspace in {(each.address, each.workspace) for each in steps if each.workspace}:
            checkpoints = Checkpoints(host, address, workspace)
            while missing and (got := await checkpoints.contents([*missing])):
                missing -= await asyncio.to_thread(lambda: set(map(contents.keep, got.values())))
        return missing

    async def _with_diffs(self, found: ChangeSet, target: Target) -> Sequence[Row]:
        changes, rows = found.changes[target.name], rows_of(target.name, found.changes[target.name])
        listed = {row.path for row in rows if row.change != "renamed"}
        shown = [each for each in changes if each.path in listed and _has_a_diff(each)][:_DIFFS_AT_ONCE]
        ids = {side.content for each in shown for side in (each.before, each.after) if side.content}
        trouble = "it is no longer kept"
        if not all(map(contents.has, ids)):
            try:
                await self._gather(await self._road.state.host(target), found, shown, ids)
            except FarhandError as error:
                trouble = str(error).partition("\n")[0].rstrip(".")
        lines = await asyncio.to_thread(
            lambda: {each.path: _diff(each, trouble, target.server.encoding_unless()) for each in shown}
        )
        return [row._replace(diff=lines.get(row.path, ())) for row in rows]

    async def _gather(self, host: Host, found: ChangeSet, shown: Sequence[Change], ids: set[str]) -> None:
        """What a copy brought is not kept, but may still be in its place."""
        missing = await self.fetch(host, found, ids)
        for each in (change for change in shown if change.after.content in missing):
            with suppress(OSError):
                _, data = await host.read(each.path, 0, limits.MIB, whole=True)
                if content_id(data) == each.after.content:
                    await asyncio.to_thread(contents.keep, data)


def _has_a_diff(change: Change) -> bool:
    return not change.unkept and change.before.content != change.after.content


def _diff(change: Change, trouble: str, encoding: str) -> list[str]:
    def data_of(entry: Entry) -> bytes | None:
        return contents.find(entry.content) if entry.content else b""

    before, after = data_of(change.before), data_of(change.after)
    if before is None or after is None:
        return [visible(f"[no diff: {trouble}]")]
    if b"\0" in before + after or max(len(before), len(after)) > limits.MIB:
        return [f"[binary or large: {len(before):,} → {len(after):,} bytes]"]
    lines = diffs.shown(*(each.decode(encoding, "replace") for each in (before, after)))
    return [visible(line, keep="\t") for line in lines]
