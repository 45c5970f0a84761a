"""Finding what a copy has to do, so that it ends as a copy of everything would.

Equal sizes and times prove nothing, so files of one size are compared by their SHA-256.
"""

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from farhand.host.tasks import side_by_side
from farhand.transfer import patching
from farhand.transfer.archive import carried_time
from farhand.transfer.ends import End, Plan
from farhand.transfer.excludes import Excludes
from farhand.transfer.local_tree import LocalTree
from farhand.transfer.members import LARGE_BYTES, Basis, Member, Orders, Patch
from farhand.transfer.outcome import unpublished
from farhand.transfer.patching import Pair
from farhand.transfer.remote_tree import RemoteTree
from farhand.transfer.replacing import kept_mode
from farhand.transfer.trees import Tree, UnseenError

_REBUILT_BYTES = 64 * 1024
"""A smaller file is sent sooner than a server can start the programs that would build it from the old one."""


class Change(NamedTuple):
    action: Literal["create", "replace", "touch"]
    """The last changes only a time or a mode."""
    member: Member


@dataclass
class Difference:
    listing: list[Member]
    """All that the copy covers. A file's later names are hard links here, with no size."""
    excluded: int
    changes: list[Change] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    """What is staged whole, with every folder that leads to it or to a patch."""
    patches: list[Patch] = field(default_factory=list)
    times: list[Member] = field(default_factory=list)

    @property
    def orders(self) -> Orders:
        return Orders(self.patches, self.times)

    @property
    def fetched(self) -> list[Member]:
        """The members that only the source can give."""
        return [each for each in self.members if each.kind in ("file", "symlink")]

    @property
    def size(self) -> int:
        return sum(each.size for each in self.listing)

    @property
    def staged_files(self) -> int:
        return sum(each.kind != "folder" for each in self.members)

    @property
    def bytes_to_send(self) -> int:
        pieces = (piece for patch in self.patches for piece in patch.pieces)
        return sum(each.size for each in self.members) + sum(piece.size for piece in pieces)

    @property
    def sends_every_file(self) -> bool:
        return {each.name for each in self.listing if each.size} <= {each.name for each in self.members}

    @property
    def is_empty(self) -> bool:
        return not (self.members or self.patches or self.times)


def tree_of(end: End) -> Tree:
    return RemoteTree(end.host, end) if end.host else LocalTree(end)


@dataclass
class Comparison:
    plan: Plan
    excludes: Excludes
    is_dry_run: bool = False
    may_patch: bool = True
    wants_content_ids: bool = False
    earlier_stage: str = ""
    """Of an attempt whose link was lost."""

    def __post_init__(self) -> None:
        self._source, self._target = tree_of(self.plan.source), tree_of(self.plan.target)
        self._files: list[Member] = []
        self._there: dict[str, Member] = {}
        self._digests: dict[str, str] = {}
        self._same: set[str] = set()
        self._total: asyncio.Task[str] | None = None

    async def difference(self) -> Difference | None:
        """None if everything is to be sent, with no listing to go by."""
        is_needed = self.is_dry_run or bool(self.excludes)
        if not (is_needed or self._may_save_something()):
            return None
        try:
            listing, excluded = self.excludes.split(await self._source.listing(self.excludes))
        except UnseenError:
            if is_needed:
                raise
            return None
        made = Difference([*_with_hard_links(listing)], len(excluded))
        self._files = [each for each in made.listing if each.kind == "file"]
        await self._find_counterparts(listing)
        await self._compare_contents(listing)
        staged = [*_with_hard_links([each for each in listing if self._must_be_staged(each, made)])]
        if self.may_patch:
            made.patches = await self._patches([each for each in staged if each.kind == "file"])
        made.members = _with_folders(listing, staged, {patch.file.name for patch in made.patches})
        return made

    async def total(self) -> str:
        """The checksum that a copy of everything would have had."""
        return self._digests.get("") or await (self._total or self._source.total(self._files))

    async def close(self) -> None:
        if self._total:
            self._total.cancel()
            await asyncio.gather(self._total, return_exceptions=True)

    def _may_save_something(self) -> bool:
        source, target = self.plan.source, self.plan.target
        is_alike = source.size == target.size or min(source.size, target.size) >= LARGE_BYTES
        return target.has_partial or target.is_folder or (target.kind == "file" and is_alike)

    async def _find_counterparts(self, listing: Sequence[Member]) -> None:
        """What the destination has under these names. Nothing behind a link counts."""
        target, copied = self.plan.target, [each for each in listing if each.kind != "special"]
        if not (target.kind or self.is_dry_run):  # which should fail as the copy would, if there is no folder
            return
        try:
            found = await self._target.facts([each.name for each in copied])
        except UnseenError:
            if self.is_dry_run:
                raise
            return
        for each in copied:
            if (old := found.get(each.name)) and (each.parent is None or each.parent in self._there):
                if (old.kind == "folder") != (each.kind == "folder"):
                    why = f"{target.pure / each.name}: it is a folder at one end and not at the other"
                    raise unpublished(str(target), why)
                self._there[each.name] = old

    async def _compare_contents(self, listing: Sequence[Member]) -> None:
        alike = [
            each
            for each in listing
            if (old := self._there.get(each.name))
            and old.kind == each.kind != "folder"
            and old.size == each.size
        ]

        async def of_the_source() -> dict[str, str]:
            if self.plan.source.is_folder and not self.is_dry_run:
                self._total = asyncio.create_task(self._source.total(self._files))
            return await self._source.digests(alike)

        if alike:
            self._digests, olds = await side_by_side([of_the_source(), self._target.digests(alike)])
            self._same = {name for name, digest in self._digests.items() if olds.get(name) == digest}

    def _must_be_staged(self, new: Member, made: Difference) -> bool:
        """It also notes what else becomes of it."""
        old = self._there.get(new.name)
        if new.kind == "special" or (old and new.kind == "folder"):
            return False
        if not old or new.name not in self._same:
            made.changes.append(Change("replace" if old else "create", new))
            return True
        is_time_new = old.mtime not in (new.mtime, carried_time(new.mtime))
        if new.kind == "symlink":  # not every tar can set its time, so that is no change to speak of
            return is_time_new
        has_modes = bool(self.plan.target.host) or os.name != "nt"
        is_mode_new = has_modes and kept_mode(old.mode, new.mode) != old.mode & 0o7777
        if is_time_new or is_mode_new:
            made.changes.append(Change("touch", new))
        if is_mode_new or (is_time_new and old.names > 1):  # its other names must not change with it
            return True
        made.times += [new] * is_time_new
        return False

    async def _patches(self, files: Sequence[Member]) -> list[Patch]:
        bases: dict[Basis, Tree] = {"old": self._target}
        arrived: dict[str, Member] = {}
        large = [each for each in files if each.is_large]
        if large and self.plan.target.has_partial and not self.is_dry_run:
            with suppress(UnseenError):
                bases["partial"] = await self._target.salvage(self.earlier_stage, large)
                arrived = await bases["partial"].facts([each.name for each in large])
        pairs = [pair for each in files if (pair := self._pair(each, arrived.get(each.name)))]
        if not pairs:
            return []
        made = await patching.patches(pairs, self._source, bases, wants_content_ids=self.wants_content_ids)
        self._digests |= {patch.file.name: patch.sha256 for patch in made}
        return made

    def _pair(self, file: Member, arrived: Member | None) -> Pair | None:
        old, sha256 = self._there.get(file.name), self._digests.get(file.name)
        if old and file.name in self._same:
            return Pair(file, "old", old, sha256, is_same=True) if file.size >= _REBUILT_BYTES else None
        if arrived and arrived.kind == "file" and arrived.size:
            return Pair(file, "partial", arrived, sha256)
        return Pair(file, "old", old, sha256) if old and old.is_large and file.is_large else None


def _with_hard_links(members: Sequence[Member]) -> Iterator[Member]:
    """As tar would send them: a file's later names are links to its first."""
    firsts: dict[str, str] = {}
    for each in members:
        is_shared = each.kind == "file" and each.names > 1 and each.inode
        first = firsts.setdefault(each.inode, each.name) if is_shared else each.name
        yield each if first == each.name else each._replace(kind="hardlink", link=first, size=0)


def _with_folders(listing: Sequence[Member], staged: Sequence[Member], patched: set[str]) -> list[Member]:
    by_name = {each.name: each for each in staged}
    needed: set[str | None] = {*by_name}
    for each in reversed(listing):
        if each.name in needed:
            needed.add(each.parent)
    needed -= patched
    return [by_name.get(each.name, each) for each in listing if each.name in needed]
