"""Members as a tar stream, which every server can read and write."""

import io
import tarfile
from collections.abc import Iterator

from farhand import limits
from farhand.transfer.members import CHUNK, Member

_TYPES = {
    "file": tarfile.REGTYPE,
    "folder": tarfile.DIRTYPE,
    "symlink": tarfile.SYMTYPE,
    "hardlink": tarfile.LNKTYPE,
}
_LATEST_TIME = 2**33 - 1
"""The year 2242: all that the octal field of a header holds."""

END = bytes(2 * tarfile.RECORDSIZE)
"""Two empty blocks end an archive. The rest fills whatever record a `tar` is reading."""


class BrokenArchiveError(Exception):
    """The stream ended early, or is not what `tar` writes."""


def encode(member: Member, name: str, link: str) -> Iterator[bytes]:
    info = tarfile.TarInfo(name)
    info.type, info.linkname = _TYPES[member.kind], link
    info.mode, info.mtime, info.size = member.mode, min(max(member.mtime, 0), _LATEST_TIME), member.size
    yield info.tobuf(tarfile.GNU_FORMAT, "utf-8")
    yield from member.content
    yield bytes(-member.size % tarfile.BLOCKSIZE)


class _Forward:
    """As much of a seekable file as `tarfile` needs. Its own stream mode copies its buffer on each read."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream
        self._position = 0

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        while position != self._position:
            self.read(min(position - self._position, CHUNK))

    def read(self, size: int) -> bytes:
        # A header may claim a name of any length, and tarfile would read it whole.
        if not 0 <= size <= limits.MIB or len(data := self._stream.read(size)) < size:
            raise BrokenArchiveError
        self._position += size
        return data


def decode(stream: io.BufferedIOBase, root: str) -> Iterator[Member]:
    """The members of what `tar -c ./ROOT` wrote, read to the end of the stream. Names are not checked."""
    forward = _Forward(stream)

    def relative(name: str) -> str:
        name = name.removeprefix("./")
        return "" if name == root else name

    def content(info: tarfile.TarInfo) -> Iterator[bytes]:
        file = archive.extractfile(info) if info.issparse() else forward
        assert file
        for start in range(0, info.size, CHUNK):
            yield file.read(min(CHUNK, info.size - start))

    try:
        archive = tarfile.TarFile(fileobj=forward, encoding="utf-8")  # type: ignore[arg-type]
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
            name, mtime = relative(info.name), min(max(int(info.mtime), -_LATEST_TIME), _LATEST_TIME)
            if info.size < 0:
                raise BrokenArchiveError
            if info.isreg():
                yield Member(name, "file", info.mode, mtime, info.size, content=content(info))
            elif info.isdir():
                yield Member(name, "folder", info.mode, mtime)
            elif info.issym():
                yield Member(name, "symlink", info.mode, mtime, link=info.linkname)
            elif info.islnk():
                yield Member(name, "hardlink", info.mode, mtime, link=relative(info.linkname))
            else:
                yield Member(name, "special")
    except (tarfile.TarError, ValueError, OverflowError, IndexError, RecursionError):
        raise BrokenArchiveError from None
    while rest := stream.read(CHUNK):
        if rest.strip(b"\0"):  # tarfile takes a damaged header for the end
            raise BrokenArchiveError
    if not archive.offset:
        raise BrokenArchiveError
