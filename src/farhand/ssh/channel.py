"""One running `ssh`, as a pair of byte streams."""

import asyncio
import logging
import os
import signal
import sys
from contextlib import suppress
from functools import cache
from subprocess import PIPE
from typing import Self

from farhand.errors import ConnectError
from farhand.settings import Settings
from farhand.ssh import command, failures
from farhand.ssh.destination import Destination

_STDERR_KEPT = 8192
_READ_BUFFER = 1024 * 1024
"""Also the most that a login script may print before our marker."""
_TIMED_OUT = "The login timed out."


@cache
def _warn_once(*warnings: str) -> None:
    for warning in warnings:
        logging.getLogger("farhand").warning("farhand: warning: %s", warning)


async def _start(ssh: command.Invocation, destination: Destination) -> asyncio.subprocess.Process:
    try:
        return await asyncio.create_subprocess_exec(
            *ssh.argv,
            env=ssh.env,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            limit=_READ_BUFFER,
            start_new_session=True,  # no terminal to prompt on, and one group to end
        )
    except OSError as error:
        raise ConnectError(f"Cannot start ssh for {destination.name}: {error}", "other") from None


class Channel:
    """Owns the ssh process, its helpers (a ProxyCommand, a jump) and its pipes until `close`."""

    def __init__(self, destination: Destination, address: str, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self.destination = destination
        self.address = address
        self.reader = process.stdout
        self.writer = process.stdin
        self.stderr = ""
        self._process = process
        self._logged_in = False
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
        _warn_once(*settings.warnings)
        channel = ssh = None
        try:
            # ssh's own timeout covers neither authentication nor a login script that hangs.
            async with asyncio.timeout(settings.connect_timeout_ms / 1000):
                ssh = await command.unattended(destination, settings, remote_command, shared=shared)
                channel = cls(destination, ssh.address, await _start(ssh, destination))
                channel.writer.write(greeting)
                await channel.reader.readuntil(marker)
                channel._logged_in = True
                return channel
        except TimeoutError:
            ending = _TIMED_OUT
        except asyncio.LimitOverrunError:
            ending = "Its login script does not stop printing."
        except asyncio.IncompleteReadError as error:
            ending = error.partial[-300:].decode(errors="replace")
        finally:
            if channel and not channel._logged_in:
                await channel.close()
        if ending == _TIMED_OUT and ssh and ssh.through_master:
            # A master whose link died in a laptop's sleep still accepts sessions, and never starts them.
            return await cls.open(
                destination, settings, remote_command, greeting=greeting, marker=marker, shared=False
            )
        said = f"{channel.stderr if channel else ''}\n{ending}"
        raise failures.explain(destination, said, settings, with_password=bool(ssh and ssh.with_password))

    async def _listen(self, stderr: asyncio.StreamReader) -> None:
        while chunk := await stderr.read(_STDERR_KEPT):
            self.stderr = (self.stderr + chunk.decode(errors="replace"))[-_STDERR_KEPT:]
            if not self._logged_in and failures.needs_a_person(self.stderr):
                self._kill()

    def take_stderr(self) -> asyncio.StreamReader:
        """For a driver whose commands write to ssh's stderr. `stderr` is then the caller's to keep."""
        self._listening.cancel()
        self.stderr = ""
        assert self._process.stderr
        return self._process.stderr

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
        try:
            await asyncio.wait([self._listening], timeout=0.2)  # for its last words
        finally:
            self._listening.cancel()
            self._close_pipes()
        await self._process.wait()

    def _close_pipes(self) -> None:
        """`wait` needs them closed, and a shared master may hold their other ends for good.

        One by one, since closing the whole transport would reap ssh behind the back of asyncio's watcher.
        """
        if self.writer.transport.get_write_buffer_size():
            self.writer.transport.abort()
        transport = self._process._transport  # type: ignore[attr-defined]  # asyncio has no public way
        for descriptor in range(3):
            transport.get_pipe_transport(descriptor).close()
