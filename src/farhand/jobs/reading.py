"""A job's output as a model is given it: what is new to it, as text, without secrets."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

from farhand.gate.redaction import CONTEXT_BYTES, redact, redact_part
from farhand.jobs import screen
from farhand.jobs.job import Job, Log
from farhand.output.redraws import as_last_drawn

KEPT_BYTES = 256 * 1024
"""A screen is drawn from no more than this."""


class News(NamedTuple):
    job: Job
    output: str
    is_screen: bool
    """Whether `output` is all that a full-screen program shows now."""
    offset: int
    next_offset: int
    skipped: int
    """How many new bytes before `offset` were too many to give."""
    matched: bool = False


def as_text(job: Job, before: bytes, part: bytes, after: bytes = b"") -> tuple[str, bool]:
    """A part of its log, and whether that is given as a screen. Around it lie `before` and `after`."""
    if job.terminal and part:
        earlier, new = job.decode(before), job.decode(part)
        if screen.is_full_screen(earlier, new):
            return redact(screen.as_screen(earlier + new)), True
    return as_lines(job, before, part, after), False


def as_lines(job: Job, before: bytes, part: bytes, after: bytes) -> str:
    """The same, never as a screen."""
    drawn = screen.as_lines if job.terminal else as_last_drawn
    return redact_part(*(drawn(job.decode(each)).encode() for each in (before[-CONTEXT_BYTES:], part, after)))


def fits(job: Job, part: bytes, most: int) -> bool:
    """Whether it is within that many bytes, if redraws and colours do not count."""
    return len(part) <= most or len(as_last_drawn(job.decode(part)).encode()) <= most


def end_that_fits(job: Job, data: bytes, most: int) -> int:
    """The size of the longest end of `data` that `fits`."""
    longer = range(min(most, len(data)) + 1, len(data) + 1)
    return longer.start - 1 + bisect_left(longer, True, key=lambda size: not fits(job, data[-size:], most))


@dataclass
class Reading:
    """How far one conversation has come in one log."""

    returned: int = 0
    """It has been given the log up to here."""
    end: int = 0
    recent: bytes = b""
    """The bytes before `end`, which may be either side of `returned`."""

    def rewind(self) -> None:
        """Fetch again what has not been returned, as after a wait that was cancelled."""
        if self.end > self.returned:
            self.end, self.recent = self.returned, self.recent[: self.returned - self.end]

    def add(self, log: Log) -> None:
        if log.next_offset < self.end and (log.job.log_bytes or 0) >= self.end:
            return  # another call has come further meanwhile
        overlap = self.end - log.offset
        kept = self.recent[: len(self.recent) - overlap] if 0 <= overlap <= len(self.recent) else b""
        self.recent, self.end = (kept + log.data)[-KEPT_BYTES:], log.next_offset
        self.returned = min(self.returned, log.job.log_bytes or 0)  # someone may have emptied the log

    def mark_returned(self, news: News) -> None:
        self.returned = max(self.returned, news.next_offset)
        if self.end <= self.returned and not news.job.terminal:  # which needs more, for its screen
            self.recent = self.recent[-CONTEXT_BYTES:]

    def news(self, job: Job, most: int) -> News:
        """Of what has not been returned, the end that comes to `most` bytes."""
        context = CONTEXT_BYTES if len(self.recent) >= KEPT_BYTES and len(self.recent) < self.end else 0
        unreturned = self.recent[max(len(self.recent) - max(self.end - self.returned, 0), context) :]
        count = end_that_fits(job, unreturned, most)
        start = len(self.recent) - count
        output, is_screen = as_text(job, self.recent[:start], self.recent[start:])
        offset = self.end - count
        return News(
            job, output, is_screen, offset, self.end, max(offset - self.returned, 0) * (not is_screen)
        )
