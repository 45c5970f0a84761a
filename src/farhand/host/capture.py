"""Running a command to its end, or to a deadline, and keeping the tail of what it printed."""

import asyncio
from collections.abc import AsyncIterable
from dataclasses import dataclass

from farhand.host.process import Process
from farhand.host.protocol import Command, Exit, Host, Runner, Stream


class Tail:
    """The last `limit` bytes of a stream, and in `before` up to `context` of those that they follow."""

    def __init__(self, limit: int, context: int = 0) -> None:
        self.data = bytearray()
        self.before = bytearray()
        self.truncated = False
        self._limit = limit
        self._context = context

    def add(self, chunk: bytes) -> None:
        self.data += chunk
        if len(self.data) > self._limit:
            self.before += self.data[: -self._limit]
            del self.before[: max(0, len(self.before) - self._context)]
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


async def collect(process: Process, stdout: Tail, stderr: Tail, timeout_ms: int) -> Captured:
    """Read a process to its end, and stop it at the deadline. After an error the tails hold what had come."""
    timer = asyncio.get_running_loop().call_later(timeout_ms / 1000, process.stop)
    try:
        async for stream, data in process:
            (stdout if stream == "stdout" else stderr).add(data)
    finally:
        timer.cancel()
    return Captured(stdout, stderr, await process.wait(), process.was_stopped)


async def capture(
    host: Host,
    command: Command,
    *,
    timeout_ms: int,
    max_bytes: int,
    stdin: bytes | AsyncIterable[bytes] = b"",
) -> Captured:
    async with Process(host, command, stdin=stdin) as process:
        return await collect(process, Tail(max_bytes), Tail(max_bytes), timeout_ms)


async def stdout_of(runner: Runner, script: str, max_bytes: int) -> str:
    """For a script whose failure shows as no output. Unlike `capture`, it also runs on this machine."""
    stdout = Tail(max_bytes)

    async def keep(stream: Stream, data: bytes) -> None:
        if stream == "stdout":
            stdout.add(data)

    await runner.run(Command(script, "/", posix=True), keep)
    return stdout.text
