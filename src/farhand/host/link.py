"""Frames to and from the Python driver, on one channel."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from farhand import limits
from farhand.host import liveness
from farhand.host.hops.channel import HopChannel
from farhand.host.pipes import Pipes
from farhand.host.python import frames
from farhand.ssh.stderr import last_words

OnFrame = Callable[[int, int, bytes], None]
"""Takes a frame's kind, call and payload. It raises `ValueError` for one that makes no sense."""
OnLoss = Callable[[str, bool], None]
"""Takes why the link ended, and whether it did so by going silent."""


class Link:
    def __init__(self, channel: Pipes, on_frame: OnFrame, on_loss: OnLoss) -> None:
        self.channel = channel
        self.excuses_silence = False
        self._on_loss = on_loss
        # A hop falls silent with its parent, which must notice first: only the parent's link can be resumed.
        more_ticks = 2 if isinstance(channel, HopChannel) else 0
        self._watchdog = liveness.Watchdog(self._ping, lambda: on_loss(liveness.SILENT, True), more_ticks)
        self._reading = asyncio.create_task(self._read(on_frame))
        self._closing: asyncio.Task[None] | None = None

    def send(self, kind: int, number: int, payload: bytes = b"") -> None:
        self.write(frames.pack(kind, number, payload))

    def write(self, data: bytes) -> None:
        if not self._closing and not self.channel.writer.is_closing():
            self.channel.writer.write(data)

    async def drain(self) -> None:
        with suppress(ConnectionError):  # the reader finds out why
            await self.channel.writer.drain()

    def fall_silent(self) -> None:
        """Send no more pings."""
        self._watchdog.cancel()

    def end(self) -> asyncio.Task[None]:
        """No frame is passed on after this. The task closes the channel."""
        if not self._closing:
            self._watchdog.cancel()
            self._reading.cancel()
            self._closing = asyncio.create_task(self.channel.close())
        return self._closing

    def _ping(self) -> bool:
        self.send(frames.PING, 0)
        return self.excuses_silence

    async def _read(self, on_frame: OnFrame) -> None:
        try:
            while not self._closing:
                kind, number, length = frames.HEADER.unpack(await self._take(frames.HEADER.size))
                if not frames.STDOUT <= kind <= frames.FAREWELL or length > limits.FRAME_BYTES:
                    raise ValueError("not a frame")
                on_frame(kind, number, await self._take(length))
        except EOFError:
            said = self.channel.stderr
            self._on_loss(last_words(said) or liveness.ENDED, liveness.ssh_gave_up(said))
        except ValueError:
            self._on_loss(liveness.GARBAGE, False)

    async def _take(self, length: int) -> bytes:
        """Each piece is a sign of life: on a slow link a whole frame takes longer than the watchdog waits."""
        pieces = []
        while length:
            if not (piece := await self.channel.reader.read(length)):
                raise EOFError
            self._watchdog.feed()
            pieces.append(piece)
            length -= len(piece)
        return b"".join(pieces)
