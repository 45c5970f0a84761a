"""This machine as the source of a copy, and its paths. Everything here blocks."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile

from farhand.errors import CopyError
from farhand.transfer.ends import End
from farhand.transfer.members import CHUNK, Member, Piece, listed
from farhand.transfer.outcome import changed_meanwhile
from farhand.workspace.place import windows_name

# A file that became a link or a pipe since it was listed is neither followed nor waited for.
_AS_LISTED = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
BINARY = getattr(os, "O_BINARY", 0)


def check_unmoved(path: str) -> None:
    if os.path.realpath(path) != path:
        raise CopyError(f"{path} has become a link since it was looked at.")


def path_in(root: str, name: str) -> str:
    if os.name == "nt" and any(windows_name(part) != part for part in name.replace("%", "").split("/")):
        raise CopyError(f"Windows does not allow the name {name!r}.")
    return f"{root.rstrip(os.sep)}{os.sep}{name}" if name else root


def walk(
    root: str, is_left_out: Callable[[str], bool] = lambda _: False
) -> Iterator[tuple[str, str, os.stat_result]]:
    """Names, paths and facts. A folder that is left out is not entered."""
    waiting = [("", root)]
    while waiting:
        name, path = waiting.pop()
        status = os.lstat(path)
        yield name, path, status
        if stat.S_ISDIR(status.st_mode) and not is_left_out(name):
            prefix, folder = name and f"{name}/", os.path.join(path, "")
            waiting += [(prefix + each, folder + each) for each in sorted(os.listdir(path), reverse=True)]


def size_of(folder: str, is_wanted: Callable[[], bool]) -> int:
    found = takewhile(lambda _: is_wanted(), walk(folder))
    return sum(status.st_size for _, _, status in found if stat.S_ISREG(status.st_mode))


def described(name: str, status: os.stat_result) -> Member:
    mode = status.st_mode & ~0o022 if os.name == "nt" else status.st_mode  # Windows lets all write every file
    return listed(name, mode, int(status.st_mtime), status.st_size, status.st_nlink)


def link_text(path: str) -> str:
    return os.readlink(path).replace(os.sep, "/")


def read(path: str, piece: Piece, at_the_end: Callable[[int], None] | None = None) -> Iterator[bytes]:
    """`at_the_end` is given the file's descriptor."""
    descriptor = os.open(path, os.O_RDONLY | _AS_LISTED | BINARY)
    try:
        offset, left = piece
        if offset:
            os.lseek(descriptor, offset, os.SEEK_SET)
        while left:
            if not (chunk := os.read(descriptor, min(left, CHUNK))):
                raise CopyError(f"{path} shrank while it was read.")
            left -= len(chunk)
            yield chunk
        if at_the_end:
            at_the_end(descriptor)
    finally:
        os.close(descriptor)


class LocalSource:
    def __init__(self, end: End, names: Sequence[str] | None = None) -> None:
        """Without `names` it gives everything."""
        self._root, self._names = end.path, names
        self._warnings: list[str] = []

    def piece(self, name: str, piece: Piece) -> Iterator[bytes]:
        return read(path_in(self._root, name), piece)

    def members(self) -> Iterator[Member]:
        check_unmoved(self._root)
        for name, path, status in walk(self._root) if self._names is None else self._look_at(self._names):
            member = described(name, status)
            if member.kind == "file":
                content = read(path, Piece(0, member.size), partial(self._check_unchanged, path, status))
                member = member._replace(content=content)
            yield member._replace(link=link_text(path)) if member.kind == "symlink" else member

    def _look_at(self, names: Sequence[str]) -> Iterator[tuple[str, str, os.stat_result]]:
        for name in names:
            path = path_in(self._root, name)
            yield name, path, os.lstat(path)

    def _check_unchanged(self, path: str, before: os.stat_result, descriptor: int) -> None:
        if os.fstat(descriptor).st_mtime_ns != before.st_mtime_ns:
            self._warnings.append(changed_meanwhile(path))

    def confirm(self, sha256: str) -> list[str]:
        return self._warnings
