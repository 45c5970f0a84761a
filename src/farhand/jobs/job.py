"""A job as its server last described it."""

import codecs
import re
from dataclasses import dataclass
from typing import Literal, Self

from farhand.jobs.records import Record

State = Literal["running", "finished", "gone", "unknown"]

LATEST_BYTES = 1024


def without_colours(output: str) -> str:
    """Nor the code that a progress bar clears its line with. Other codes are left for `visible`."""
    return re.sub(r"\x1b\[[0-9;:]*[mK]", "", output)


def last_line(output: str) -> str:
    return next(reversed(without_colours(output).rstrip().splitlines()), "")


class Job(Record):
    state: State
    exit_code: int | None = None
    """As a shell reports it: 128 plus the number of a signal that ended the command."""
    log_bytes: int | None = None
    latest_output: str = ""
    note: str | None = None
    """Why it is `gone` or `unknown`."""

    @classmethod
    def unknown(cls, record: Record, why: str) -> Self:
        return cls(**dict(record), state="unknown", note=why)

    @classmethod
    def reported(cls, record: Record, line: bytes, address: str) -> Self:
        """Read a line of `jobs.sh`, or raise `ValueError`. `address` is the machine that sent it."""
        job_id, state, code, size, *end = line.decode().split()
        if job_id != record.id or state not in ("running", "finished", "gone", "missing"):
            raise ValueError(line)
        if state == "missing" and address != record.address:
            return cls.unknown(
                record, f"It was started on {record.address}; {record.server} is now {address}."
            )
        latest = bytes.fromhex("".join(end)).decode(errors="replace")
        if int(size) > LATEST_BYTES:
            latest = latest.partition("\n")[2] or latest
        notes = {
            "gone": "It ended without an exit code: it was killed, or the server restarted.",
            "missing": "The server has no trace of it: it never started, or its folder was deleted.",
        }
        return cls(
            **dict(record),
            state="gone" if state == "missing" else state,
            exit_code=int(code) if state == "finished" else None,
            log_bytes=int(size),
            latest_output=latest,
            note=notes.get(state),
        )

    @property
    def has_ended(self) -> bool:
        return self.state in ("finished", "gone")

    @property
    def last_line(self) -> str:
        return last_line(self.latest_output)

    @property
    def summary(self) -> str:
        code = "" if self.exit_code is None else f", exit code {self.exit_code}"
        return f"Job {self.id} on {self.server}: {self.state}{code}. {self.note or ''}".rstrip()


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
        return cls(job, offset, data[: codecs.utf_8_decode(data, "replace", False)[1] or len(data)])

    def in_whole_lines(self, *, from_the_end: bool) -> "Log":
        """Without a line that the length of the read cut in two: half a secret would escape redaction."""
        if from_the_end and self.offset:
            rest = self.data.partition(b"\n")[2] or self.data
            return Log(self.job, self.next_offset - len(rest), rest)
        if self.has_more:
            return Log(self.job, self.offset, self.data[: self.data.rfind(b"\n") + 1] or self.data)
        return self

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")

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
    first = f"Forgot {', '.join(job.id for job in forgotten)}." if forgotten else "No job has ended."
    return "\n".join([first, *(f"Kept: {job.summary}" for job in kept)])
