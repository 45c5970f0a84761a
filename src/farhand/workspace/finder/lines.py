"""The lines of a file that match a pattern."""

from __future__ import annotations

import codecs
import io
import re
import signal
from functools import lru_cache
from typing import BinaryIO, Iterator

from .alphabet import Alphabet, alphabet_of
from .failures import UnsupportedError
from .patterns import Translation

_BUFFER_BYTES = 64 * 1024
"""ripgrep's. It decides how much of a file is searched before a NUL gives it away as binary."""
_PATIENCE = 5.0
"""Seconds of processor time for one buffer. Python backtracks where ripgrep does not, perhaps for ever."""


def _blocks(file: BinaryIO, encoding: str | None, *, named: bool) -> Iterator[bytes]:
    """Runs of whole lines, in UTF-8. A binary file is searched to its end only if it was `named`."""
    start = file.read(len(codecs.BOM_UTF8))
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    has_bom = is_utf16 or start == codecs.BOM_UTF8
    if is_utf16 or (encoding and not has_bom):
        text = (start + file.read()).decode("utf-16" if is_utf16 else str(encoding), "replace")
        file, start = io.BytesIO(text.encode()), b""
    rest, size = b"" if has_bom else start, _BUFFER_BYTES
    while True:
        data = rest + file.read(size - len(rest))
        if b"\0" in data and not named:
            return
        if has_bom:
            data = data.replace(b"\0", b"\n")  # ripgrep does so in whatever it has to decode
        if len(data) < size:
            yield data
            return
        end = data.rfind(b"\n") + 1
        yield data[:end]
        rest, size = data[end:], size if end else size * 3


def _give_up(*_: object) -> None:
    raise UnsupportedError("a pattern that takes this long")


@lru_cache(maxsize=16)
def _compiled(pattern: str, alphabet: Alphabet) -> re.Pattern[str]:
    return re.compile(Translation(pattern, alphabet).regex, re.MULTILINE)


class Search:
    def __init__(self, pattern: str, encoding: str | None = None) -> None:
        self._pattern = pattern
        self._encoding = encoding
        self._needle = Translation(pattern, Alphabet()).needle
        self._needle_bytes = self._needle.encode("utf-8", "surrogateescape")
        self._minds_alphabet = bool(re.search(r"\\[wWbB<>]|\(\?", pattern))
        signal.signal(signal.SIGVTALRM, _give_up)

    def lines(self, path: bytes, *, named: bool) -> Iterator[tuple[int, str]]:
        """Each matching line's number and text. Bytes that are not UTF-8 are surrogate escapes."""
        number = 1
        with open(path, "rb") as file:
            for block in _blocks(file, self._encoding, named=named):
                if self._needle_bytes in block:
                    signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE)
                    found = list(self._matching(block.decode("utf-8", "surrogateescape"), number))
                    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                    yield from found
                number += block.count(b"\n")

    def with_context(self, path: bytes, reach: int, *, named: bool) -> Iterator[tuple[str, int, str]]:
        """The same, each after the word `match`, and among them those within `reach`, after `context`."""
        if not reach:
            yield from (("match", *line) for line in self.lines(path, named=named))
        elif matches := {number for number, _ in self.lines(path, named=named)}:
            near = {number + step for number in matches for step in range(-reach, reach + 1)}
            with open(path, "rb") as file:
                lines = (
                    line for block in _blocks(file, self._encoding, named=named) for line in io.BytesIO(block)
                )
                for number, line in enumerate(lines, 1):
                    if number in near:
                        kind = "match" if number in matches else "context"
                        yield kind, number, line.decode("utf-8", "surrogateescape")

    def _matching(self, text: str, number: int) -> Iterator[tuple[int, str]]:
        regex = _compiled(self._pattern, alphabet_of(text) if self._minds_alphabet else Alphabet())
        last = len(text) - text.endswith("\n")  # what follows the final newline is not a line
        position = 0
        while position < len(text):
            if self._needle:
                hit = text.find(self._needle, position)
            else:
                found = regex.search(text, position, last)
                hit = found.start() if found else -1
            if hit < 0:
                return
            start, end = text.rfind("\n", 0, hit) + 1, text.find("\n", hit)
            end = last if end < 0 else end
            number += text.count("\n", position, start)
            if not self._needle or regex.search(text, start, end):
                yield number, text[start : end + 1]
            position, number = end + 1, number + 1
