"""The parent of a hop that has no `--via`."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterable
from contextlib import suppress
from subprocess import PIPE

from farhand.errors import StartError
from farhand.host.protocol import Command, Exit, Sink, Stream
from farhand.host.tasks import assisted, side_by_side

_CHUNK = 256 * 1024


class ThisMachine:
    async def run(self, command: Command, sink: Sink, *, stdin: bytes | AsyncIterable[bytes] = b"") -> Exit:
        try:
            process = await asyncio.create_subprocess_exec(
                *("sh", "-c", command.script),
                cwd=os.path.expanduser("~"),
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                start_new_session=True,  # no terminal to prompt on, and one group to end
            )
        except OSError as error:
            raise StartError(f"A hop from this machine needs `sh` on PATH: {error.strerror}.") from None
        writer, stdout, stderr = process.stdin, process.stdout, process.stderr
        assert writer
        assert stdout
        assert stderr

        async def feed() -> None:
            with suppress(ConnectionError):
                if isinstance(stdin, bytes):
                    writer.write(stdin)
                else:
                    async for data in stdin:
                        writer.write(data)
                        await writer.drain()
                writer.close()

        async def relay(stream: Stream, reader: asyncio.StreamReader) -> None:
            while data := await reader.read(_CHUNK):
                await sink(stream, data)

        try:
            await assisted(side_by_side([relay("stdout", stdout), relay("stderr", stderr)]), feed())
            return Exit(await process.wait())
        finally:
            writer.close()
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
