"""What a copy carries: a stream of members, from any source to any destination."""

import secrets
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, Protocol

from farhand.errors import CopyError

CHUNK = 256 * 1024

MemberKind = Literal["file", "folder", "symlink", "hardlink", "special"]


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


class Source(Protocol):
    def members(self) -> Iterator[Member]:
        """Each folder comes before what it holds."""

    def confirm(self, sha256: str) -> list[str]:
        """Raise unless all was read, and the files' contents had that checksum. Returns any warnings."""


class Stage(Protocol):
    """A hidden folder at the destination. Leaving its `with` block removes it."""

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
