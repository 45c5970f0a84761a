"""Telling how far a copy has come."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

from farhand.errors import FarhandError
from farhand.transfer import local, remote
from farhand.transfer.ends import End

Progress = Callable[[int, int | None], Awaitable[None]]
"""Is told the bytes so far, and their total once that is known. What was there already counts."""

_REPORT_SECONDS = 0.2
_MEASURE_AFTER_SECONDS = 1.0
"""A folder is walked a second time, for its size, only if the copy lasts long enough to be watched."""


async def size_of(source: End) -> int | None:
    if not source.is_folder:
        return source.size
    await asyncio.sleep(_MEASURE_AFTER_SECONDS)
    is_over = threading.Event()
    try:
        with suppress(OSError, FarhandError):
            if source.host:
                return await remote.size_of(source.host, source.path)
            return await asyncio.to_thread(local.size_of, source.path, lambda: not is_over.is_set())
        return None
    finally:
        is_over.set()


async def report(progress: Progress, done: Callable[[], int], source: End, total: int | None) -> None:
    """Until it is cancelled. Without a `total`, it finds one."""
    measuring, reported = asyncio.create_task(size_of(source)) if total is None else None, 0
    try:
        while True:
            await asyncio.sleep(_REPORT_SECONDS)
            total = measuring.result() if measuring and measuring.done() else total
            if done() > reported:
                reported = done()
                await progress(reported, total and max(total, reported))
    finally:
        if measuring:
            measuring.cancel()


class Sum:
    """Reports several copies of one source as one."""

    def __init__(self, progress: Progress, count: int) -> None:
        self._progress, self._count = progress, count
        self._done: dict[str, int] = {}

    async def add(self, name: str, done: int, total: int | None) -> None:
        self._done[name] = done
        await self._progress(sum(self._done.values()), total and total * self._count)
