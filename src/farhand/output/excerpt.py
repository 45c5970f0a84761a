"""Output of any length within a limit: its start and its end, with secrets hidden before any cut."""

import codecs
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from farhand.gate.redaction import CONTEXT_BYTES, redact_part
from farhand.host.capture import Tail
from farhand.output.redraws import REACH, Redraws

_PARTS = 4
"""The start gets one of these. The end, where a failure is explained, gets the rest."""


def _gap(size: int) -> bytes:
    return f"[truncated: {size} bytes are left out here]\n".encode()


@dataclass(frozen=True)
class Excerpt:
    """In UTF-8."""

    start: bytes = b""
    end: bytes = b""
    missing: int = 0
    """How many bytes lay between the two."""
    digest: str = ""
    """Of the whole. It is the same for two outputs only if they are equal."""

    @property
    def size(self) -> int:
        return len(self.start) + self.missing + len(self.end)

    def within(self, limit: int) -> tuple[str, bool]:
        """Its text in that many bytes, and whether any is left out. Cuts fall between lines if they can."""
        if self.size <= limit and not self.missing:
            return (self.start + self.end).decode(), False
        start, end = (self.start, self.end) if self.missing else [self.start + self.end] * 2
        room = limit - len(_gap(self.size)) - 1
        if room < limit // 2:  # too small to say more than how it ended
            return end[max(len(end) - limit, 0) :].decode(errors="ignore"), True
        start = start[: room // _PARTS]
        start = start[: start.rfind(b"\n", len(start) // 2) + 1] or start
        end = end[max(len(end) - room + len(start), 0) :]
        end = end[end.find(b"\n", 0, len(end) // 2) + 1 :]
        gap = b"\n" * (not start.endswith(b"\n")) + _gap(self.size - len(start) - len(end))
        return (start + gap + end).decode(errors="ignore"), True


class Excerpting:
    """Takes one stream as it comes, and holds little more than `limit` of it."""

    def __init__(self, limit: int, encoding: str, *, is_exact: bool = False) -> None:
        """Unless it `is_exact`, redraws and colours are dropped before anything is counted."""
        self._limit = limit
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")
        self._redraws = None if is_exact else Redraws()
        self._start = bytearray()
        self._rest = Tail(limit + CONTEXT_BYTES)
        self._size = 0
        self._hash = hashlib.sha256()

    def add(self, chunk: bytes) -> None:
        self._add(self._decoder.decode(chunk))

    def finish(self, *, redacted: bool) -> Excerpt:
        self._add(self._decoder.decode(b"", final=True))
        self._keep(self._redraws.take_all() if self._redraws else "")
        start, rest, digest = bytes(self._start), bytes(self._rest.data), self._hash.hexdigest()

        def shown(before: bytes, part: bytes, after: bytes) -> bytes:
            return redact_part(before, part, after).encode() if redacted and part else part

        if not self._rest.truncated:
            return Excerpt(shown(b"", start + rest, b""), digest=digest)
        first, last = start[:-CONTEXT_BYTES], rest[CONTEXT_BYTES:]
        missing = self._size - len(first) - len(last)
        return Excerpt(
            shown(b"", first, start[-CONTEXT_BYTES:]), shown(rest[:CONTEXT_BYTES], last, b""), missing, digest
        )

    def _add(self, text: str) -> None:
        if self._redraws:
            self._redraws.add(text)
            text = self._redraws.take_above(REACH)
        self._keep(text)

    def _keep(self, text: str) -> None:
        data = text.encode(errors="replace")
        self._size += len(data)
        self._hash.update(data)
        room = self._limit // _PARTS + CONTEXT_BYTES - len(self._start)
        self._start += data[:room]
        self._rest.add(data[room:])


def fair_share(sizes: Sequence[int], total: int) -> int:
    """The largest limit under which they all fit in `total`. What short ones leave goes to the others."""
    for taken, size in enumerate(sorted(sizes)):
        share = total // (len(sizes) - taken)
        if size > share:
            return share
        total -= size
    return max(sizes, default=0)
