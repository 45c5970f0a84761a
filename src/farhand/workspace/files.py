"""The files of one connected server: looking, reading and writing. It decides nothing."""

import errno
import shlex
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext, suppress
from typing import Any, NamedTuple

from farhand import limits
from farhand.charsets import UTF_8
from farhand.errors import FileError
from farhand.host import errnos
from farhand.host.capture import capture
from farhand.host.protocol import ABSENT, Command, Entry, Exit, Host, Look, Sink, Stat, Written
from farhand.workspace import refusals
from farhand.workspace.edits import Edit, normalised
from farhand.workspace.place import Place, is_within
from farhand.workspace.refusals import explained, refusal
from farhand.workspace.snapshot import Snapshot

_BOM = "\ufeff"
# `test -w` gives no reason, so what it rules out is then tried, for the complaint.
_IS_WRITABLE = """
while [ ! -e "$path" ]; do path=${path%/*}; path=${path:-/}; done
[ -w "$path" ] && exit
export LC_ALL=C
trial=$path/.farhand-$$
if [ -d "$path" ]; then mkdir "$trial" && rmdir "$trial"; else true >>"$path"; fi || exit 1
"""


Keeper = Callable[[bytes, str | None], AbstractAsyncContextManager[str | None]]
"""Is around a write. Given the new content and the version to expect, it gives the version to expect."""


class File(NamedTuple):
    place: Place
    """A real path."""
    shown: str
    """How messages spell it."""
    encoding: str = UTF_8

    def decode(self, data: bytes, verb: str, *, first: bool = True, last: bool = True) -> str:
        return refusals.as_text(data, verb, self.shown, self.encoding, first=first, last=last)


class Change(NamedTuple):
    version: str
    created: bool
    before: str | None
    """The old text with LF endings; None if there was none worth comparing."""
    after: str
    size: int


class Candidate(NamedTuple):
    """A name that may complete `@file`."""

    path: str
    kind: str


class _Edited(NamedTuple):
    version: str
    before: str
    after: str
    data: bytes


class Files:
    def __init__(self, host: Host, as_root: str | None = None) -> None:
        self.host = host
        self.as_root = as_root
        """The name of this server as root, unless it is known to be root already."""
        self.snapshot = Snapshot(host)
        self.lacking: set[str] = set()
        """The programs that were not found."""
        self.names_below: dict[Place, tuple[float, list[Candidate]]] = {}
        """For completing `@file`: one folder's names and kinds, with the time at which they were fetched."""

    async def look(self, place: Place) -> Look:
        if "\0" in place.path:
            raise refusal("resolve", place.url, "a path cannot hold a NUL character", "FS_NOT_FOUND")
        with explained("resolve", place.url):
            return await self.snapshot.look(place.path)

    async def resolve(self, place: Place, shown: str) -> File:
        look = await self.look(place)
        if look.error == "EACCES":
            with self.explained("resolve", File(place, shown)):
                raise errnos.named(look.error)
        if look.error:
            raise refusals.unresolvable(shown, look.error)
        return File(place.at(look.real), shown)

    def explained(self, verb: str, file: File, *, writing: bool = False) -> AbstractContextManager[None]:
        root_path = self.as_root and Place(self.as_root, file.place.path).url
        return explained(verb, file.shown, root_path, writing=writing)

    async def holds(self, folder: Place, real: Place) -> bool:
        """Whether a real path is in that folder, to which links may lead."""
        root = await self.look(folder)
        return not root.error and is_within(real.path, root.real)

    async def list(self, file: File) -> list[Entry]:
        with self.explained("list", file):
            try:
                return await self.host.scan(file.place.path)
            except NotADirectoryError:
                raise refusal("list", file.shown, "not a directory", "FS_NOT_DIRECTORY") from None
            except OSError as error:
                if error.errno != errno.EFBIG:
                    raise
                why = f"it has more than {limits.LISTING_ENTRIES} entries"
                raise refusal("list", file.shown, why, "FS_TOO_LARGE") from None

    async def read_bytes(
        self, file: File, limit: int = limits.WHOLE_FILE_BYTES, verb: str = "read"
    ) -> tuple[Stat, bytes]:
        limit = min(limit, limits.WHOLE_FILE_BYTES)
        stat = (await self.look(file.place)).stat
        if stat and stat.kind == "file" and stat.size > limit:
            raise refusals.too_large(verb, file.shown, stat.size, limit)
        with self.explained(verb, file):
            return await self.snapshot.read(file.place.path, limit)

    async def read_text(self, file: File) -> tuple[Stat, str]:
        stat, data = await self.read_bytes(file)
        return stat, file.decode(data, "read").removeprefix(_BOM)

    async def read_window(self, file: File, offset: int, length: int) -> bytes:
        if length > limits.WHOLE_FILE_BYTES:
            raise refusals.too_large("read", file.shown, length, limits.WHOLE_FILE_BYTES)
        with self.explained("read", file):
            return (await self.host.read(file.place.path, offset, length))[1]

    async def read_text_window(self, file: File, offset: int, length: int) -> tuple[str, int | None]:
        """Whole characters from `offset` on, and the offset of those that follow; None at the end."""
        stat = (await self.look(file.place)).stat
        if stat and stat.size > limits.WHOLE_FILE_BYTES:
            raise refusals.too_large("read", file.shown, stat.size, limits.WHOLE_FILE_BYTES)
        data = await self.read_window(file, offset, length)
        is_last = len(data) < length
        text = file.decode(data, "read", first=offset == 0, last=is_last)
        return text if offset else text.removeprefix(_BOM), None if is_last else offset + len(
            text.encode(file.encoding)
        )

    async def check_permission(self, file: File, verb: str, timeout_ms: int) -> None:
        with self.explained(verb, file):
            await self.try_writing(file.place.path, timeout_ms)

    async def try_writing(self, path: str, timeout_ms: int) -> None:
        """Raise `OSError` if this login may not write or create the file. It costs a round trip."""
        command = Command(f"path={shlex.quote(path)}; {_IS_WRITABLE}", "/", posix=True)
        tried = await capture(self.host, command, timeout_ms=timeout_ms, max_bytes=400)
        if tried.exit.code == 1:
            raise errnos.from_complaint(tried.stderr.text)

    async def check_write(self, file: File, expect: str | None) -> Stat | None:
        """What is there now, if that is what `expect` says: a version, `ABSENT`, or None for anything."""
        old = await self._regular(file, "write")
        if expect == ABSENT and old:
            raise _not_read(file)
        if expect not in (None, ABSENT) and not (old and old.version == expect):
            why = refusals.CHANGED if old else "file no longer exists"
            raise refusal("write", file.shown, why, "FS_STALE_VERSION")
        return old

    async def write(
        self, file: File, text: str, expect: str | None, diff: int = 0, keeper: Keeper | None = None
    ) -> Change:
        """Old text under `diff` bytes comes back as `before`."""
        old, before = await self.check_write(file, expect), None
        if old and max(old.size, len(text)) < diff:
            with suppress(FileError):
                data = (await self.read_bytes(file, diff))[1]
                before = normalised(file.decode(data, "edit").removeprefix(_BOM))
        data = encoded(file, "write", text)
        version = await self._store(file, "write", data, expect, keeper)
        return Change(version, old is None, before, normalised(text), len(data))

    async def text_to_compare(self, file: File) -> tuple[str, str | None]:
        """Its version, and its text: empty if it is missing, and None if it is binary or very large."""
        if (stat := await self._regular(file, "write")) is None:
            return ABSENT, ""
        with suppress(FileError):
            stat, data = await self.read_bytes(file, limits.MIB)
            return stat.version, file.decode(data, "edit")
        return stat.version, None

    async def try_edit(self, file: File, edit: Edit, expect: str | None) -> _Edited:
        """What the edit would make of the file. Nothing is written."""
        stale = refusal("edit", file.shown, refusals.CHANGED, "FS_STALE_VERSION")
        if not await self._regular(file, "edit"):
            raise stale
        stat, data = await self.read_bytes(file, verb="edit")
        if expect not in (None, stat.version):
            raise stale
        text = file.decode(data, "edit")
        before = text.removeprefix(_BOM)
        mark, after = encoded(file, "edit", text[: len(text) - len(before)]), edit.apply(before, file.shown)
        edited = encoded(file, "edit", after)
        if file.encoding != UTF_8:
            edited = edit.splice(data[len(mark) :], before, file.shown, file.encoding)
        return _Edited(stat.version, before, after, mark + edited)

    async def edit(self, file: File, edit: Edit, expect: str | None, keeper: Keeper | None = None) -> Change:
        edited = await self.try_edit(file, edit, expect)
        version = await self._store(file, "edit", edited.data, edited.version, keeper)
        return Change(version, False, normalised(edited.before), normalised(edited.after), len(edited.data))

    async def _regular(self, file: File, verb: str) -> Stat | None:
        stat = (await self.look(file.place)).stat
        if stat and stat.kind != "file":
            raise refusal(verb, file.shown, "not a regular file", "FS_NOT_REGULAR_FILE")
        return stat

    async def _store(
        self, file: File, verb: str, data: bytes, expect: str | None, keeper: Keeper | None
    ) -> str:
        snapshot, hot = self.snapshot, self.snapshot.hot
        with self.explained(verb, file, writing=True), refusals.outcome_unknown_if_lost(file.shown):
            try:
                async with keeper(data, expect) if keeper else nullcontext(expect) as version:
                    written = await self.send(file.place.path, data, version, hot)
            except OSError as error:
                if error.errno == errno.ESTALE and expect == ABSENT:
                    raise _not_read(file) from None
                raise
            finally:
                snapshot.forget()
        snapshot.learn(hot, written.looks)
        snapshot.keep(file.place.path, Stat("file", len(data), written.version), data)
        return written.version

    async def send(self, path: str, data: bytes, expect: str | None, then_look: Sequence[str]) -> Written:
        """This and `run` are where `guesses.py` has the server check what was taken for granted."""
        return await self.host.write(path, data, expect, then_look)

    async def run(self, command: Command, sink: Sink, **options: Any) -> Exit:
        """For a command that only reads."""
        return await self.host.run(command, sink, **options)


def encoded(file: File, verb: str, text: str) -> bytes:
    data = refusals.as_bytes(text, verb, file.shown, file.encoding)
    if len(data) > limits.WHOLE_FILE_BYTES:
        raise refusals.too_large(verb, file.shown, len(data), limits.WHOLE_FILE_BYTES)
    return data


def _not_read(file: File) -> FileError:
    return FileError(f'cannot overwrite existing "{file.shown}" without reading it first', "FS_NOT_OBSERVED")
