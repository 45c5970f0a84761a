"""Finding the pieces in which a large file differs from one that the destination has.

Blocks are compared where they lie. To find one that has moved would take a rolling checksum, which a POSIX
shell cannot compute. So a change or an addition costs its blocks, and an insertion all that follows it.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from farhand import limits
from farhand.host.tasks import side_by_side
from farhand.transfer.members import CHUNK, Basis, Member, Patch, Piece
from farhand.transfer.trees import Checksums, Inquiry, Tree

_LARGEST_BLOCK = 16 * limits.MIB
_LARGEST_PIECE = 64 * limits.MIB
"""A server holds a piece twice while it puts it in place."""


class Pair(NamedTuple):
    """A file, and what it could be built from."""

    file: Member
    basis: Basis
    old: Member
    sha256: str | None
    """The file's, if that is known already."""
    is_same: bool = False


def block_size(size: int) -> int:
    """Each block has a cost, so their number and their size both grow with the square root."""
    return int(min(max(2 ** (64 * math.isqrt(size)).bit_length(), CHUNK), _LARGEST_BLOCK))


def pieces(size: int, new: Sequence[str], old: Sequence[str]) -> Iterator[Piece]:
    """Of a file of that size, given the checksums of its first blocks at both ends."""
    block, run = block_size(size), None
    for start, ours, theirs in zip_longest(range(0, size, block), new, old):
        if start is None or (ours and ours == theirs):
            continue
        length = min(block, size - start)
        if run and run.offset + run.size == start and run.size < _LARGEST_PIECE:
            run = Piece(run.offset, run.size + length)
            continue
        if run:
            yield run
        run = Piece(start, length)
    if run:
        yield run


async def patches(
    pairs: Sequence[Pair], source: Tree, bases: dict[Basis, Tree], *, wants_content_ids: bool
) -> list[Patch]:
    """For those of the files that are better patched than sent."""
    inquiries = [_inquiry(each, wants_content_ids) for each in pairs]

    async def ask(basis: Basis) -> dict[str, Checksums]:
        asked = [
            Inquiry(pair.old, inquiry.block_size, inquiry.blocks)
            for pair, inquiry in zip(pairs, inquiries, strict=True)
            if pair.basis == basis and inquiry.blocks
        ]
        return await bases[basis].checksums(asked)

    new, *olds = await side_by_side([source.checksums(inquiries), *map(ask, bases)])
    old = {name: each for answers in olds for name, each in answers.items()}
    made = []
    for pair, inquiry in zip(pairs, inquiries, strict=True):
        file, found = pair.file, new[pair.file.name]
        sha256 = pair.sha256 or found.sha256
        if not sha256 or (inquiry.wants_content_id and not found.content_id):
            continue
        differing = [] if pair.is_same else [*pieces(file.size, found.blocks, old[file.name].blocks)]
        patch = Patch(file, pair.basis, differing, sha256, found.content_id)
        # The old file is copied first. If little of it stays, that takes more room and time than it saves.
        if pair.basis == "partial" or patch.reused >= pair.old.size / 2:
            made.append(patch)
    return made


def _inquiry(pair: Pair, wants_content_ids: bool) -> Inquiry:
    size = block_size(pair.file.size)
    blocks = 0 if pair.is_same else -(-min(pair.file.size, pair.old.size) // size)
    is_kept = wants_content_ids and pair.file.size <= limits.KEPT_FILE_BYTES
    return Inquiry(pair.file, size, blocks, not pair.sha256, is_kept)
