"""What was last seen on a server, so that an agent step's dozens of probes cost one round trip.

A miss refreshes every path that was asked about lately, since the harness will ask for them again.
Whoever begins a step calls `forget`, so nothing seen before a step is believed during it.
"""

import asyncio
import posixpath
import time
from collections.abc import Awaitable, Iterable, Sequence
from contextlib import suppress

from farhand import limits
from farhand.errors import FarhandError
from farhand.host.protocol import Host, Look, Stat
from farhand.host.tasks import shielded

MAX_AGE = 1.0
"""Seconds for which a look is believed when no step begins, as when a person browses a pane."""
_HOT_PATHS = 160
_HOT_REFRESHES = 8
"""A path that nobody asked about for this many refreshes is dropped."""
SMALL_FILE = limits.MIB
_GUESSED_PATHS = 4096
_KEPT_BYTES = 32 * limits.MIB
"""Of the files that were read, so that a change to one can keep what it replaces without asking again."""


class Snapshot:
    def __init__(self, host: Host) -> None:
        self.host = host
        self._hot: dict[str, int] = {}
        self._refreshes = 0
        self._looks: dict[str, Look] = {}
        self._seen_at = 0.0
        self._last_looks: dict[str, Look] = {}
        """However old. They are never believed, and serve only `guess`."""
        self._refresh: asyncio.Task[dict[str, Look]] | None = None
        self._contents: dict[str, tuple[Stat, bytes]] = {}
        self._content_bytes = 0

    @property
    def hot(self) -> list[str]:
        return list(self._hot)

    def expect(self, paths: Iterable[str]) -> None:
        """Include these paths in the next refresh."""
        for path in paths:
            self._hot.pop(path, None)
            self._hot[path] = self._refreshes
        oldest = self._refreshes - _HOT_REFRESHES
        recent = [item for item in self._hot.items() if item[1] >= oldest]
        self._hot = dict(recent[-_HOT_PATHS:])

    def forget(self) -> None:
        self._looks = {}
        self._refresh = None  # it may have been answered before whatever made us forget

    def learn(self, paths: Sequence[str], looks: Sequence[Look]) -> None:
        """Replace all that is believed with `looks`, which a driver may have left empty."""
        self.forget()
        self._looks = _by_path(paths, looks) if looks else {}
        self._seen_at = time.monotonic()
        self._last_looks |= self._looks
        while len(self._last_looks) > _GUESSED_PATHS:
            del self._last_looks[next(iter(self._last_looks))]

    def guess(self, path: str) -> Look | None:
        """What a look last gave. A name that was never looked at is taken to be new in its folder."""
        last, (folder, name) = self._last_looks, posixpath.split(path)
        if "\0" in path or name == "..":
            return None
        self.expect([path])
        if look := last.get(path):
            return None if look.error else look._replace(stat=last.get(look.real, look).stat)
        above = last.get(folder)
        if above and above.stat and above.stat.kind == "directory":
            real = posixpath.join(above.real, name)
            return last.get(real, Look(real, None))
        return None

    def believed(self, path: str) -> Look | None:
        if self._hot.get(path) != self._refreshes:
            self.expect([path])
        return self._looks.get(path) if time.monotonic() - self._seen_at < MAX_AGE else None

    async def look(self, path: str) -> Look:
        if found := self.believed(path):
            return found
        # Shielded: other callers share a refresh.
        if self._refresh and (found := (await shielded(self._refresh)).get(path)):
            return found
        return (await self.look_anew([path]))[path]

    def look_anew(self, paths: Sequence[str]) -> Awaitable[dict[str, Look]]:
        """Begin a refresh at once, with these paths."""
        self._refreshes += 1
        self._refresh = asyncio.create_task(self._look_at(list({*self._hot, *paths})))
        return shielded(self._refresh)

    async def _look_at(self, paths: list[str]) -> dict[str, Look]:
        looks: list[Look] = []
        try:
            looks = await self.host.look(paths)
            return _by_path(paths, looks)
        finally:
            if self._refresh is asyncio.current_task():
                self.learn(paths, looks)

    async def read(self, real: str, limit: int) -> tuple[Stat, bytes]:
        """A whole file, from memory if the server says that it is unchanged."""
        kept = self._contents.get(real)
        if kept and len(kept[1]) <= limit and (await self.look(real)).stat == kept[0]:
            return kept
        stat, data = await self.host.read(real, 0, limit, whole=True)
        self.keep(real, stat, data)
        return stat, data

    def kept(self, real: str) -> tuple[Stat, bytes] | None:
        """As it was last read or written."""
        return self._contents.get(real)

    def keep(self, real: str, stat: Stat, data: bytes) -> None:
        self._drop(real)
        self._last_looks[real] = Look(real, stat)
        # Files in /proc and /sys change under one version, and give themselves away by their size.
        if 0 < len(data) == stat.size <= limits.KEPT_FILE_BYTES:
            self._contents[real] = stat, data
            self._content_bytes += len(data)
        while self._content_bytes > _KEPT_BYTES:
            self._drop(next(iter(self._contents)))

    def _drop(self, real: str) -> None:
        self._content_bytes -= len(self._contents.pop(real, (None, b""))[1])

    async def prefetch(self, path: str) -> None:
        """Fetch a small file in the same round trip as its stat. The real call reports any failure."""

        async def fetch() -> tuple[Stat, bytes] | None:
            with suppress(OSError, FarhandError):
                return await self.host.read(path, 0, SMALL_FILE, whole=True)
            return None

        if path not in self._contents:
            look, content = await asyncio.gather(self.look(path), fetch())
            if content:
                self.keep(look.real, *content)


def _by_path(paths: Sequence[str], looks: Sequence[Look]) -> dict[str, Look]:
    by_real = {look.real: Look(look.real, look.stat) for look in looks if not look.error}
    return by_real | dict(zip(paths, looks, strict=True))
