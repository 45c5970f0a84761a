"""One running `ssh`, as a pair of byte streams."""

import asyncio
import logging
import os
import random
import secrets
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from subprocess import PIPE
from typing import Self

from farhand.settings import Settings
from farhand.ssh import command, failures, pacing, stderr
from farhand.ssh.destination import Destination

_STDERR_KEPT = 8192
_READ_BUFFER = 1024 * 1024
"""Also the most that a login script may print before our marker."""
_BEFORE_SIGN_IN_NOTICE_SECONDS = 1.5
"""A banner can look like a request to sign in, but the login does not stop there."""
_READING_THE_CONFIG = "this machine"
"""That starts processes too, and a hundred at once would miss their deadline."""
_PAUSES_WHEN_TURNED_AWAY = (0.25, 0.5, 1, 2, 4, 8)


def new_marker() -> str:
    return f"farhand-{secrets.token_hex(8)}"


@cache
def warn_once(*warnings: str) -> None:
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
        raise failures.not_started(destination, error) from None


class Channel:
    """Owns the ssh process, its helpers (a ProxyCommand, a jump) and its pipes until `close`."""

    def __init__(
        self,
        destination: Destination,
        ssh: command.Invocation,
        process: asyncio.subprocess.Process,
        on_authenticated: Callable[[], None],
    ) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self.name = destination.name
        self.address = ssh.address
        self.login_seconds = ssh.login_seconds
        """The time that the login was allowed."""
        self.master = ssh.master
        self.reader = process.stdout
        self.writer = process.stdin
        self.stderr = ""
        self.is_closed = False
        self._is_proxied = ssh.is_proxied
        self._process = process
        self._is_authenticated = False
        self._on_authenticated = on_authenticated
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
        if_alone: dict[str, str] | None = None,
    ) -> Self:
        """Log in, send `greeting`, and skip whatever the server prints up to and including `marker`."""
        warn_once(*settings.warnings)
        pauses, master_was_silent = iter(_PAUSES_WHEN_TURNED_AWAY), False
        while True:
            async with pacing.turns_at(_READING_THE_CONFIG).take():
                ssh = await command.unattended(
                    destination, settings, remote_command, shared=shared, if_alone=if_alone
                )
            turns = pacing.turns_at(ssh.entrance)
            async with turns.take() as end_turn:
                channel = cls(destination, ssh, await _start(ssh, destination), end_turn)
                if (ending := await channel._log_in(greeting, marker)) is None:
                    return channel
            if ending == failures.TIMED_OUT and ssh.master and not channel._is_authenticated:
                # A master whose link died in a laptop's sleep still accepts sessions, and never starts them.
                shared, master_was_silent = False, True
            elif (
                turns.is_crowded and stderr.shows_turning_away(channel.stderr) and (pause := next(pauses, 0))
            ):
                await asyncio.sleep(pause * random.uniform(0.5, 1.5))  # it takes fewer at once than most
            else:
                error = failures.explain(
                    destination,
                    f"{channel.stderr}\n{ending}",
                    settings,
                    with_password=ssh.with_password,
                    proxied=ssh.is_proxied,
                    authenticated=channel._is_authenticated,
                )
                is_in_doubt = master_was_silent and not channel._is_authenticated
                raise failures.after_silent_master(error) if is_in_doubt else error

    async def _log_in(self, greeting: bytes, marker: bytes) -> str | None:
        """None once the marker has come. Otherwise the channel is closed, and this is how it ended."""
        try:
            # ssh's own timeout covers neither authentication nor a login script that hangs.
            async with asyncio.timeout(self.login_seconds):
                self.writer.write(greeting)
                await self.reader.readuntil(marker)
            self._logged_in = True
            self.stderr = ""  # a banner or a warning is not why the link is lost later
            return None
        except TimeoutError:
            return failures.TIMED_OUT
        except asyncio.LimitOverrunError:
            return failures.FLOODED
        except asyncio.IncompleteReadError as error:
            return error.partial[-300:].decode(errors="replace")
        finally:
            if not self._logged_in:
                await self.close()

    async def _listen(self, stream: asyncio.StreamReader) -> None:
        while chunk := await stream.read(_STDERR_KEPT):
            said = self.stderr + chunk.decode(errors="replace")
            self.stderr = said[-_STDERR_KEPT:]
            if not self._logged_in:
                self._follow_login(said)

    def _follow_login(self, said: str) -> None:
        if failures.needs_a_person(said):
            self._kill()
        elif stderr.shows_authentication(said):
            self._is_authenticated = True
            self._on_authenticated()
        elif self._is_proxied:
            asyncio.get_running_loop().call_later(_BEFORE_SIGN_IN_NOTICE_SECONDS, self._tell_of_sign_in)

    def _tell_of_sign_in(self) -> None:
        """Before the login fails, since the address may serve only while this proxy waits."""
        is_waiting = not (self._is_authenticated or self._logged_in or self.is_closed)
        if is_waiting and (address := stderr.sign_in_address(self.stderr)):
            warn_once(f"the proxy of {self.name} asks you to sign in at {address}")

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
            self.is_closed = True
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
