"""A job as its server last described it."""

import codecs
import re
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field

from farhand.charsets import UTF_8
from farhand.jobs.records import Record
from farhand.output.redraws import as_last_drawn

State = Literal["running", "finished", "gone", "unknown"]

NAMED_AT_MOST = 100
"""How many jobs a message names one by one."""
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def without_colours(output: str) -> str:
    """Nor the code that a progress bar clears its line with. Other codes are left for `visible`."""
    return re.sub(r"\x1b\[[0-9;:]*[mK]", "", output)


def last_line(output: str) -> str:
    return next(reversed(as_last_drawn(output).rstrip().splitlines()), "")


class Job(Record):
    state: State
    exit_code: int | None = None
    """As a shell reports it: 128 plus the number of a signal that ended the command."""
    was_stopped: bool = False
    """Whether its command ended because someone had Farhand stop it."""
    processes_remain: bool = False
    """Whether something that it started has outlasted its command or a stop."""
    remaining_pids: list[int] = Field(default_factory=list)
    """Of those processes. There are none if they are on another node, or hidden from the login."""
    ports: list[int] = Field(default_factory=list)
    """The TCP ports that its processes listen on."""
    log_bytes: int | None = None
    """None if the server did not show the job's folder."""
    latest_output: str = ""
    note: str | None = None
    """Why it is `gone` or `unknown`, what remains of it, or what cut its log short."""
    encoding: str = Field(UTF_8, exclude=True)
    """Of its log."""

    def decode(self, data: bytes) -> str:
        return data.decode(self.encoding, "replace")

    @classmethod
    def unknown(cls, record: Record, why: str) -> Self:
        return cls(**dict(record), state="unknown", note=why)

    def add_note(self, clause: str) -> None:
        if clause:
            self.note = f"{self.note or ''} {clause[0].upper()}{clause[1:].rstrip('.')}.".lstrip()

    @property
    def has_ended(self) -> bool:
        """Whether its command has."""
        return self.state in ("finished", "gone")

    @property
    def is_over(self) -> bool:
        """Whether nothing of it is alive, so that it can be forgotten."""
        return self.has_ended and not self.processes_remain

    @property
    def is_active(self) -> bool:
        """Whether there is something to stop."""
        return self.state == "running" or self.processes_remain

    @property
    def last_line(self) -> str:
        return last_line(self.latest_output)

    @property
    def summary(self) -> str:
        code = "" if self.exit_code is None else f", exit code {self.exit_code}"
        ports = f", listening on {', '.join(map(str, self.ports))}" if self.ports else ""
        stands = f"Job {self.id} on {self.server}: {self.state}{code}{ports}."
        return " ".join(filter(None, [stands, "It was stopped." * self.was_stopped, self.note]))


@dataclass(frozen=True)
class Log:
    """A part of what a job has printed, on either stream."""

    job: Job
    offset: int
    data: bytes

    @classmethod
    def of_whole_characters(cls, job: Job, offset: int, data: bytes) -> Self:
        """Leave a character that is cut short to the next read, if there can be one."""
        log = cls(job, offset, data)
        if log.is_last:
            return log
        decoder = codecs.getincrementaldecoder(job.encoding)("replace")
        decoder.decode(data)
        return cls(job, offset, data[: len(data) - len(decoder.getstate()[0]) or len(data)])

    def part(self, offset: int | None, length: int) -> "Log":
        """What a read of that many bytes from `offset` on, or of the last ones, would have given."""
        start = (
            max(len(self.data) - length, 0) if offset is None else min(offset - self.offset, len(self.data))
        )
        return Log.of_whole_characters(self.job, self.offset + start, self.data[start : start + length])

    def split_around(self, part: "Log") -> tuple[bytes, bytes, bytes]:
        """What comes before that part of it, the part, and what follows."""
        return self.data[: part.offset - self.offset], part.data, self.data[part.next_offset - self.offset :]

    def in_whole_lines(self, *, from_the_end: bool) -> "Log":
        """Without a line that the length of the read cut in two."""
        if from_the_end and self.offset:
            cut_character = _CONTINUATION_BYTES if self.job.encoding == UTF_8 else b""
            rest = self.data.partition(b"\n")[2] or self.data.lstrip(cut_character) or self.data
            return Log(self.job, self.next_offset - len(rest), rest)
        if self.has_more:
            return Log(self.job, self.offset, self.data[: self.data.rfind(b"\n") + 1] or self.data)
        return self

    def last_lines(self, count: int) -> "Log":
        before, *last = self.data.removesuffix(b"\n").rsplit(b"\n", count)
        skipped = 0 if len(last) < count else min(len(before) + 1, len(self.data))
        return Log(self.job, self.offset + skipped, self.data[skipped:])

    @property
    def text(self) -> str:
        return self.job.decode(self.data)

    @property
    def next_offset(self) -> int:
        return self.offset + len(self.data)

    @property
    def has_more(self) -> bool:
        return self.next_offset < (self.job.log_bytes or 0)

    @property
    def is_last(self) -> bool:
        return self.job.has_ended and not self.has_more


def describe_forgetting(forgotten: list[Job], kept: list[Job]) -> str:
    names = (
        ", ".join(job.id for job in forgotten)
        if len(forgotten) <= NAMED_AT_MOST
        else f"{len(forgotten)} jobs"
    )
    nothing = "No job was forgotten." if any(job.has_ended for job in kept) else "No job has ended."
    lines = [f"Forgot {names}." if forgotten else nothing]
    lines += [f"Kept: {job.summary}" for job in kept[:NAMED_AT_MOST]]
    lines += [f"Kept {len(kept) - NAMED_AT_MOST} more."] if len(kept) > NAMED_AT_MOST else []
    return "\n".join(lines)
