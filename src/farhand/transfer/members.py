"""What a copy carries: a stream of members, from any source to any destination."""

import hashlib
import secrets
import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from farhand import limits
from farhand.errors import CopyError

CHUNK = 256 * 1024
LARGE_BYTES = limits.MIB
"""From this size on, a file is compared block by block, and resumed after a lost link."""

MemberKind = Literal["file", "folder", "symlink", "hardlink", "special"]
Basis = Literal["old", "partial"]
"""The file that is to be replaced, or what an earlier attempt left of the new one."""
_KINDS: dict[int, MemberKind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "symlink"}


class Member(NamedTuple):
    name: str
    """Below the file or folder that is copied, joined by `/`. That one comes first, and is called ""."""
    kind: MemberKind
    mode: int = 0
    mtime: int = 0
    size: int = 0
    link: str = ""
    """A symlink's text, or the name of the earlier member that a hard link shares."""
    content: Iterable[bytes] = ()
    """To be read before the next member is asked for."""
    names: int = 1
    """In a listing: how many hard links it has."""
    inode: str = ""
    """In a server's listing: the same for all of those."""

    @property
    def parent(self) -> str | None:
        return self.name.rpartition("/")[0] if self.name else None

    @property
    def carried_mode(self) -> int:
        """Owners are not kept, so setuid would lend the receiver's rights to the sender's program."""
        return self.mode & (0o3777 if self.kind == "folder" else 0o777)

    @property
    def is_large(self) -> bool:
        return self.kind == "file" and self.size >= LARGE_BYTES


def listed(name: str, mode: int, mtime: int, size: int, names: int, inode: str = "") -> Member:
    """From what `stat` says."""
    kind = _KINDS.get(stat.S_IFMT(mode), "special")
    return Member(name, kind, mode, mtime, size if kind == "file" else 0, names=names, inode=inode)


class Piece(NamedTuple):
    """Of a file. It starts at a multiple of `CHUNK`."""

    offset: int
    size: int


class Patch(NamedTuple):
    """A file that the destination builds from one that it has, and from the pieces in which they differ."""

    file: Member
    basis: Basis
    pieces: list[Piece]
    sha256: str
    content_id: str | None = None

    @property
    def reused(self) -> int:
        return self.file.size - sum(piece.size for piece in self.pieces)


class Orders(NamedTuple):
    """What a destination is to do besides taking members."""

    patches: Sequence[Patch] = ()
    times: Sequence[Member] = ()
    """The files that stay, and only get their source's time."""


NO_ORDERS = Orders()


class Source(Protocol):
    def piece(self, name: str, piece: Piece) -> Iterator[bytes]:
        """All pieces are read before the members, in the order of their patches."""

    def members(self) -> Iterator[Member]:
        """Those that it was made for, or else all, with each folder before what it holds."""

    def confirm(self, sha256: str) -> list[str]:
        """Raise unless all was read, and the files' contents had that checksum. Returns any warnings."""


class Stage(Protocol):
    """A hidden folder at the destination. Leaving its `with` block removes it."""

    def add_piece(self, name: str, piece: Piece, content: Iterable[bytes]) -> None: ...

    def add(self, member: Member) -> None:
        """A folder is added twice: so that it can be filled, and at the end with its own mode and time."""

    def publish(self, sha256: str) -> list[str]:
        """Returns any warnings."""


def confined(members: Iterable[Member], *, is_folder: bool, sender: str) -> Iterator[Member]:
    """Pass on only what stays inside the file or folder that was asked for.

    Every member must lie directly in a folder that came before it, so nothing is written through a link.
    """
    folders: set[str] = set()
    symlinks: set[str] = set()

    def is_free(name: str) -> bool:
        parent, slash, last = name.rpartition("/")
        is_plain = last not in ("", ".", "..") and "\0" not in last and bool(parent) == bool(slash)
        return is_plain and parent in folders and name not in folders and name not in symlinks

    for index, member in enumerate(members):
        if index == 0:
            is_safe = (member.name, member.kind) == ("", "folder" if is_folder else "file")
        else:
            is_safe = is_free(member.name) and (member.kind != "hardlink" or is_free(member.link))
        if not is_safe or "\0" in member.link:
            raise CopyError(f"{sender} sent {member.name!r}, which is no part of what was asked for.")
        if member.kind in ("folder", "symlink"):
            (folders if member.kind == "folder" else symlinks).add(member.name)
        yield member


def stage_name() -> str:
    return f".farhand-copy-{secrets.token_hex(6)}"


def key_of(name: str) -> str:
    """Stands for a name of any length in that of a file."""
    return hashlib.sha256(name.encode(errors="surrogateescape")).hexdigest()[:16]


def partial_name(name: str) -> str:
    """What the stage of a copy to `name` is renamed to when its link is lost, for the next to find."""
    return f".farhand-partial-{key_of(name)}"
