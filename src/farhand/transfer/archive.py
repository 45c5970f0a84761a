"""Members as a tar stream, which every server can read and write."""

import io
import math
import re
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from farhand import limits
from farhand.transfer.members import CHUNK, Member, MemberKind

_TYPES: dict[MemberKind, bytes] = {
    "file": tarfile.REGTYPE,
    "folder": tarfile.DIRTYPE,
    "symlink": tarfile.SYMTYPE,
    "hardlink": tarfile.LNKTYPE,
}
_KINDS = {flag: kind for kind, flag in _TYPES.items()}
_PLAIN_FILE = re.compile(
    rb"""(?sx)
    .{100} ([0-7]{7})\0 .{16}        # name, mode, owner and group
    ([0-7]{11})\0 ([0-7]{11})\0      # size and time
    ([0-7]{6})\0. 0                  # checksum, and the type of a regular file
    .{188} \0                        # no prefix to the name
    """
)
_LATEST_TIME = 2**33 - 1
"""The year 2242: all that the octal field of a header holds."""

END = bytes(2 * tarfile.RECORDSIZE)
"""Two empty blocks end an archive. The rest fills whatever record a `tar` is reading."""


class BrokenArchiveError(Exception):
    """The stream ended early, or is not what `tar` writes."""


def carried_time(mtime: int) -> int:
    return min(max(mtime, 0), _LATEST_TIME)


def encode(member: Member, name: str, link: str) -> Iterator[bytes]:
    info = tarfile.TarInfo(name)
    info.type, info.linkname = _TYPES[member.kind], link
    info.mode, info.mtime, info.size = member.mode, carried_time(member.mtime), member.size
    yield info.tobuf(tarfile.GNU_FORMAT, "utf-8")
    yield from member.content
    yield bytes(-member.size % tarfile.BLOCKSIZE)


def sample() -> str:
    """What `common.sh` tries a server's tar on."""
    info = tarfile.TarInfo(".")
    info.size = 2
    packed = (info.tobuf(tarfile.USTAR_FORMAT) + b"ok").ljust(tarfile.RECORDSIZE, b"\0")
    return re.sub("\0+", lambda nuls: f"%{len(nuls[0])}s", packed.decode())


class _Forward:
    """As much of a seekable file as `tarfile` needs. Its own stream mode copies its buffer on each read."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream
        self._position = 0
        self._put_back = b""
        self._limit = math.inf

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        while position != self._position:
            self.read(min(position - self._position, CHUNK))

    def read(self, size: int) -> bytes:
        # tarfile reads a name of any claimed length whole: at once, or on newer Pythons by the MiB.
        if not len(self._put_back) <= size < limits.MIB or self._position + size > self._limit:
            raise BrokenArchiveError
        data, self._put_back = self._put_back + self._stream.read(size - len(self._put_back)), b""
        if len(data) < size:
            raise BrokenArchiveError
        self._position += size
        return data

    def next_header(self) -> bytes | None:
        """None at the end of the stream. One archive may follow the empty blocks that end another."""
        header = self.read(tarfile.BLOCKSIZE)
        while header and not header.strip(b"\0"):
            header = self._stream.read(tarfile.BLOCKSIZE)
            self._position += len(header)
        if header and len(header) < tarfile.BLOCKSIZE:
            raise BrokenArchiveError
        return header or None

    @contextmanager
    def rereading(self, header: bytes) -> Iterator[None]:
        """Put a header back for `tarfile`, and limit all that it may read as part of that header."""
        self._put_back = header
        self._position -= len(header)
        self._limit = self._position + limits.TAR_HEADER_BYTES
        yield
        self._limit = math.inf


def _content(file: _Forward | IO[bytes], size: int) -> Iterator[bytes]:
    if size < 0:
        raise BrokenArchiveError
    for start in range(0, size, CHUNK):
        yield file.read(min(CHUNK, size - start))


def _plain_file(header: bytes, forward: _Forward) -> tuple[Member, int] | None:
    """A shortcut for the commonest header. Like `_any_member`, it also says where the next one starts."""
    if not (found := _PLAIN_FILE.match(header)):
        return None
    mode, size, mtime, checksum = (int(field, 8) for field in found.groups())
    if checksum != sum(header) - sum(header[148:156]) + sum(b" " * 8):
        return None
    name = header[:100].partition(b"\0")[0].decode(errors="surrogateescape")
    member = Member(name, "file", mode, mtime, size, content=_content(forward, size))
    return member, forward.tell() + size + -size % tarfile.BLOCKSIZE


def _any_member(header: bytes, forward: _Forward) -> tuple[Member, int]:
    with forward.rereading(header):
        archive = tarfile.TarFile(fileobj=forward, encoding="utf-8", errors="surrogateescape")  # type: ignore[arg-type]
    if not (info := archive.next()):
        raise BrokenArchiveError
    kind = "file" if info.isreg() else _KINDS.get(info.type, "special")
    mtime = min(max(int(info.mtime), -_LATEST_TIME), _LATEST_TIME)
    member = Member(info.name, kind, info.mode, mtime, link=info.linkname)
    if kind == "file":
        file = archive.extractfile(info) if info.issparse() else None
        member = member._replace(size=info.size, content=_content(file or forward, info.size))
    return member, archive.offset


def decode(stream: io.BufferedIOBase, root: str) -> Iterator[Member]:
    """The members of what `tar -c ./ROOT` wrote, read to the end of the stream. Names are not checked."""
    forward = _Forward(stream)

    def relative(name: str) -> str:
        name = name.removeprefix("./")
        return "" if name == root else name

    member = None
    try:
        while header := forward.next_header():
            member, end = _plain_file(header, forward) or _any_member(header, forward)
            link = relative(member.link) if member.kind == "hardlink" else member.link
            yield member._replace(name=relative(member.name), link=link)
            forward.seek(end)
    except (tarfile.TarError, ValueError, OverflowError, IndexError, RecursionError):
        raise BrokenArchiveError from None
    if member is None:
        raise BrokenArchiveError


def raw(stream: io.BufferedIOBase, size: int) -> Iterator[bytes]:
    """Bytes that come before any archive."""
    return _content(_Forward(stream), size)
