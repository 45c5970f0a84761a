"""What is at a path, and how that has changed."""

import hashlib
import stat
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

Kind = Literal["absent", "file", "link", "folder", "other"]
ContentId = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
_KINDS: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFLNK: "link", stat.S_IFDIR: "folder"}
_DETAILS = ("content", "mode", "owner")


def start_hash(size: int) -> "hashlib._Hash":
    """git's, so that a content has one name whether a file tool or a checkpoint has kept it."""
    return hashlib.sha1(b"blob %d\0" % size)


def content_id(data: bytes) -> str:
    hashed = start_hash(len(data))
    hashed.update(data)
    return hashed.hexdigest()


@dataclass(frozen=True)
class Entry:
    """A detail that is None is no part of the change: it is neither checked nor put back."""

    kind: Kind
    content: ContentId | None = None
    """Of a file, or the text of a link."""
    mode: int | None = None
    owner: Annotated[str, Field(pattern=r"^\d+:\d+$")] | None = None

    def agrees_with(self, other: "Entry") -> bool:
        details = ((getattr(self, name), getattr(other, name)) for name in _DETAILS)
        return self.kind == other.kind and all(None in pair or pair[0] == pair[1] for pair in details)

    def filled_from(self, other: "Entry") -> "Entry":
        """With the details that it lacks, if the other is of its kind."""
        lacking = (name for name in _DETAILS if getattr(self, name) is None and self.kind == other.kind)
        return replace(self, **{name: getattr(other, name) for name in lacking})


ABSENT = Entry("absent")
EMPTY = content_id(b"")


def kind_of(mode: int) -> Kind:
    return _KINDS.get(stat.S_IFMT(mode), "other")


def entry_of(mode: int, uid: int, gid: int) -> Entry:
    """A link's mode means nothing."""
    kind = kind_of(mode)
    return Entry(kind, None, None if kind == "link" else stat.S_IMODE(mode), f"{uid}:{gid}")


@dataclass(frozen=True)
class Change:
    path: str
    """Real and absolute."""
    before: Entry
    after: Entry
    unkept: str | None = None
    """Why it cannot be undone, such as "it is too large"."""
    is_interrupted: bool = False
    """Whether someone else changed it between two steps of one change set."""
    is_in_place: bool = False
    """Whether it is known to be the same file throughout, so that its other hard links changed with it."""

    @property
    def is_void(self) -> bool:
        """A detail that is known only of `before` may differ, as when a write makes a removed file anew."""
        return self.after == self.before.filled_from(self.after) and not self.unkept

    @property
    def verb(self) -> str:
        kinds = (self.before.kind, self.after.kind)
        if "absent" in kinds:
            return "created" if kinds[0] == "absent" else "removed"
        is_same_content = kinds[0] == kinds[1] and self.before.content == self.after.content
        return "chmod" if is_same_content and not self.unkept else "changed"

    def followed_by(self, later: "Change") -> "Change":
        # A step whose outcome is unknown may not have happened, so the next may start where it did.
        is_joined = later.before.agrees_with(self.after) or later.before.agrees_with(self.before)
        return Change(
            self.path,
            self.before.filled_from(later.before),
            later.after.filled_from(self.after),
            self.unkept or later.unkept,
            self.is_interrupted or not is_joined,
            self.is_in_place and later.is_in_place,
        )


def in_sum(changes: Iterable[Change]) -> list[Change]:
    """One for each path that did not end as it began, parents first."""
    by_path: dict[str, Change] = {}
    for change in changes:
        earlier = by_path.get(change.path)
        by_path[change.path] = earlier.followed_by(change) if earlier else change
    return [by_path[path] for path in sorted(by_path) if not by_path[path].is_void]


def renames(changes: Iterable[Change]) -> dict[str, str]:
    """For each new file with the content of one that was removed, that one's path."""
    listed = [each for each in changes if each.before.kind == "file" or each.after.kind == "file"]
    removed = {each.before.content: each.path for each in listed if each.verb == "removed"}
    for says_nothing in (None, EMPTY):
        removed.pop(says_nothing, None)
    created = (each for each in listed if each.verb == "created")
    return {each.path: removed.pop(each.after.content) for each in created if each.after.content in removed}
