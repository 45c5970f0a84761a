"""A job's log as a stream, however long it is and however long the job lasts."""

import asyncio
from collections.abc import AsyncIterator, Callable

from farhand.client.jobs import Jobs
from farhand.errors import ConnectError, FarhandError, JobError, LinkLostError
from farhand.jobs.control import LOG_BYTES
from farhand.jobs.job import Log

_POLL_SECONDS = 0.3


async def start_of_last_lines(jobs: Jobs, job_id: str, lines: int) -> int:
    """The offset of the log's last `lines` lines, or of as many as one read holds."""
    return (await jobs.log(job_id)).in_whole_lines(from_the_end=True).last_lines(lines).offset


async def read(jobs: Jobs, job_id: str, offset: int | None, length: int = LOG_BYTES) -> Log:
    """As `Jobs.log`, but a log that the server does not show is an error."""
    part = await jobs.log(job_id, offset, length)
    if part.job.log_bytes is None:
        raise JobError(part.job.summary)
    return part


async def so_far(jobs: Jobs, job_id: str, offset: int) -> AsyncIterator[Log]:
    """Up to where the log stood at the first read: a job that keeps printing must not hold us."""
    yield (part := await read(jobs, job_id, offset))
    size = part.job.log_bytes or 0
    while part.data and part.has_more and part.next_offset < size:
        yield (part := await read(jobs, job_id, part.next_offset))


async def to_the_end(
    jobs: Jobs, job_id: str, offset: int, on_loss: Callable[[FarhandError], None]
) -> AsyncIterator[Log]:
    """Until the job has ended. Once the server has answered, a lost link is waited out."""
    yield (part := await read(jobs, job_id, offset))
    is_lost = False
    while not part.is_last:
        await asyncio.sleep(0 if part.data and part.has_more and not is_lost else _POLL_SECONDS)
        try:
            part, is_lost = await read(jobs.polling(), job_id, max(offset, part.next_offset)), False
        except (ConnectError, LinkLostError) as error:
            if not is_lost:
                on_loss(error)
            is_lost = True
            continue
        yield part
