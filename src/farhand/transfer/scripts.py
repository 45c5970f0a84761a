"""Calling the shell functions of this folder on a server."""

import shlex
import time
from collections.abc import Iterable, Iterator

from farhand.host import payloads
from farhand.transfer import archive
from farhand.transfer.members import CHUNK, Piece

KEPT_SECONDS = 3600
"""How long a server keeps what had arrived when a link was lost."""

STDERR_BYTES = 65_536

_LINES_SHOWN = 3
_CHARACTERS_AT_ONCE = 30_000
"""Of names: well within what any system lets a program be started with, even at four bytes each."""


def script(words: list[str], *files: str) -> str:
    """One call of a function in `common.sh` or in those files."""
    values = f"sample={shlex.quote(archive.sample())} chunk={CHUNK} kept_seconds={KEPT_SECONDS}"
    return f"{values}\n{payloads.shell_script('farhand.transfer', 'common', *files)}\n{shlex.join(words)}"


def call(*words: object) -> str:
    """An order, on one line."""
    return shlex.join(map(str, words)).replace("\n", "'\"$nl\"'")


def calls(words: Iterable[object], paths: Iterable[str]) -> Iterator[str]:
    """As many as it takes to give `words` all of the paths."""
    batch: list[str] = []
    room = _CHARACTERS_AT_ONCE
    for path in paths:
        batch.append(path)
        room -= len(path) + 9  # its end, and a pointer to it
        if room <= 0:
            yield call(*words, *batch)
            batch, room = [], _CHARACTERS_AT_ONCE
    if batch:
        yield call(*words, *batch)


def encoded(orders: Iterable[str]) -> bytes:
    return "".join(f"{order}\n" for order in orders).encode(errors="surrogateescape")


def path_of(root: str, name: str) -> str:
    """Of a member, from the folder that is worked in. `root` is the copy's own name there."""
    return "/".join([".", *filter(None, [root, name])])


def in_chunks(piece: Piece) -> tuple[int, int, int]:
    """The arguments of `part`. Some shells count only to 2**31."""
    return piece.offset // CHUNK, *divmod(piece.size, CHUNK)


def stamp(mtime: int) -> str:
    """For `touch -t`."""
    return time.strftime("%Y%m%d%H%M.%S", time.gmtime(archive.carried_time(mtime)))


def lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line]


def complaint(said: list[str]) -> str:
    return "; ".join(said[:_LINES_SHOWN]).rstrip(".") or "its tar was stopped"
