"""The gate for the harness's own tools.

The harness runs such a tool itself, and reaches Farhand only through small calls that do not say which
conversation makes them. So each tool call is admitted first. What was cleared then is kept under a ticket,
which the tool's later call brings back.
"""

import posixpath
import secrets
from contextlib import suppress
from pathlib import PurePosixPath

from farhand.client import paths
from farhand.client.actions import Part
from farhand.client.commands import ClearedCommand, Commands
from farhand.client.located import Located, locate_on_server
from farhand.client.road import Clearance, Road
from farhand.client.search import Search
from farhand.errors import FileError
from farhand.gate.caller import Answer
from farhand.workspace.edits import Edit
from farhand.workspace.place import Place

_PROBED_NAMES = (".git", "AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")
_TICKETS_KEPT = 256
"""A call that is admitted and then never made leaves its ticket behind."""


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

    async def command(self, folder: Place, command: str) -> str:
        return self._ticket(
            (folder, command, ""), await Commands(self._road).clear(folder.alias, command, folder)
        )

    async def cleared_command(
        self, ticket: object, folder: Place, command: str, stdin: str
    ) -> ClearedCommand:
        """What the ticket was given for, if that is this very command. Else it is judged now."""
        cleared = self._redeem(ticket, (folder, command, stdin))
        if isinstance(cleared, ClearedCommand):
            return cleared
        return await Commands(self._road).clear(folder.alias, command, folder, stdin)

    async def search(self, place: Place, include: str | None) -> str:
        search = Search(self._road)
        return self._ticket(place, await search.clear(await search.locate(place), include))

    def cleared_search(self, ticket: object, place: Place) -> Clearance | None:
        clearance = self._redeem(ticket, place)
        return clearance if isinstance(clearance, Clearance) else None

    async def look(self, place: Place) -> None:
        """For a tool that shows only names."""
        if self._road.state.config.find(place.alias):  # else the tool itself says what is wrong
            await self._road.enter(self._road.resolver.alias(place.alias), place.path)

    async def read(self, place: Place) -> None:
        if found := await self._locate(place):
            await self._clear_reading(found)

    async def change(self, place: Place, edit: Edit | None) -> None:
        """A write or an edit. It is judged when it is made; here, nobody is asked about a hopeless one."""
        road = self._road
        with road.resolving("write", place.alias, f"{road.tool} {place.path}"):
            found = await self._locate(place, for_a_change=True)
        if not found or road.judge(found.write).decision == "refuse":
            return
        if road.caller.wider_mode:  # which the harness is about to ask the person for
            await found.check_permission(road.tool or "write")
        if found.stat:  # the result shows the text around the change
            await self._clear_reading(found)
        if road.caller.wider_mode and edit and found.stat:
            await found.files.try_edit(found.file, edit, None)

    def wider_mode_withheld(self, place: Place, command: str | None, answer: Answer | None) -> None:
        part = Part(place.alias, (), folder=None if command is None else place.path)
        self._road.record_wider_mode_withheld(command or f"{self._road.tool} {place.path}", part, answer)

    async def _locate(self, place: Place, *, for_a_change: bool = False) -> Located | None:
        """None for a path that the server cannot resolve. The harness's tool then says so itself."""
        road = self._road
        target = road.resolver.place(place)
        (await road.files(target, place.path)).snapshot.expect(probes(posixpath.dirname(place.path)))
        with suppress(FileError):
            return await locate_on_server(
                road, target, place, place.mirror, prefetch=True, for_a_change=for_a_change
            )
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
