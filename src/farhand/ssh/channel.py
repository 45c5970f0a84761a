"""One running `ssh`, as a pair of byte streams."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from subprocess import PIPE
from typing import Self

from farhand.settings import Settings
from farhand.ssh import command, failures
from farhand.ssh.destination import Destination

_STDERR_KEPT = 8192
_READ_BUFFER = 1024 * 1024
"""Also the most that a login script may print before our marker."""


class Channel:
    """Owns the ssh process, its helpers (a ProxyCommand, a jump) and its pipes until `close`."""

    def __init__(self, destination: Destination, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self.destination = destination
        self.reader = process.stdout
        self.writer = process.stdin
        self.stderr = ""
        self._process = process
        self._listening = asyncio.create_task(self._listen(process.stderr))

    @classmethod
    async def open(
        cls,
        destination: Destination,
        settings: Settings,
        remote_command: str,
        *,
        greeting: bytes,
        marker: bytes,
        shared: bool = True,
    ) -> Self:
        """Log in, send `greeting`, and skip whatever the server prints up to and including `marker`."""
        channel = None
        try:
            # ssh's own timeout covers neither authentication nor a login script that hangs.
            async with asyncio.timeout(settings.connect_timeout_ms / 1000):
                ssh = await command.unattended(destination, settings, remote_command, shared=shared)
                process = await asyncio.create_subprocess_exec(
                    *ssh.argv,
                    env=ssh.env,
                    stdin=PIPE,
                    stdout=PIPE,
                    stderr=PIPE,
                    limit=_READ_BUFFER,
                    start_new_session=True,  # no terminal to prompt on, and one group to end
                )
                channel = cls(destination, process)
                channel.writer.write(greeting)
                await channel.reader.readuntil(marker)
                return channel
        except BaseException as error:
            if channel:
                await channel.close()
            said = channel.stderr if channel else ""
            if isinstance(error, TimeoutError):
                raise failures.explain(destination, f"{said}\ntimed out") from None
            if isinstance(error, asyncio.LimitOverrunError):
                raise failures.explain(destination, "its login script does not stop printing") from None
            if isinstance(error, asyncio.IncompleteReadError):
                said = f"{error.partial[-500:].decode(errors='replace')}\n{said}"
                raise failures.explain(destination, said) from None
            raise

    async def _listen(self, stderr: asyncio.StreamReader) -> None:
        while chunk := await stderr.read(_STDERR_KEPT):
            self.stderr = (self.stderr + chunk.decode(errors="replace"))[-_STDERR_KEPT:]
            if failures.needs_a_person(self.stderr):
                self._kill()

    def _kill(self) -> None:
        if self._process.returncode is not None:
            return  # its pid may be someone else's by now
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    async def close(self) -> None:
        """End ssh. The server sees end of input, and cleans up after itself."""
        self._kill()
        # A shared master holds our pipes too, so their end may never come.
        await asyncio.wait([self._listening], timeout=0.2)
        self._listening.cancel()
        if self.writer.transport.get_write_buffer_size():
            self.writer.transport.abort()
        self._process._transport.close()  # type: ignore[attr-defined]  # asyncio has no public way
        await self._process.wait()
