"""Running a command to its end, or to a deadline, and keeping the tail of what it printed."""

import asyncio
from collections.abc import AsyncIterable
from dataclasses import dataclass

from farhand.errors import LinkLostError
from farhand.host.protocol import Command, Exit, Host, Stream

_CONFIRMATION_SECONDS = 5.0
"""How long past the grace we wait to hear that a kill worked."""


class Tail:
    """The last `limit` bytes of a stream."""

    def __init__(self, limit: int) -> None:
        self.data = bytearray()
        self.truncated = False
        self._limit = limit

    def add(self, chunk: bytes) -> None:
        self.data += chunk
        if len(self.data) > self._limit:
            del self.data[: -self._limit]
            self.truncated = True

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")


@dataclass(frozen=True)
class Captured:
    stdout: Tail
    stderr: Tail
    exit: Exit
    """With neither a code nor a signal if it timed out and the server never said how it ended."""
    timed_out: bool


async def capture(
    host: Host,
    command: Command,
    *,
    timeout_ms: int,
    max_bytes: int,
    stdin: bytes | AsyncIterable[bytes] = b"",
) -> Captured:
    tails = {"stdout": Tail(max_bytes), "stderr": Tail(max_bytes)}

    async def keep(stream: Stream, chunk: bytes) -> None:
        tails[stream].add(chunk)

    stop = asyncio.Event()
    timer = asyncio.get_running_loop().call_later(timeout_ms / 1000, stop.set)
    try:
        async with asyncio.timeout(timeout_ms / 1000 + command.grace + _CONFIRMATION_SECONDS):
            outcome = await host.run(command, keep, stdin=stdin, stop=stop)
    except (TimeoutError, LinkLostError):
        if not stop.is_set():
            raise
        outcome = Exit(None)
    finally:
        timer.cancel()
    return Captured(tails["stdout"], tails["stderr"], outcome, stop.is_set())
