"""Noticing a dead link. ssh's own keep-alive covers neither a shared master nor a stopped far side."""

import asyncio
from collections.abc import Callable

TICK_SECONDS = 5.0
SILENT_TICKS = 4

ENDED = "it ended"
SILENT = "it stopped answering"
GARBAGE = "it sent something that Farhand does not understand"


def ssh_gave_up(stderr: str) -> bool:
    return "not responding" in stderr


class Watchdog:
    """Counts ticks rather than seconds, so that a pause of our own process is not held against the server."""

    def __init__(
        self, on_tick: Callable[[], bool | None], on_silence: Callable[[], None], more_ticks: int = 0
    ) -> None:
        """`on_tick` may return true to excuse the silence so far."""
        self._missed = 0
        self._more_ticks = more_ticks
        self._task = asyncio.create_task(self._watch(on_tick, on_silence))

    def feed(self) -> None:
        self._missed = 0

    def cancel(self) -> None:
        self._task.cancel()

    async def _watch(self, on_tick: Callable[[], bool | None], on_silence: Callable[[], None]) -> None:
        while self._missed < SILENT_TICKS + self._more_ticks:
            await asyncio.sleep(TICK_SECONDS)
            self._missed = 0 if on_tick() else self._missed + 1
        on_silence()
