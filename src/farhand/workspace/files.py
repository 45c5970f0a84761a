"""Files on servers: looking, reading, and writing behind the fence."""

import errno
from contextlib import suppress
from typing import NamedTuple

from farhand import limits
from farhand.errors import FileError
from farhand.gate.caller import Mode
from farhand.host.fleet import Fleet
from farhand.host.protocol import ABSENT, Entry, Look, Stat
from farhand.workspace import mirrors, refusals
from farhand.workspace.edits import apply_edit, normalised
from farhand.workspace.place import Place, is_within
from farhand.workspace.refusals import explained, refusal
from farhand.workspace.snapshot import Snapshot

_BOM = "\ufeff"


class Target(NamedTuple):
    place: Place
    """A real path."""
    shown: str
    """How messages spell it."""


class Fence(NamedTuple):
    mode: Mode
    workspace: Place | None


class Change(NamedTuple):
    version: str
    created: bool
    before: str | None
    """The old text with LF endings; None if there was none worth comparing."""
    after: str


class Files:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._snapshots: dict[str, Snapshot] = {}

    async def snapshot(self, place: Place) -> Snapshot:
        """The connection that serves a place, with what was last seen through it."""
        host = await mirrors.host_of(self._fleet, place)
        known = self._snapshots.get(place.alias)
        if known is None or known.host is not host:
            self._snapshots[place.alias] = Snapshot(host)
            self._snapshots[place.alias].expect(known.hot if known else ())
        return self._snapshots[place.alias]

    def has_lost(self, alias: str) -> bool:
        """Whether the connection that last served this server has ended."""
        return alias in self._snapshots and not self._snapshots[alias].host.alive

    def begin_step(self) -> None:
        """From here on, believe nothing that was seen before."""
        for snapshot in self._snapshots.values():
            snapshot.forget()

    async def look(self, place: Place) -> Look:
        if "\0" in place.path:
            raise refusal("resolve", place.url, "a path cannot hold a NUL character", "FS_NOT_FOUND")
        # Reading the registry anew for each of a step's dozens of probes would cost half a round trip.
        known = self._snapshots.get(place.alias)
        if known and known.host.alive and (look := known.believed(place.path)):
            return look
        with explained("resolve", place.url):
            return await (await self.snapshot(place)).look(place.path)

    async def resolve(self, place: Place, shown: str) -> Target:
        look = await self.look(place)
        if look.error:
            raise refusals.unresolvable(shown, look.error)
        return Target(place.at(look.real), shown)

    async def list(self, target: Target) -> list[Entry]:
        host = (await self.snapshot(target.place)).host
        with explained("list", target.shown):
            try:
                return await host.scan(target.place.path)
            except NotADirectoryError:
                raise refusal("list", target.shown, "not a directory", "FS_NOT_DIRECTORY") from None
            except OSError as error:
                if error.errno != errno.EFBIG:
                    raise
                why = f"it has more than {limits.LISTING_ENTRIES} entries"
                raise refusal("list", target.shown, why, "FS_TOO_LARGE") from None

    async def read_bytes(
        self, target: Target, limit: int = limits.WHOLE_FILE_BYTES, verb: str = "read"
    ) -> tuple[Stat, bytes]:
        limit = min(limit, limits.WHOLE_FILE_BYTES)
        stat = (await self.look(target.place)).stat
        if stat and stat.kind == "file" and stat.size > limit:
            raise refusals.too_large(verb, target.shown, stat.size, limit)
        with explained(verb, target.shown):
            return await (await self.snapshot(target.place)).read(target.place.path, limit)

    async def read_text(self, target: Target) -> tuple[Stat, str]:
        stat, data = await self.read_bytes(target)
        return stat, refusals.as_text(data, "read", target.shown).removeprefix(_BOM)

    async def read_window(self, target: Target, offset: int, length: int) -> bytes:
        if length > limits.WHOLE_FILE_BYTES:
            raise refusals.too_large("read", target.shown, length, limits.WHOLE_FILE_BYTES)
        host = (await self.snapshot(target.place)).host
        with explained("read", target.shown):
            return (await host.read(target.place.path, offset, length))[1]

    async def read_text_window(self, target: Target, offset: int, length: int) -> tuple[str, int | None]:
        """Whole characters from `offset` on, and the offset of those that follow; None at the end."""
        stat = (await self.look(target.place)).stat
        if stat and stat.size > limits.WHOLE_FILE_BYTES:
            raise refusals.too_large("read", target.shown, stat.size, limits.WHOLE_FILE_BYTES)
        data = await self.read_window(target, offset, length)
        is_last = len(data) < length
        text = refusals.as_text(data, "read", target.shown, first=offset == 0, last=is_last)
        return text if offset else text.removeprefix(_BOM), None if is_last else offset + len(text.encode())

    async def may_write(self, place: Place, fence: Fence) -> bool:
        """Whether the fence lets a file tool change this real path."""
        if fence.mode != "workspace-write":
            return fence.mode == "danger-full-access"
        if fence.workspace is None or fence.workspace.alias != place.alias:
            return False
        root = await self.look(fence.workspace)
        return not root.error and is_within(place.path, root.real)

    async def write(
        self, target: Target, text: str, expect: str | None, fence: Fence, diff: int = 0
    ) -> Change:
        """`expect` is a version, `ABSENT` or None. Old text under `diff` bytes comes back as `before`."""
        old = await self._writable(target, "write", fence)
        if expect == ABSENT and old:
            raise _not_read(target)
        if expect not in (None, ABSENT) and not (old and old.version == expect):
            why = refusals.CHANGED if old else "file no longer exists"
            raise refusal("write", target.shown, why, "FS_STALE_VERSION")
        before = None
        if old and max(old.size, len(text)) < diff:
            with suppress(FileError):
                data = (await self.read_bytes(target, diff))[1]
                before = normalised(refusals.as_text(data, "edit", target.shown).removeprefix(_BOM))
        version = await self._store(target, "write", text, expect)
        return Change(version, old is None, before, normalised(text))

    async def edit(
        self, target: Target, old: str, new: str, *, replace_all: bool, expect: str | None, fence: Fence
    ) -> Change:
        stale = refusal("edit", target.shown, refusals.CHANGED, "FS_STALE_VERSION")
        if not await self._writable(target, "edit", fence):
            raise stale
        stat, data = await self.read_bytes(target, verb="edit")
        if expect not in (None, stat.version):
            raise stale
        text = refusals.as_text(data, "edit", target.shown)
        before = text.removeprefix(_BOM)
        after = apply_edit(before, old, new, replace_all=replace_all, shown=target.shown)
        version = await self._store(target, "edit", text[: len(text) - len(before)] + after, stat.version)
        return Change(version, False, normalised(before), normalised(after))

    async def _writable(self, target: Target, verb: str, fence: Fence) -> Stat | None:
        if not await self.may_write(target.place, fence):
            why = f"file access denied under {fence.mode} mode"
            raise refusal("write", target.shown, why, "FS_SANDBOX_DENIED")
        stat = (await self.look(target.place)).stat
        if stat and stat.kind != "file":
            raise refusal(verb, target.shown, "not a regular file", "FS_NOT_REGULAR_FILE")
        return stat

    async def _store(self, target: Target, verb: str, text: str, expect: str | None) -> str:
        data = text.encode(errors="replace")
        if len(data) > limits.WHOLE_FILE_BYTES:
            raise refusals.too_large(verb, target.shown, len(data), limits.WHOLE_FILE_BYTES)
        snapshot = await self.snapshot(target.place)
        hot = snapshot.hot
        with explained(verb, target.shown), refusals.outcome_unknown_if_lost(target.shown):
            try:
                written = await snapshot.host.write(target.place.path, data, expect, hot)
            except OSError as error:
                if error.errno == errno.ESTALE and expect == ABSENT:
                    raise _not_read(target) from None
                raise
            finally:
                snapshot.forget()
        snapshot.learn(hot, written.looks)
        snapshot.keep(target.place.path, Stat("file", len(data), written.version), data)
        return written.version


def _not_read(target: Target) -> FileError:
    return FileError(
        f'cannot overwrite existing "{target.shown}" without reading it first', "FS_NOT_OBSERVED"
    )
