"""A job's log for a person to read: a window at a time, in either direction and without secrets."""

import asyncio

from farhand.client import following
from farhand.client.jobs import Jobs
from farhand.gate.redaction import CONTEXT_BYTES
from farhand.jobs.job import Log
from farhand.jobs.reading import as_lines

WINDOW_BYTES = 256 * 1024


async def read(jobs: Jobs, job_id: str, start: int | None, end: int | None) -> tuple[Log, str]:
    """The whole lines from `start` on, or else up to `end`, or else the last ones; and their text."""
    is_backwards, length = start is None, WINDOW_BYTES
    if start is None and end is not None:
        start, length = max(end - length, 0), min(end, length)
    wide = await following.read(
        jobs, job_id, start and max(start - CONTEXT_BYTES, 0), length + 2 * CONTEXT_BYTES
    )
    log = wide.part(start, length)
    if log.offset or not is_backwards:
        log = log.in_whole_lines(from_the_end=is_backwards)
    return log, await asyncio.to_thread(as_lines, log.job, *wide.split_around(log))
