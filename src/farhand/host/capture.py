"""Running a command to its end, or to a deadline, and keeping the tail of what it printed."""

import asyncio
from collections.abc import AsyncIterable, Callable
from dataclasses import dataclass

from farhand.host.process import Process
from farhand.host.protocol import Command, Exit, Host, Runner, Stream

_Take = Callable[[bytes], None]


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


async def drain(process: Process, stdout: _Take, stderr: _Take, timeout_ms: int) -> Exit:
    """Read a process to its end, and stop it at the deadline."""
    timer = asyncio.get_running_loop().call_later(timeout_ms / 1000, process.stop)
    try:
        async for stream, data in process:
            (stdout if stream == "stdout" else stderr)(data)
    finally:
        timer.cancel()
    return await process.wait()


async def capture(
    host: Host,
    command: Command,
    *,
    timeout_ms: int,
    max_bytes: int,
    stdin: bytes | AsyncIterable[bytes] = b"",
) -> Captured:
    stdout, stderr = Tail(max_bytes), Tail(max_bytes)
    async with Process(host, command, stdin=stdin) as process:
        if command.turn and command.turn.after:  # its time starts with its turn
            await command.turn.after.has_ended.wait()
        ended = await drain(process, stdout.add, stderr.add, timeout_ms)
        return Captured(stdout, stderr, ended, process.was_stopped)


async def stdout_of(runner: Runner, script: str, max_bytes: int) -> str:
    """For a script whose failure shows as no output. Unlike `capture`, it also runs on this machine."""
    stdout = Tail(max_bytes)

    async def keep(stream: Stream, data: bytes) -> None:
        if stream == "stdout":
            stdout.add(data)

    await runner.run(Command(script, "/", posix=True), keep)
    return stdout.text
