"""The workers to one server: one is enough until a command occupies it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from farhand.errors import FarhandError
from farhand.host.pipes import Pipes
from farhand.host.protocol import link_lost
from farhand.host.shell.worker import Worker

_SPARE_WORKERS = 3
_RETRY_SECONDS = 5.0
"""How long a busy worker is awaited when the server allows no other."""


class Pool:
    def __init__(self, first: Pipes, connect: Callable[[], Awaitable[Pipes]]) -> None:
        self.lost: str | None = None
        """Why the link ended. Losing one worker counts as losing all."""
        self.went_silent = False
        self._name = first.name
        self._connect = connect
        self._workers = [Worker(first, self.abort)]
        self._opening: asyncio.Task[None] | None = None
        self._closing: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()

    async def worker(self) -> Worker:
        """A worker to use at once: whichever comes first of one set free and one newly opened."""
        while not self.lost:
            if available := [worker for worker in self._workers if worker.is_available]:
                return min(available, key=lambda worker: worker.load)
            # One login at a time, since sshd drops a burst of them.
            if not self._opening or self._opening.done():
                self._opening = asyncio.create_task(self._open())
                self._opening.add_done_callback(self._opened)
            opening = self._opening
            await self._changed.wait()
            if opening.done() and not opening.cancelled():
                opening.result()
        raise link_lost(self._name, self.lost)

    async def _open(self) -> None:
        try:
            self._workers.append(Worker(await self._connect(), self.abort))
        except FarhandError:
            if not self._workers:
                self.lost = "it could not be opened again"
                raise
            if not await self._is_one_freed():
                raise

    async def _is_one_freed(self) -> bool:
        with suppress(TimeoutError):
            return any(worker.is_available for worker in self._workers) or await asyncio.wait_for(
                self._changed.wait(), _RETRY_SECONDS
            )
        return False

    def _opened(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            task.exception()  # it is not lost just because every caller has given up
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def release(self, worker: Worker) -> None:
        """Take a worker back from a command that ended in good order."""
        worker.is_running_a_command = False
        for spare in [each for each in self._workers if not each.load][_SPARE_WORKERS:]:
            self.drop(spare)
        self._wake()

    def drop(self, worker: Worker, why: str = "Farhand closed it") -> None:
        """Close a worker, which ends the command that runs there."""
        if worker in self._workers:
            self._workers.remove(worker)
            closing = worker.abort(why)
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)

    def abort(self, why: str, silent: bool = False) -> None:
        if self.lost:
            return
        self.lost, self.went_silent = why, silent
        for worker in list(self._workers):
            self.drop(worker, why)
        if self._opening:
            self._opening.cancel()
        self._wake()

    async def close(self) -> None:
        self.abort("Farhand closed it")
        await asyncio.gather(*self._closing, *filter(None, [self._opening]), return_exceptions=True)
