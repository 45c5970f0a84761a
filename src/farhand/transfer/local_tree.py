"""What a comparison asks of this machine. `tree.sh` answers the same on a server."""

import asyncio
import hashlib
import os
import stat
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from farhand.changes.entries import start_hash
from farhand.errors import CopyError
from farhand.transfer import keeper, local
from farhand.transfer.ends import End
from farhand.transfer.excludes import Excludes
from farhand.transfer.local_stage import has_own_partial, payload_in
from farhand.transfer.members import Member, Piece
from farhand.transfer.trees import Checksums, Inquiry, UnseenError

T = TypeVar("T")


class _Reader:
    """For work in a thread, which it ends soon after the caller is cancelled."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.is_cancelled = threading.Event()

    def each(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            if self.is_cancelled.is_set():
                raise asyncio.CancelledError
            yield item

    def digest(self, parts: Iterable[tuple[str, Piece]], hashed: "hashlib._Hash | None" = None) -> str:
        hashed = hashed or hashlib.sha256()
        for name, piece in parts:
            for chunk in self.each(local.read(local.path_in(self.root, name), piece)):
                hashed.update(chunk)
        return hashed.hexdigest()

    def checksums(self, inquiry: Inquiry) -> Checksums:
        file, block_size, blocks, wants_sha256, wants_content_id = inquiry
        starts = range(0, blocks * block_size, block_size)
        pieces = (Piece(start, min(block_size, file.size - start)) for start in starts)
        with suppress(OSError, CopyError):
            return Checksums(
                [self.digest([(file.name, piece)]) for piece in pieces],
                self.digest([_whole(file)]) if wants_sha256 else None,
                self.digest([_whole(file)], start_hash(file.size)) if wants_content_id else None,
            )
        return Checksums()


def _whole(file: Member) -> tuple[str, Piece]:
    return file.name, Piece(0, file.size)


class LocalTree:
    def __init__(self, end: End, root: str | None = None) -> None:
        self._end, self._root = end, root or end.path

    async def _in_a_thread(self, work: Callable[[_Reader], T]) -> T:
        reader = _Reader(self._root)
        try:
            local.check_unmoved(self._root)
            return await asyncio.to_thread(work, reader)
        except OSError as error:
            raise UnseenError(f"Cannot read {error.filename or self._root}: {error.strerror}.") from None
        finally:
            reader.is_cancelled.set()

    async def listing(self, excludes: Excludes) -> list[Member]:
        walk = local.walk(self._root, lambda name: excludes.covers(name, is_folder=True))
        return await self._in_a_thread(
            lambda reader: [local.described(name, status) for name, _, status in reader.each(walk)]
        )

    async def facts(self, names: Sequence[str]) -> dict[str, Member]:
        def look(reader: _Reader) -> dict[str, Member]:
            if not os.path.isdir(folder := self._end.split()[0]):
                raise UnseenError(f"There is no folder {folder}.")
            found = {}
            for name in reader.each(names):
                with suppress(OSError):
                    found[name] = local.described(name, os.lstat(local.path_in(self._root, name)))
            return found

        return await self._in_a_thread(look)

    async def digests(self, members: Sequence[Member]) -> dict[str, str]:
        def read(reader: _Reader) -> dict[str, str]:
            found = {}
            for each in members:
                with suppress(OSError, CopyError):
                    if each.kind == "symlink":
                        found[each.name] = local.link_text(local.path_in(self._root, each.name))
                    else:
                        found[each.name] = reader.digest([_whole(each)])
            return found

        return await self._in_a_thread(read)

    async def checksums(self, inquiries: Sequence[Inquiry]) -> dict[str, Checksums]:
        return await self._in_a_thread(
            lambda reader: {each.file.name: reader.checksums(each) for each in inquiries}
        )

    async def total(self, files: Sequence[Member]) -> str:
        return await self._in_a_thread(lambda reader: reader.digest(map(_whole, files)))

    async def salvage(self, stage: str, files: Sequence[Member]) -> "LocalTree":
        """The stage has set itself aside. Links go, so that nothing is later moved through one."""

        def tidy(reader: _Reader) -> None:
            if not has_own_partial(self._end):
                raise UnseenError(f"There is no {self._end.partial}.")
            for _, path, status in reader.each(local.walk(self._end.partial)):
                if stat.S_ISLNK(status.st_mode):
                    os.unlink(path)
                else:
                    os.chmod(path, 0o700)

        await self._in_a_thread(tidy)
        return LocalTree(self._end, payload_in(self._end.partial, self._end))

    async def abandon(self, stage: str) -> None:
        with suppress(OSError):
            if has_own_partial(self._end):
                await asyncio.to_thread(keeper.remove, self._end.partial)
