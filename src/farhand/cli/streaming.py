"""A person's command, with its input and output on our own standard streams."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress

from farhand.cli.output import complain
from farhand.errors import FarhandError
from farhand.gate.caller import Caller
from farhand.gate.clearance import BY_A_PERSON, Action, Clearance
from farhand.host.fleet import Fleet
from farhand.host.protocol import Command, Stream
from farhand.servers import config
from farhand.servers.server import Server
from farhand.text import visible

_SSH_FAILURE = 255
_LONGEST_LINE = 65_536


class _Printer:
    """A sink. Pipes and files get the exact bytes; a terminal gets no control characters."""

    def __init__(self, label: str) -> None:
        self._label = os.fsencode(label)
        self._partial: dict[Stream, bytes] = {"stdout": b"", "stderr": b""}

    async def __call__(self, stream: Stream, chunk: bytes) -> None:
        if not self._label:
            return self._write(stream, chunk)
        *lines, self._partial[stream] = (self._partial[stream] + chunk).split(b"\n")
        self._write(stream, b"".join(self._label + line + b"\n" for line in lines))
        if len(self._partial[stream]) > _LONGEST_LINE:
            await self(stream, b"\n")
        return None

    async def finish(self) -> None:
        for stream, rest in self._partial.items():
            if rest:
                await self(stream, b"\n")

    def _write(self, stream: Stream, data: bytes) -> None:
        file = getattr(sys, stream)
        if file.isatty():
            text = visible(data.decode(errors="surrogateescape"), keep="\n\r\t" + _UNDECODED)
            data = text.encode(errors="surrogateescape")
        file.buffer.write(data)
        file.buffer.flush()


_UNDECODED = "".join(map(chr, range(0xDC80, 0xDD00)))
"""A chunk can end inside a character, so bytes that do not decode are passed on."""


async def _piped_input() -> AsyncIterator[bytes]:
    """Read by a daemon thread, because the command may end long before our input does."""
    loop, chunks = asyncio.get_running_loop(), asyncio.Queue[bytes]()
    room = threading.Semaphore(4)

    def read() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError):
                while room.acquire() and (chunk := os.read(0, 1 << 18)):
                    loop.call_soon_threadsafe(chunks.put_nowait, chunk)
            loop.call_soon_threadsafe(chunks.put_nowait, b"")

    threading.Thread(target=read, daemon=True).start()
    while chunk := await chunks.get():
        yield chunk
        room.release()


async def run_in_terminal(fleet: Fleet, target: str, script: str) -> int:
    """Run on `ALIAS` or on each server of `tag:NAME`, and return the exit code for a shell."""
    servers, command = config.load().select(target), Command(script, bulk=True)
    is_group = target.startswith("tag:")
    clearance = Clearance(Caller(), Action("exec", [server.alias for server in servers], script), BY_A_PERSON)

    async def run(server: Server) -> int:
        printer = _Printer(f"{server.alias}: " if is_group else "")
        try:
            with clearance.running(server.alias) as record:
                host = await fleet.host(server)
                stdin = b"" if is_group or os.isatty(0) else _piped_input()
                outcome = await host.run(command, printer, stdin=stdin)
                record.ended(outcome)
        except FarhandError as error:
            complain(error)
            return _SSH_FAILURE
        finally:
            await printer.finish()
        if outcome.code is None:
            return 128 + getattr(signal, outcome.signal or "", _SSH_FAILURE - 128)
        if is_group and outcome.code:
            print(f"{server.alias}: [exit code: {outcome.code}]", file=sys.stderr)
        return outcome.code

    return max(await asyncio.gather(*map(run, servers)))
