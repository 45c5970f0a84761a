"""A job's log as a stream, however long it is and however long the job lasts."""

import asyncio
from collections.abc import AsyncIterator, Callable

from farhand.errors import ConnectError, FarhandError, LinkLostError
from farhand.host.fleet import Fleet
from farhand.jobs import control
from farhand.jobs.job import Log

_POLL_SECONDS = 0.3
_RETRY_SECONDS = (1, 30)
"""The first pause after a failed login, and the longest. Trying every second gets an address banned."""


async def start_of_last_lines(fleet: Fleet, job_id: str, lines: int) -> int:
    """The offset of the log's last `lines` lines, or of as many as one read holds."""
    end = (await control.read_log(fleet, job_id)).in_whole_lines(from_the_end=True)
    before, *last = end.data.removesuffix(b"\n").rsplit(b"\n", lines)
    return end.offset if len(last) < lines else min(end.offset + len(before) + 1, end.next_offset)


async def _read(fleet: Fleet, job_id: str, offset: int) -> Log:
    part = await control.read_log(fleet, job_id, offset)
    if part.job.state == "unknown":
        raise control.JobError(part.job.summary)
    return part


async def so_far(fleet: Fleet, job_id: str, offset: int) -> AsyncIterator[Log]:
    """Up to where the log stood at the first read: a job that keeps printing must not hold us."""
    yield (part := await _read(fleet, job_id, offset))
    size = part.job.log_bytes or 0
    while part.data and part.has_more and part.next_offset < size:
        yield (part := await _read(fleet, job_id, part.next_offset))


async def to_the_end(
    fleet: Fleet, job_id: str, offset: int, on_loss: Callable[[FarhandError], None]
) -> AsyncIterator[Log]:
    """Until the job has ended. Once the server has answered, a lost link is waited out."""
    yield (part := await _read(fleet, job_id, offset))
    pause = 0
    while not part.is_last:
        await asyncio.sleep(pause or (0 if part.data and part.has_more else _POLL_SECONDS))
        try:
            part, pause = await _read(fleet, job_id, max(offset, part.next_offset)), 0
        except (ConnectError, LinkLostError) as error:
            if not pause:
                on_loss(error)
            pause = min(2 * pause or _RETRY_SECONDS[0], _RETRY_SECONDS[1])
            continue
        yield part
