"""A hop's channel: the input and output of one process on its parent."""

import asyncio
from collections.abc import AsyncIterator

from farhand import limits
from farhand.errors import FarhandError
from farhand.host.protocol import Command, OnCut, Runner, Stream, link_lost

_STDERR_KEPT = 8192
_CLOSING_SECONDS = 2.0


class _Writer:
    def __init__(self) -> None:
        self._waiting = bytearray()
        self._is_closing = False
        self._has_news, self._has_room = asyncio.Event(), asyncio.Event()

    def write(self, data: bytes) -> None:
        self._waiting += data
        self._has_news.set()

    def is_closing(self) -> bool:
        return self._is_closing

    async def drain(self) -> None:
        while len(self._waiting) > limits.MIB and not self._is_closing:
            self._has_room.clear()
            await self._has_room.wait()
        if self._is_closing:
            raise BrokenPipeError

    def close(self) -> None:
        self._is_closing = True
        self._has_news.set()
        self._has_room.set()

    async def chunks(self) -> AsyncIterator[bytes]:
        while self._waiting or not self._is_closing:
            await self._has_news.wait()
            self._has_news.clear()
            if data := bytes(self._waiting):
                self._waiting.clear()
                self._has_room.set()
                yield data


class _Flow(asyncio.ReadTransport):
    """Lets a `StreamReader` that is full hold up whoever feeds it."""

    def __init__(self) -> None:
        super().__init__()
        self.reader = asyncio.StreamReader(limits.MIB)
        self.reader.set_transport(self)
        self._has_room = asyncio.Event()
        self._has_room.set()

    def pause_reading(self) -> None:
        self._has_room.clear()

    def resume_reading(self) -> None:
        self._has_room.set()

    async def feed(self, data: bytes) -> None:
        self.reader.feed_data(data)
        await self._has_room.wait()


class HopChannel:
    def __init__(self, name: str, address: str, login_seconds: float, parent: Runner, script: str) -> None:
        self.name = name
        self.address = address
        self.login_seconds = login_seconds
        self.writer = _Writer()
        self.stderr = ""
        self.is_closed = False
        self.failure: FarhandError | None = None
        """Set if it ended for a fault of its parent."""
        self.on_cut: OnCut = self._end_with_the_link
        """A driver that can wait for the parent's link to be resumed replaces it."""
        self._flows: dict[Stream, _Flow] = {"stdout": _Flow(), "stderr": _Flow()}
        self.reader = self._flows["stdout"].reader
        self._is_stderr_taken = False
        self._running = asyncio.create_task(self._run(parent, script))

    async def _run(self, parent: Runner, script: str) -> None:
        command = Command(
            script, posix=True, bulk=True, carries_a_hop=True, on_cut=lambda why: self.on_cut(why)
        )
        try:
            await parent.run(command, self._take, stdin=self.writer.chunks())
        except FarhandError as error:
            self.failure, self.stderr = error, str(error)
        finally:
            self.writer.close()
            for flow in self._flows.values():
                flow.reader.feed_eof()

    def _end_with_the_link(self, why: str) -> None:
        self.failure, self.stderr = link_lost(self.name, why), why
        self._running.cancel()

    async def _take(self, stream: Stream, data: bytes) -> None:
        if stream == "stderr" and not self._is_stderr_taken:
            self.stderr = (self.stderr + data.decode(errors="replace"))[-_STDERR_KEPT:]
        elif not self.is_closed:
            await self._flows[stream].feed(data)

    def take_stderr(self) -> asyncio.StreamReader:
        self._is_stderr_taken, self.stderr = True, ""
        return self._flows["stderr"].reader

    async def close(self) -> None:
        """By the end of its input, since the parent may have no right to signal it."""
        self.is_closed = True
        self.writer.close()
        for flow in self._flows.values():
            flow.resume_reading()
        try:
            await asyncio.wait([self._running], timeout=_CLOSING_SECONDS)
        finally:
            self._running.cancel()
        await asyncio.wait([self._running])
