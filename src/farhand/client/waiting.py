"""Waiting for a job's end, or for something in its output."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from pydantic_core import SchemaError, SchemaValidator, core_schema

from farhand.client.road import Road
from farhand.errors import ConnectError, InputError, JobError, LinkLostError
from farhand.gate.redaction import CONTEXT_BYTES, redact
from farhand.jobs.control import LOG_BYTES, MOST_PATIENCE_SECONDS
from farhand.jobs.job import Job, Log
from farhand.jobs.reading import KEPT_BYTES, News, Reading, fits

Read = Callable[[int | None, int, float, bool], Awaitable[Log]]
"""Takes an offset, a length, the server's patience, and whether this is a repeat."""

_PAUSE_SECONDS = 0.3
_STEP_BYTES = KEPT_BYTES // 2
"""So that `until` sees each step together with the end of the one before."""
_MATCH_BYTES = 8192
_REDRAWN_BYTES = 8 * LOG_BYTES
"""How far back a line is looked for behind a progress bar."""
_OVERLAP_BYTES = 4
"""A read leaves out a character that it would cut."""


def _matcher(pattern: str) -> Callable[[str], bool]:
    """pydantic's engine is ripgrep's, whose time is linear whatever the pattern."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=f"(?m){pattern}")).isinstance_python
    except SchemaError as error:
        why = str(error).strip().rpartition("error: ")[2]
        raise InputError(f"`until` is not a regular expression in ripgrep's syntax: {why}.") from None


async def wait(road: Road, read: Read, reading: Reading, until: str | None, seconds: float) -> News:
    """Once the server has answered, a lost link is waited out."""
    matches, started = _matcher(until) if until else None, time.monotonic()
    reading.rewind()
    job, matched, patience = None, False, 0.0
    while True:
        asked_at = time.monotonic()
        try:
            log = await _next(read, reading, patience, in_order=bool(matches), is_repeat=job is not None)
        except (ConnectError, LinkLostError):
            if job is None or time.monotonic() - started >= seconds:
                raise
            await asyncio.sleep(_PAUSE_SECONDS)
            continue
        job = log.job
        if matches and log.data:
            matched = matches(await asyncio.to_thread(_with_every_redraw, reading, job, len(log.data)))
        elapsed = time.monotonic() - started
        if matched or elapsed >= seconds or (job.has_ended and not (log.has_more and log.data)):
            break
        await road.caller.progress(elapsed, seconds if seconds < float("inf") else None, _progress(job))
        if not log.has_more:  # a job that prints all the time is asked about a few times a second
            await asyncio.sleep(max(0, asked_at + min(_PAUSE_SECONDS, patience) - time.monotonic()))
        patience = min(started + seconds - time.monotonic(), MOST_PATIENCE_SECONDS)
    if not matches and (job.log_bytes or 0) > reading.end:
        job = await catch_up(read, reading)
    return (await hand_over(road, read, reading, job))._replace(matched=matched)


def _with_every_redraw(reading: Reading, job: Job, new_bytes: int) -> str:
    """A bar may have passed the state that is waited for."""
    recent = reading.recent if job.terminal else re.sub(rb"\r(?!\n)", b"\n", reading.recent)
    return replace(reading, recent=recent).news(job, new_bytes + _MATCH_BYTES).output


async def _next(read: Read, reading: Reading, patience: float, *, in_order: bool, is_repeat: bool) -> Log:
    """Without a pattern to look for, no output is fetched meanwhile."""
    log = await read(reading.end if in_order else None, _STEP_BYTES * in_order, patience, is_repeat)
    if log.job.log_bytes is None:
        raise JobError(log.job.summary)
    if in_order:
        reading.add(log)
    return log


async def catch_up(read: Read, reading: Reading) -> Job:
    """Fetch what is new or, if that is much, its end."""
    log = await read(reading.end, KEPT_BYTES, 0, False)
    if log.has_more and len(log.data) > KEPT_BYTES - 4:
        log = await read(None, KEPT_BYTES, 0, False)
    reading.add(log)
    return log.job


async def hand_over(road: Road, read: Read, reading: Reading, job: Job) -> News:
    most, held = road.settings.output_max_bytes, Log(job, reading.end - len(reading.recent), reading.recent)
    wider = replace(reading)
    with suppress(ConnectError, LinkLostError):
        wider.recent = (await past_redraws(read, held, reading.returned, most)).data
    news = await asyncio.to_thread(wider.news, job, most)
    reading.mark_returned(news)
    return news


async def past_redraws(read: Read, log: Log, earliest: int, most: int) -> Log:
    """With earlier bytes, down to `earliest`, for as long as a progress bar leaves room for them."""
    while log.offset > earliest and not log.job.terminal and CONTEXT_BYTES < len(log.data) < _REDRAWN_BYTES:
        if not await asyncio.to_thread(fits, log.job, log.data[CONTEXT_BYTES:], most):
            break
        start = max(log.offset - LOG_BYTES + _OVERLAP_BYTES, earliest - CONTEXT_BYTES, 0)
        earlier = await read(start, log.offset - start + _OVERLAP_BYTES, 0, False)
        if earlier.next_offset < log.offset:  # someone has emptied the log
            break
        log = Log(log.job, start, earlier.data[: log.offset - start] + log.data)
    return log


def _progress(job: Job) -> str:
    return redact(job.last_line)[-200:] or job.summary
