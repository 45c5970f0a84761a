"""One long-lived `sh` on a channel of its own. It answers requests in the order they were sent."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from farhand import limits
from farhand.errors import LinkLostError
from farhand.host import liveness, payloads
from farhand.host.pipes import Pipes
from farhand.host.protocol import Stream, link_lost
from farhand.host.shell.wire import GarbageError, Message, Splitter, encode, quote
from farhand.ssh.stderr import last_words

_CHUNK = 256 * 1024
_BACKLOG = limits.MIB
"""Output that waits for a slow caller, before the command is made to wait too."""
_STRAY_BYTES = 2 * limits.WHOLE_FILE_BYTES
"""More than this between two replies is not the rest of a reply that was given up."""
_STALL_SECONDS = 2.0


def _far_side() -> str:
    files = ("worker", "files", "locking", "mounts", "writing", "descendants", "processes")
    return payloads.shell_script("farhand.host.shell", *files)


class Reply:
    """What a worker sends for one request."""

    def __init__(self) -> None:
        self.sent_at = time.monotonic()
        self.wanted = True
        self._events: asyncio.Queue[tuple[Stream, bytes | Message] | LinkLostError] = asyncio.Queue()
        self._backlog = 0
        self.has_room = asyncio.Event()
        self.has_room.set()

    def add(self, stream: Stream, part: bytes | Message) -> None:
        self._events.put_nowait((stream, part))
        self._backlog += _weight(part)
        if self._backlog > _BACKLOG:
            self.has_room.clear()

    def fail(self, error: LinkLostError) -> None:
        self._events.put_nowait(error)

    async def next(self) -> tuple[Stream, bytes | Message]:
        event = await self._events.get()
        if isinstance(event, LinkLostError):
            raise event
        self._backlog -= _weight(event[1])
        if self._backlog <= _BACKLOG:
            self.has_room.set()
        return event


def _weight(part: bytes | Message) -> int:
    return len(part) if isinstance(part, bytes) else 512


class Worker:
    def __init__(self, channel: Pipes, on_loss: Callable[[str, bool], None]) -> None:
        """`on_loss` is told why the worker ended by itself, and whether it did so by going silent."""
        self.token = secrets.token_hex(8)
        self.lost: str | None = None
        self.is_running_a_command = False
        self._channel = channel
        self._on_loss = on_loss
        self._unbegun: deque[Reply] = deque()
        self._open: list[Reply] = []
        self._current: dict[Stream, Reply] = {}
        self._watchdog = liveness.Watchdog(self._is_held_up, lambda: self._lose(liveness.SILENT, silent=True))
        self._pumps = [
            asyncio.create_task(self._pump("stdout", channel.reader)),
            asyncio.create_task(self._pump("stderr", channel.take_stderr())),
        ]
        self.send(
            encode(
                "login_environment=$(export -p); nl=$(printf '\\n.'); nl=${nl%.} "
                f"token={self.token} checksum_limit={limits.WHOLE_FILE_BYTES}; eval {quote(_far_side())}\n"
            )
        )

    @property
    def is_available(self) -> bool:
        """False behind a command, or a file call that is slow, as on a hung mount."""
        stalled = self._open and time.monotonic() - self._open[0].sent_at > _STALL_SECONDS
        return not (self.lost or self.is_running_a_command or stalled)

    @property
    def load(self) -> int:
        return len(self._open)

    def mark(self, kind: str) -> bytes:
        return b"\xff" + encode(self.token + kind)

    @contextmanager
    def request(self, line: str, data: bytes = b"") -> Iterator[Reply]:
        """Send a request at once. What comes of it after the block is dropped."""
        if self.lost:
            raise link_lost(self._channel.name, self.lost)
        self.send(encode(f"say begin; {line}\n"))
        self.send(data)
        reply = Reply()
        self._unbegun.append(reply)
        self._open.append(reply)
        try:
            yield reply
        finally:
            self._open.remove(reply)
            reply.wanted = False
            reply.has_room.set()

    def send(self, data: bytes) -> None:
        if not self.lost and not self._channel.writer.is_closing():
            self._channel.writer.write(data)

    async def drain(self) -> None:
        try:
            await self._channel.writer.drain()
        except ConnectionError:
            raise link_lost(self._channel.name, self.lost or liveness.ENDED) from None

    def _is_held_up(self) -> bool:
        return any(not reply.has_room.is_set() for reply in self._open)

    async def _pump(self, stream: Stream, reader: asyncio.StreamReader) -> None:
        splitter, stray = Splitter(self.mark("!")), 0
        try:
            while chunk := await reader.read(_CHUNK):
                if stream == "stderr":  # where ssh, too, says why it ends
                    self._channel.stderr = chunk[-500:].decode(errors="replace")
                for part in splitter.split(chunk):
                    if isinstance(part, Message) and part.word == "pulse":
                        self._watchdog.feed()
                    elif isinstance(part, Message) and part.word == "begin":
                        self._begin(stream)
                        self._watchdog.feed()
                        stray = 0
                    elif (reply := self._current.get(stream)) and reply.wanted:
                        self._watchdog.feed()
                        reply.add(stream, part)
                        await reply.has_room.wait()
                    elif (stray := stray + _weight(part)) > _STRAY_BYTES:
                        raise GarbageError
        except GarbageError:
            self._lose(liveness.GARBAGE)
        if stream == "stdout":
            await asyncio.wait(self._pumps[1:], timeout=0.2)
            said = "" if self.is_running_a_command else self._channel.stderr
            silent = liveness.ssh_gave_up(self._channel.stderr)
            self._lose(last_words(said.rpartition("drained\n")[2]) or liveness.ENDED, silent=silent)

    def _begin(self, stream: Stream) -> None:
        if stream == "stdout":
            if not self._unbegun:
                raise GarbageError
            self._current[stream] = self._unbegun.popleft()
        elif self.is_running_a_command and self._open:  # a command is the last request on its worker
            self._current[stream] = self._open[-1]

    def _lose(self, why: str, *, silent: bool = False) -> None:
        if not self.lost:
            self._on_loss(why, silent)

    def abort(self, why: str) -> asyncio.Task[None]:
        """End the worker, and return the task that reaps its ssh. The far side cleans up after itself."""
        if not self.lost:
            self.lost = why
            for reply in self._open:
                reply.fail(link_lost(self._channel.name, why))
            self._watchdog.cancel()
            for pump in self._pumps:
                pump.cancel()
            self._closing = asyncio.create_task(self._channel.close())
        return self._closing
