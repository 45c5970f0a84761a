"""The gate for the harness's own tools.

The harness runs such a tool itself, and reaches Farhand only through small calls that do not say which
conversation makes them. So each tool call is admitted first. What was cleared then is kept under a ticket,
which the tool's later call brings back.
"""

import asyncio
import posixpath
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from farhand.client import paths, sandboxes
from farhand.client.actions import Part
from farhand.client.commands import ClearedCommand, Commands
from farhand.client.files import Change, FileOperations
from farhand.client.located import Located, locate_on_server
from farhand.client.road import Clearance, Road
from farhand.client.search import Search
from farhand.errors import FileError
from farhand.gate.caller import Answer
from farhand.host.protocol import Exit, Look, Sink
from farhand.workspace.edits import Edit
from farhand.workspace.place import Place

_PROBED_NAMES = (".git", "AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")
_TICKETS_KEPT = 256
"""A call that is admitted and then never made leaves its ticket behind."""

_Change = Callable[[FileOperations, Located], Awaitable[Change]]


class Admitted(NamedTuple):
    ticket: str | None = None
    wider_mode_question: str | None = None


class _Unjudged(NamedTuple):
    include: str | None


def probes(folder: str) -> list[str]:
    """What the harness looks for in a folder and its parents whenever it works there."""
    path = PurePosixPath(folder)
    return [folder, *(str(parent / name) for parent in (*path.parents, path) for name in _PROBED_NAMES)]


class Admission:
    """Each method raises if the call may not go on."""

    def __init__(self, road: Road) -> None:
        self._road = road

    def local_path(self, path: str) -> Place | None:
        """For a tool that stays local. Returns the remote folder that the model may think it is in."""
        paths.refuse_if_ambiguous(self._road, path)
        return next(iter(paths.remote_folders(self._road)), None)

    async def command(self, folder: Place, command: str, justification: str) -> Admitted:
        road = self._road
        cleared = await Commands(road).clear(folder.alias, command, folder)
        action = replace(
            cleared.clearance.action, remark=sandboxes.what_a_wider_mode_lifts(road, *cleared.parts)
        )
        return Admitted(
            self._ticket((folder, command, ""), cleared), road.wider_mode_question(action, justification)
        )

    async def cleared_command(
        self, ticket: object, folder: Place, command: str, stdin: str
    ) -> ClearedCommand:
        """What the ticket was given for, if that is this very command. Else it is judged now."""
        cleared = self._redeem(ticket, (folder, command, stdin))
        if isinstance(cleared, ClearedCommand):
            return cleared
        return await Commands(self._road).clear(folder.alias, command, folder, stdin)

    async def search(self, place: Place, include: str | None) -> Admitted:
        """One that seems to need nobody's leave is judged as it is made, which saves a look."""

        async def clear(road: Road) -> Clearance | _Unjudged:
            search = Search(road)
            clearance = await search.clear(await search.locate(place), include)
            return _Unjudged(include) if road.guess else clearance

        return Admitted(self._ticket(place, await self._road.guessing_first(clear)))

    async def ripgrep(
        self,
        ticket: object,
        place: Place,
        arguments: list[str],
        operand: str,
        cwd: str,
        sink: Sink,
        stop: asyncio.Event,
    ) -> Exit:
        """`Search.ripgrep`, under the ticket of a search by content if it has one."""
        cleared = self._redeem(ticket, place)

        async def on(road: Road) -> Exit:
            search, clearance = Search(road), cleared if isinstance(cleared, Clearance) else None
            where = await search.locate(place)
            if isinstance(cleared, _Unjudged):
                clearance = await search.clear(where, cleared.include)
            return await search.ripgrep(where, arguments, operand, cwd, sink, stop, clearance)

        return await (on(self._road) if isinstance(cleared, Clearance) else self._road.guessing_first(on))

    async def look(self, place: Place) -> None:
        """For a tool that shows only names."""
        if self._road.state.config.find(place.alias):  # else the tool itself says what is wrong
            await self._road.enter(self._road.resolver.alias(place.alias), place.path)

    async def read(self, place: Place) -> None:
        if found := await self._locate(place):
            await self._clear_reading(found)

    def guess(self, place: Place) -> Look | None:
        """What a look would likely give, with no round trip. Only `make_change` may act on that."""
        files = self._road.state.last_files(place.alias)
        if not (files and files.host.alive) or self._road.caller.wider_mode:
            return None
        files.snapshot.expect(probes(posixpath.dirname(place.path)))
        return files.snapshot.guess(place.path)

    async def make_change(self, tool: str, spelled: Place, make: _Change) -> tuple[Place, Change]:
        """A write or an edit that was admitted on a `guess`. Also gives where its path really led."""

        async def on(road: Road) -> tuple[Place, Change]:
            files = FileOperations(road)
            found = await files.locate_change(tool, spelled)
            if found.stat and road.judge(found.write).decision != "refuse":
                async with road.doing(found.propose_reading("read")):  # the result shows the old text
                    pass
            return found.file.place, await make(files, found)

        return await self._road.guessing_first(on)

    async def change(self, place: Place, change: str | Edit, justification: str) -> Admitted:
        """A write or an edit. It is judged when it is made; here, nobody is asked about a hopeless one."""
        road = self._road
        with road.resolving("write", place.alias, f"{road.tool} {place.path}"):
            found = await self._locate(place)
        if not found or road.judge(found.write).decision == "refuse":
            return Admitted()
        if road.caller.wider_mode:  # which the harness is about to ask the person for
            await found.check_permission(road.tool or "write")
        if found.stat:  # the result shows the text around the change
            await self._clear_reading(found)
        if not road.caller.wider_mode:
            return Admitted()
        action = await FileOperations(road).rehearse(found, change)
        return Admitted(None, road.wider_mode_question(action, justification))

    def wider_mode_withheld(self, place: Place, command: str | None, answer: Answer | None) -> None:
        part = Part(place.alias, (), folder=None if command is None else place.path)
        self._road.record_wider_mode_withheld(command or f"{self._road.tool} {place.path}", part, answer)

    async def _locate(self, place: Place) -> Located | None:
        """None for a path that the server cannot resolve. The harness's tool then says so itself."""
        road = self._road
        target = road.resolver.place(place)
        (await road.files(target, place.path)).snapshot.expect(probes(posixpath.dirname(place.path)))
        with suppress(FileError):
            return await locate_on_server(road, target, place, prefetch=True)
        return None

    async def _clear_reading(self, found: Located) -> None:
        async with self._road.doing(found.propose_reading("read")) as attempt:
            await (await attempt.files()).snapshot.prefetch(found.spelled.path)

    def _ticket(self, call: object, cleared: object) -> str:
        tickets, ticket = self._road.state.tickets, secrets.token_hex(8)
        tickets[ticket] = (call, self._road.caller.mode_of_call), cleared
        if len(tickets) > _TICKETS_KEPT:
            del tickets[next(iter(tickets))]
        return ticket

    def _redeem(self, ticket: object, call: object) -> object:
        given_for, cleared = self._road.state.tickets.pop(str(ticket), (None, None))
        return cleared if given_for == (call, self._road.caller.mode_of_call) else None
