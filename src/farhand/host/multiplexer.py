"""Many calls at once on the Python driver's one channel."""

import asyncio
import errno
import json
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager
from typing import Any

from farhand import limits
from farhand.errors import LinkLostError
from farhand.host import liveness
from farhand.host.agent import frames
from farhand.host.protocol import Sink, link_lost
from farhand.ssh import failures
from farhand.ssh.channel import Channel
from farhand.text import visible

_ERRNOS = {name: number for number, name in errno.errorcode.items()}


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
                name, complaint = reply
                raise OSError(_ERRNOS.get(name, errno.EIO), visible(str(complaint)))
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
        self._last_number = 0
        self._watchdog = liveness.Watchdog(
            lambda: self.send(frames.PING, 0), lambda: self.abort(liveness.SILENT, silent=True)
        )
        self._reading = asyncio.create_task(self._read())
        self.lost: str | None = None
        """Why the link ended."""
        self.went_silent = False

    @contextmanager
    def call(self, operation: str, window: int, **arguments: Any) -> Iterator[Call]:
        """Start an operation. Leaving the block before its answer abandons it on the server."""
        if self.lost:
            raise link_lost(self._channel.destination.name, self.lost)
        request = json.dumps([operation, window, arguments]).encode()
        if len(request) > limits.FRAME_BYTES:
            raise OSError(errno.E2BIG, "the request is too long")
        number = self._last_number = self._last_number + 1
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
                is_known = frames.STDOUT <= kind <= frames.PING and number <= self._last_number
                if not is_known or length > limits.FRAME_BYTES:
                    raise ValueError("not a frame")
                payload = await reader.readexactly(length)
                self._watchdog.feed()
                if call := self._calls.get(number):
                    call.deliver(kind, payload)
        except asyncio.IncompleteReadError:
            said = self._channel.stderr
            self.abort(failures.last_words(said) or "ssh ended", silent=liveness.ssh_gave_up(said))
        except ValueError:
            self.abort(liveness.GARBAGE)

    def abort(self, why: str, *, silent: bool = False) -> None:
        if self.lost:
            return
        self.lost, self.went_silent = why, silent
        for call in self._calls.values():
            call.fail(link_lost(self._channel.destination.name, why))
        self._watchdog.cancel()
        self._reading.cancel()
        self._closing = asyncio.create_task(self._channel.close())

    async def close(self) -> None:
        self.abort("Farhand closed it")
        await self._closing
