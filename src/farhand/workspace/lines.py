"""Some of a file's lines. Those of a large or compressed file are found on the server."""

import re
from itertools import accumulate
from typing import NamedTuple

from farhand import charsets, limits
from farhand.errors import FileError
from farhand.host import errnos, payloads
from farhand.host.capture import capture
from farhand.host.protocol import Command, Stat
from farhand.workspace.files import File, Files
from farhand.workspace.refusals import refusal
from farhand.workspace.snapshot import SMALL_FILE

LINE_CHARACTERS = 2000
SECONDS = 60
_COUNTED_BYTES, _COUNTED_COMPRESSED_BYTES = 1024 * limits.MIB, 32 * limits.MIB
"""Counting reads the whole file. Past these sizes, that is not worth the time."""
_FARTHEST_BACK = 2**30
_GZIP = b"\x1f\x8b"


class PastTheEndError(FileError):
    pass


class Wanted(NamedTuple):
    offset: int
    """The first line's number. If it is negative, it counts from the end."""
    limit: int
    most_bytes: int = 256 * 1024
    """How much a server sends at most. Fewer lines may come of that, but one always does."""


class Lines(NamedTuple):
    first: int
    """Negative only if it counts from the end of a file that was not counted."""
    lines: list[str]
    total: int | None
    has_more: bool
    is_compressed: bool = False
    problem: str = ""
    """Such as that a compressed file is cut short."""

    def numbered_within(self, most_bytes: int) -> "Lines":
        """For a model: with long lines shortened, and only as many as fit behind their numbers."""
        lines = [shortened(line) for line in self.lines]
        sizes = accumulate(
            len(f"{number}: {line}\n".encode()) for number, line in enumerate(lines, self.first)
        )
        count = sum(size <= most_bytes for size in sizes)
        return self._replace(lines=lines[:count], has_more=self.has_more or count < len(lines))

    @property
    def numbered(self) -> str:
        """With a last line that says where they lie."""
        following = self.first + len(self.lines)
        if not self.has_more:
            footer = "End of file" + f" - total {self.total} lines" * (self.total is not None)
        else:
            extent = f"{self.first}{'-' if self.first > 0 else ' to '}{following - 1}"
            extent += f" of {self.total}" * (self.total is not None)
            footer = f"Showing lines {extent}. Use offset={following} to continue."
        rows = [f"{number}: {line}" for number, line in enumerate(self.lines, self.first)]
        footers = [f"({each})" for each in (footer, self.problem) if each]
        return "\n".join([*rows, "", *footers]).lstrip("\n")


def shortened(line: str) -> str:
    if len(line) <= LINE_CHARACTERS:
        return line
    return f"{line[:LINE_CHARACTERS]}... (line truncated to {LINE_CHARACTERS} characters)"


def is_named_as_compressed(path: str) -> bool:
    return path.lower().endswith(".gz")


async def is_compressed(files: Files, file: File, stat: Stat | None) -> bool:
    if not (stat and stat.kind == "file" and is_named_as_compressed(file.place.path)):
        return False
    return stat.size > SMALL_FILE or (await files.read_bytes(file))[1].startswith(_GZIP)


async def read(files: Files, file: File, wanted: Wanted) -> tuple[Stat, Lines]:
    stat = (await files.look(file.place)).stat
    unpack = await is_compressed(files, file, stat)
    is_large = stat and stat.kind == "file" and stat.size > SMALL_FILE
    if stat and (unpack or is_large) and charsets.ends_lines_as_ascii(file.encoding):
        found = await _on_the_server(files, file, stat, wanted, unpack=unpack)
    else:
        stat, text = await files.read_text(file)
        found = _in_text(text, wanted)
    if not found.lines and wanted.offset > 1:
        end = "its end" if found.total is None else f"its {found.total} lines"
        raise PastTheEndError(
            f'cannot read "{file.shown}": offset {wanted.offset} is past {end}', "FS_NOT_FOUND"
        )
    return stat, found


def _split(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def _first(offset: int, total: int | None) -> int:
    return offset if offset > 0 or total is None else max(total + offset + 1, 1)


def _in_text(text: str, wanted: Wanted) -> Lines:
    lines = _split(text)
    first = _first(wanted.offset, len(lines))
    end = first - 1 + wanted.limit
    return Lines(first, lines[first - 1 : end], len(lines), end < len(lines))


async def _on_the_server(files: Files, file: File, stat: Stat, wanted: Wanted, *, unpack: bool) -> Lines:
    offset = min(max(wanted.offset, -_FARTHEST_BACK), 2**62)
    variables = {
        "path": file.place.path,
        "offset": str(offset),
        "count": str(wanted.limit + 1),  # which shows whether more follow
        "most_bytes": str(wanted.most_bytes),
        "is_compressed": "yes" * unpack,
        "is_counted": "yes" * (stat.size <= (_COUNTED_COMPRESSED_BYTES if unpack else _COUNTED_BYTES)),
    }
    command = Command(payloads.shell_script("farhand.workspace", "lines"), "/", variables, posix=True)
    ran = await capture(files.host, command, timeout_ms=1000 * SECONDS, max_bytes=wanted.most_bytes + 100)
    counted, _, data = bytes(ran.stdout.data).partition(b"\n")
    complaints = [each for each in ran.stderr.text.splitlines() if each and not re.search("[Pp]ipe", each)]
    problem = complaints[-1][-200:] if complaints else ""
    if ran.timed_out:
        why = f"finding that line took over {SECONDS} s. Search it, or read nearer to its start or its end"
        raise refusal("read", file.shown, why, "FS_IO_ERROR")
    if ran.exit.code == 1:
        with files.explained("read", file):
            raise errnos.from_complaint(problem)
    if ran.exit.code != 0 or (problem and not data):
        raise refusal("read", file.shown, problem or "it was stopped on the server", "FS_IO_ERROR")
    is_cut = len(data) >= wanted.most_bytes
    rows = data.split(b"\n", wanted.limit)
    rest = rows.pop() if len(rows) > 1 and (is_cut or len(rows) > wanted.limit) else None
    whole = data[: len(data) - len(rest or b"")]
    text = file.decode(whole, "read", last=not is_cut)
    total = int(counted) if counted.isdigit() else None
    first = _first(offset, total)
    lines = _split(text.removeprefix("\ufeff") if first == 1 else text)
    has_more = is_cut or bool(rest)
    if total is not None and lines:  # it may have grown since it was counted
        total = max(total, first + len(lines) - 1 + bool(rest))
        has_more = first + len(lines) <= total
    elif first < 0:  # it may have fewer lines than were asked for
        first = first if has_more else -len(lines)
    return Lines(first, lines, total, has_more, unpack, problem)
