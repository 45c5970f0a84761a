"""Many calls at once on the Python driver's one channel."""

import asyncio
import errno
import itertools
import json
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager
from typing import Any

from farhand.errors import LinkLostError
from farhand.host.agent import frames
from farhand.host.protocol import Sink, link_lost
from farhand.ssh import failures
from farhand.ssh.channel import Channel

PING_SECONDS = 5.0
_MISSED_PINGS = 4


class Call:
    """One operation in flight. Each direction holds at most `window` bytes that are not yet consumed."""

    def __init__(self, link: "Multiplexer", number: int, window: int) -> None:
        self._link = link
        self._number = number
        self._window = window
        self._credit = window
        self._credited = asyncio.Event()
        self._unread = 0
        self._inbox: asyncio.Queue[tuple[int, bytes] | LinkLostError] = asyncio.Queue()
        self.answered = False

    def send(self, kind: int, payload: bytes = b"") -> None:
        self._link.send(kind, self._number, payload)

    def deliver(self, kind: int, payload: bytes) -> None:
        if kind == frames.CREDIT:
            self._credit += int.from_bytes(payload[: frames.COUNT.size])
            self._credited.set()
            return
        if self._unread > self._window + frames.CHUNK or not payload:
            raise ValueError("a frame outside the window")
        self._unread += len(payload)
        self._inbox.put_nowait((kind, payload))

    def fail(self, error: LinkLostError) -> None:
        self._inbox.put_nowait(error)

    async def feed(self, source: bytes | AsyncIterable[bytes]) -> None:
        """Send all of the call's input, then its end."""
        if isinstance(source, bytes):
            await self._feed(source)
        else:
            async for data in source:
                await self._feed(data)
        self.send(frames.INPUT)

    async def _feed(self, data: bytes) -> None:
        for start in range(0, len(data), frames.CHUNK):
            while self._credit <= 0:
                self._credited.clear()
                await self._credited.wait()
            chunk = data[start : start + frames.CHUNK]
            self._credit -= len(chunk)
            self.send(frames.INPUT, chunk)
            await self._link.drain()

    async def result(self, sink: Sink | None = None) -> Any:
        """Pass the output to `sink`, and return the server's answer."""
        consumed = 0
        while True:
            message = await self._inbox.get()
            if isinstance(message, LinkLostError):
                raise message
            kind, payload = message
            if kind in (frames.RESULT, frames.ERROR):
                self.answered = True
                reply = json.loads(payload)
                if kind == frames.RESULT:
                    return reply
                raise OSError(getattr(errno, reply[0], errno.EIO), reply[1])
            if sink:
                await sink("stdout" if kind == frames.STDOUT else "stderr", payload)
            self._unread -= len(payload)
            consumed += len(payload)
            if consumed >= self._window // 8:
                self.send(frames.CREDIT, frames.COUNT.pack(consumed))
                consumed = 0


class Multiplexer:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._calls: dict[int, Call] = {}
        self._numbers = itertools.count(1)
        self._missed_pings = 0
        self._pinging = asyncio.create_task(self._ping())
        self._reading = asyncio.create_task(self._read())
        self.lost: str | None = None
        """Why the link ended."""

    @property
    def went_silent(self) -> bool:
        return self._missed_pings >= _MISSED_PINGS

    @contextmanager
    def call(self, operation: str, window: int, **arguments: Any) -> Iterator[Call]:
        """Start an operation. Leaving the block before its answer abandons it on the server."""
        if self.lost:
            raise link_lost(self._channel.destination.name, self.lost)
        request = json.dumps([operation, window, arguments]).encode()
        if len(request) > frames.MAX_PAYLOAD:
            raise OSError(errno.E2BIG, "the request is too long")
        number = next(self._numbers)
        call = self._calls[number] = Call(self, number, window)
        call.send(frames.CALL, request)
        try:
            yield call
        finally:
            del self._calls[number]
            if not call.answered:
                call.send(frames.ABANDON)

    def send(self, kind: int, number: int, payload: bytes = b"") -> None:
        if not self.lost and not self._channel.writer.is_closing():
            self._channel.writer.write(frames.pack(kind, number, payload))

    async def drain(self) -> None:
        try:
            await self._channel.writer.drain()
        except ConnectionError:
            raise link_lost(self._channel.destination.name, self.lost or "ssh ended") from None

    async def _read(self) -> None:
        reader = self._channel.reader
        try:
            while True:
                kind, number, length = frames.HEADER.unpack(await reader.readexactly(frames.HEADER.size))
                if not frames.STDOUT <= kind <= frames.PING or length > frames.MAX_PAYLOAD:
                    raise ValueError("not a frame")
                payload = await reader.readexactly(length)
                self._missed_pings = 0
                if call := self._calls.get(number):
                    call.deliver(kind, payload)
        except asyncio.IncompleteReadError:
            if "not responding" in self._channel.stderr:
                self._missed_pings = _MISSED_PINGS
            self.abort(failures.last_words(self._channel.stderr) or "ssh ended")
        except ValueError:
            self.abort("it sent something that Farhand does not understand")

    async def _ping(self) -> None:
        """ssh's own keep-alive does not cover a shared master, or an agent that is stopped."""
        while not self.went_silent:
            self.send(frames.PING, 0)
            await asyncio.sleep(PING_SECONDS)
            self._missed_pings += 1
        self.abort("it stopped answering")

    def abort(self, why: str) -> None:
        if self.lost:
            return
        self.lost = why
        for call in self._calls.values():
            call.fail(link_lost(self._channel.destination.name, why))
        self._pinging.cancel()
        self._reading.cancel()
        self._closing = asyncio.create_task(self._channel.close())

    async def close(self) -> None:
        self.abort("Farhand closed it")
        await self._closing
