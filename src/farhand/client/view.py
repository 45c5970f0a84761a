"""A server's files as the harness sees them: dozens of small calls in a step, and its panes.

These decide nothing. A pane is the person's own, and a tool call has passed `admission.py` before it
gets here. They believe what was seen earlier in the same step.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import FarhandError, LinkLostError, RefusedError
from farhand.host.protocol import ABSENT, Entry, Look, Stat
from farhand.workspace import completion, lines, mirrors
from farhand.workspace.files import Candidate, File, Files
from farhand.workspace.lines import Lines, Wanted
from farhand.workspace.place import Place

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
        return await completion.complete(await self._files(folder), folder, query, timeout_ms)

    async def changes(self, file: File) -> AsyncIterator[None]:
        """Yield once when the watch is in place, then after each change to a file, or to a folder and
        the files directly in it. A lost link is waited out."""
        seen = await _state_of(await self._files(file.place), file)
        yield
        was_lost = False
        while True:
            await asyncio.sleep(POLL_SECONDS * (1 + len(seen) // _ENTRIES_PER_POLL))
            was_lost |= self.has_lost(file.place.alias)
            try:
                target = self._target(file.place)
                self._state.fleet.check_may_retry(target.server)
                files = await self._state.files(target)
                now = await _state_of(files, file)
            except FarhandError:
                continue
            if now != seen or was_lost:  # the pane may be showing the failure
                files.snapshot.forget()
                seen, was_lost = now, False
                yield

    def _encoded(self, file: File) -> File:
        return file._replace(encoding=self._target(file.place).server.encoding_unless())

    async def _files(self, place: Place) -> Files:
        return await self._state.files(self._target(place))

    def _target(self, place: Place) -> Target:
        """A tool that we do not know gets here unadmitted, and must not become another user that way."""
        target = self._road.resolver.place(place)
        conversations = [self._road.conversation, *self._state.conversations.values()]
        if all(each.entry(target.server) for each in conversations) and not mirrors.any_on(place.alias):
            raise RefusedError(f"{place.alias} needs a person's approval first. Use the read tool on it.")
        return target


Candidates = list[Candidate]


async def _state_of(files: Files, file: File) -> set[object]:
    [look] = await files.host.look([file.place.path])
    entries = await files.list(file) if look.stat and look.stat.kind == "directory" else []
    return {look, *entries}
