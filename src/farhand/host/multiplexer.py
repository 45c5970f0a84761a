"""Many calls at once on the Python driver's one channel."""

import asyncio
import errno
import json
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from farhand import limits
from farhand.errors import LinkLostError
from farhand.host import errnos
from farhand.host.hops.channel import HopChannel
from farhand.host.link import Link
from farhand.host.pace import Pace, Unpaced, Window
from farhand.host.pipes import Pipes
from farhand.host.protocol import OnCut, Sink, link_lost
from farhand.host.python import frames
from farhand.host.resuming import LogIn, ResumingLink


class Manner(NamedTuple):
    most: int
    """Each direction holds at most this many bytes that are not yet consumed."""
    is_paced: bool = True
    on_cut: OnCut | None = None
    """With it, the call outlives a lost link."""


class Call:
    """One operation in flight."""

    def __init__(self, owner: "Multiplexer", number: int, manner: Manner) -> None:
        self.on_cut = manner.on_cut
        self._link = owner.link
        self.number = number
        self.down = Window(owner.pace_down if manner.is_paced else Unpaced(), manner.most)
        self._up = Window(owner.pace_up if manner.is_paced else Unpaced(), manner.most)
        self._sent = 0
        self._received = 0
        self._credited = asyncio.Event()
        self._inbox: asyncio.Queue[tuple[int, bytes] | LinkLostError] = asyncio.Queue()
        self.answered = False

    def send(self, kind: int, payload: bytes = b"") -> None:
        self._link.send(kind, self.number, payload)

    def deliver(self, kind: int, payload: bytes) -> None:
        if kind == frames.CREDIT:
            self._up.advance(int.from_bytes(payload[: frames.COUNT.size]))
            self._credited.set()
            return
        if self._received > self.down.edge or not payload:
            raise ValueError("a frame outside the window")
        self._received += len(payload)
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
        start = 0
        while start < len(data):
            while self._sent >= self._up.edge:
                self._credited.clear()
                await self._credited.wait()
            chunk = data[start : start + min(self._up.edge - self._sent, frames.CHUNK)]
            start += len(chunk)
            self._sent += len(chunk)
            self.send(frames.INPUT, chunk)
            await self._link.drain()

    async def result(self, sink: Sink | None = None) -> Any:
        """Pass the output to `sink`, and return the server's answer."""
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
                raise errnos.named(str(name), str(complaint))
            if sink:
                await sink("stdout" if kind == frames.STDOUT else "stderr", payload)
            if more := self.down.advance(len(payload)):
                self.send(frames.CREDIT, frames.COUNT.pack(more))


class Multiplexer:
    """After a loss it takes no new calls. Lasting ones go on, if the link beneath can be resumed."""

    def __init__(self, channel: Pipes, python: str, log_in: LogIn | None) -> None:
        self._name = channel.name
        self._calls: dict[int, Call] = {}
        self._last_number = 0
        self.pace_down, self.pace_up = Pace(), Pace()
        self.lost: str | None = None
        """Why the link ended."""
        self.went_silent = False
        self.link: Link | ResumingLink = (
            ResumingLink(channel, python, log_in, self._deliver, self._cut, self.abort)
            if log_in
            else Link(channel, self._deliver, self.abort)
        )
        if isinstance(channel, HopChannel):
            channel.on_cut = self._cut_before_the_hop

    @contextmanager
    def call(self, operation: str, manner: Manner, **arguments: Any) -> Iterator[Call]:
        """Start an operation. Leaving the block before its answer abandons it on the server."""
        if self.lost:
            raise link_lost(self._name, self.lost)
        self._last_number += 1
        is_kept = manner.on_cut is not None and isinstance(self.link, ResumingLink)
        number = self._last_number | frames.LASTING * is_kept
        call = Call(self, number, manner)
        request = json.dumps([operation, call.down.edge, arguments]).encode()
        if len(request) > limits.FRAME_BYTES:
            raise OSError(errno.E2BIG, "the request is too long")
        self._calls[number] = call
        call.send(frames.CALL, request)
        try:
            yield call
        finally:
            del self._calls[number]
            if is_kept or not call.answered:  # its receipt shows that the driver keeps nothing of the call
                call.send(frames.ABANDON)

    def _deliver(self, kind: int, number: int, payload: bytes) -> None:
        if kind > frames.PING or number & ~frames.LASTING > self._last_number:
            raise ValueError("a frame of no call")
        if call := self._calls.get(number):
            call.deliver(kind, payload)

    def _cut(self, why: str, silent: bool) -> bool:
        """Fail the calls that do not last. Tells whether any other is left."""
        self.lost, self.went_silent = self.lost or why, silent
        for call in list(self._calls.values()):
            if call.on_cut:
                call.on_cut(why)
            else:
                call.fail(link_lost(self._name, why))
        return any(call.on_cut for call in self._calls.values())

    def _cut_before_the_hop(self, why: str) -> None:
        """The parent's link carries ours, and is being resumed."""
        assert isinstance(self.link, Link)
        self.link.excuses_silence = True
        if not self._cut(why, False):
            self.abort(why)

    def abort(self, why: str, silent: bool = False) -> None:
        if not self.lost:
            self.lost, self.went_silent = why, silent
        for call in self._calls.values():
            call.fail(link_lost(self._name, why))
        self.link.end()

    async def close(self) -> None:
        self.abort("Farhand closed it")
        await self.link.end()
