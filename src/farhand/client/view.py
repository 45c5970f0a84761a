"""A server's files as the harness sees them: dozens of small calls in a step, and its panes.

These decide nothing. A pane is the person's own, and a tool call has passed `admission.py` before it
gets here. They believe what was seen earlier in the same step.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

from farhand.client import sandboxes
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import FarhandError, FileError, LinkLostError, RefusedError
from farhand.host.protocol import ABSENT, Entry, Look, Stat
from farhand.servers.confinement import Confinement
from farhand.workspace import completion, lines, mirrors, skills
from farhand.workspace.files import Candidate, File, Files
from farhand.workspace.lines import Lines, Wanted
from farhand.workspace.place import Place
from farhand.workspace.skills import Versions

__all__ = ["ABSENT", "Look", "Stat", "View"]

POLL_SECONDS = 1.0
_ENTRIES_PER_POLL = 2000
"""A larger folder is asked about less often."""


class View:
    def __init__(self, road: Road) -> None:
        self._road = road
        self._state = road.state

    def begin_step(self) -> None:
        self._state.forget_looks()

    def has_lost(self, alias: str) -> bool:
        """Whether the connection that last served this server has ended."""
        files = self._state.last_files(alias)
        return files is not None and not files.host.alive

    def trouble(self, place: Place) -> FarhandError | None:
        """Why it cannot be reached, if that is known without trying."""
        fleet = self._state.fleet
        try:
            target = self._target(place)
            if host := fleet.logged_in(target.server):
                target.check_reached(host.login.address)
        except FarhandError as error:
            return error
        return next((failure.error for _, failure in fleet.failures(target.server)), None)

    async def glance(self, place: Place) -> Look:
        """A look that nobody asked for."""
        return await (await self._files_unasked(place)).look(place)

    async def expect(self, place: Place, paths: list[str]) -> None:
        """Look at these paths of that server with whatever is looked at next."""
        (await self._files(place)).snapshot.expect(paths)

    async def look(self, place: Place) -> Look:
        # Reading the registry anew for each of a step's dozens of probes would cost half a round trip.
        files = self._state.last_files(place.alias)
        if (
            files
            and files.host.alive
            and "\0" not in place.path
            and (look := files.snapshot.believed(place.path))
        ):
            return look
        with suppress(LinkLostError):  # a link that died unnoticed would end the harness's turn
            return await (await self._files(place)).look(place)
        return await (await self._files(place)).look(place)

    async def resolve(self, place: Place) -> File:
        """Raises why it cannot be."""
        return await (await self._files(place)).resolve(place, place.url)

    async def list(self, file: File) -> list[Entry]:
        return await (await self._files(file.place)).list(file)

    async def read_text(self, file: File) -> str:
        return (await (await self._files(file.place)).read_text(self._encoded(file)))[1]

    async def read_text_window(self, file: File, offset: int, length: int) -> tuple[str, int | None]:
        return await (await self._files(file.place)).read_text_window(self._encoded(file), offset, length)

    async def read_lines(self, file: File, wanted: Wanted) -> tuple[Stat, Lines]:
        return await lines.read(await self._files(file.place), self._encoded(file), wanted)

    async def read_bytes(self, file: File, limit: int) -> bytes:
        return (await (await self._files(file.place)).read_bytes(file, limit))[1]

    async def read_window(self, file: File, offset: int, length: int) -> bytes:
        return await (await self._files(file.place)).read_window(file, offset, length)

    async def complete(self, folder: Place, query: str) -> "Candidates":
        timeout_ms = self._road.settings.probe_timeout_ms
        return await completion.complete(await self._files_unasked(folder), folder, query, timeout_ms)

    async def skills_in(self, folders: Sequence[Place]) -> Versions:
        """The folders are on one server."""
        return await skills.versions_in(await self._files(folders[0]), folders)

    async def versions_of(self, places: Sequence[Place]) -> Versions:
        return await skills.versions_of(await self._files_unasked(places[0]), places)

    async def confinement(self, workspace: Place) -> Confinement | None:
        """What the server enforces on this caller's commands, as found by trying. None without a sandbox."""
        road, target = self._road, self._target(workspace)
        if not (sandbox := sandboxes.set_for(road, target)):
            return None
        if road.entry(target):
            raise _not_entered(workspace)
        await self._files_unasked(workspace)
        sandbox = sandboxes.set_for(road, target) or sandbox  # that may have been a new login
        return (await sandboxes.tried(road, target, sandbox)).confinement

    async def changes(self, file: File) -> AsyncIterator[None]:
        """Yield once when the watch is in place, then after each change to a file, or to a folder and
        the files directly in it. Raises when the server cannot be reached, or is not the same one."""
        files, seen = await self._files(file.place), None
        while True:
            if (now := await _state_of(files, file)) != seen:
                files.snapshot.forget()  # the pane looks next, and must see nothing older
                seen = now
                yield
            await asyncio.sleep(POLL_SECONDS * (1 + len(now) // _ENTRIES_PER_POLL))
            files = await self._files_unasked(file.place)

    async def wait_out(self, place: Place) -> None:
        """Return once the server can be reached, or cannot for another reason."""
        before = _sort_of(self.trouble(place))
        while True:
            await asyncio.sleep(POLL_SECONDS)
            try:
                await self._files_unasked(place)
                return
            except FarhandError as error:
                if _sort_of(error) != before:
                    return

    def _encoded(self, file: File) -> File:
        return file._replace(encoding=self._target(file.place).server.encoding_unless())

    async def _files(self, place: Place) -> Files:
        target = self._target(place)
        self._state.fleet.check_not_just_rejected(target.server)
        return await self._state.files(target)

    async def _files_unasked(self, place: Place) -> Files:
        target = self._target(place)
        self._state.fleet.check_may_retry(target.server)
        return await self._state.files(target)

    def _target(self, place: Place) -> Target:
        """A tool that we do not know gets here unadmitted, and must not become another user that way."""
        target = self._road.resolver.place(place)
        conversations = [self._road.conversation, *self._state.conversations.values()]
        if all(each.entry(target.server) for each in conversations) and not mirrors.any_on(place.alias):
            raise _not_entered(place)
        return target


Candidates = list[Candidate]


def _not_entered(place: Place) -> RefusedError:
    return RefusedError(f"{place.alias} needs a person's approval first. Use the read tool on it.")


def _sort_of(error: FarhandError | None) -> object:
    return type(error), getattr(error, "kind", None)


async def _state_of(files: Files, file: File) -> set[object]:
    """A new connection counts as a change, since a pane may have failed on the old one."""
    [look] = await files.host.look([file.place.path])
    if look.stat and look.stat.kind == "directory":
        with suppress(FileError):
            return {files.host, look, *await files.list(file)}
    return {files.host, look}
