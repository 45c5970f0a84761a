"""Answering sudo's prompt for a password.

The password can only travel on the process's input, and whatever sudo does not read is read by the command
behind it. So nothing is sent until sudo either prompts or has passed, and the command's own input waits
until it has passed. At a second prompt sudo is killed outright: the end of its input, or TERM, would count
as one more wrong password.
"""

import asyncio
import re
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import AsyncExitStack, suppress
from typing import Any

from farhand.errors import ConnectError, FarhandError
from farhand.host import payloads
from farhand.host.hops import sudo_advice
from farhand.host.hops.sudo_password import Password
from farhand.host.protocol import Command, Exit, Runner, Sink, Stream, discard
from farhand.ssh.channel import new_marker

_SAID_KEPT = 16_384


def script(mark: str, call: str) -> str:
    """`call` may use the functions of `sudo.sh`."""
    functions = payloads.shell_script("farhand.host.hops", "sudo")
    return f"unset -f command echo read trap 2>/dev/null\nfh_mark={mark}\n{functions}\n{call}"


class Dialogue:
    """Runs one command that starts with `fh_become` or `fh_take_ticket`."""

    def __init__(
        self, parent: Runner, password: Password | None, explain: Callable[[str], ConnectError]
    ) -> None:
        """`explain` is given what was said, if sudo does not pass."""
        self.mark = new_marker()
        self.was_answered = False
        self._parent = parent
        self._password = password
        self._explain = explain
        self._said = b""
        self._has_passed = False
        self._has_news = asyncio.Event()
        self._trying = AsyncExitStack()
        self._failure: FarhandError | None = None

    async def run(
        self, command: Command, sink: Sink, *, stdin: bytes | AsyncIterable[bytes] = b"", **options: Any
    ) -> Exit:
        async def listen(stream: Stream, data: bytes) -> None:
            if rest := self._hear(data) if stream == "stderr" and not self._has_passed else data:
                await sink(stream, rest)

        async with self._trying:
            ended = await self._parent.run(command, listen, stdin=self._input(stdin), **options)
            if self._has_passed or (options.get("stop") and options["stop"].is_set()):
                return ended
            said = self._said.decode(errors="replace")
            if self._password and not self._failure and sudo_advice.shows_wrong_password(said):
                self._failure = self._password.refused()
        raise self._failure or self._explain(re.sub(rf"{self.mark} (pid \d+\n|prompt)", "", said))

    def _hear(self, data: bytes) -> bytes:
        """Returns what is the command's own."""
        before, passed, after = (self._said + data).partition(f"{self.mark} passed\n".encode())
        self._said, self._has_passed = before[-_SAID_KEPT:], bool(passed)
        self._has_news.set()
        return after

    async def _prompts(self, count: int) -> bool:
        """Whether that many come before sudo has passed."""
        while not self._has_passed and self._said.count(f"{self.mark} prompt".encode()) < count:
            self._has_news.clear()
            await self._has_news.wait()
        return not self._has_passed

    async def _input(self, stdin: bytes | AsyncIterable[bytes]) -> AsyncIterator[bytes]:
        if await self._prompts(1) and self._password:
            try:
                text = await self._trying.enter_async_context(self._password.one_try())
                self.was_answered = True
                yield f"{text}\n".encode()
                if await self._prompts(2):
                    raise self._password.refused()
            except FarhandError as error:
                self._failure = error
                await self._kill_sudo()
                raise
            await self._trying.aclose()
        if not isinstance(stdin, bytes):
            async for data in stdin:
                yield data
        elif stdin:
            yield stdin

    async def _kill_sudo(self) -> None:
        if pid := re.search(rf"{self.mark} pid (\d+)".encode(), self._said):
            with suppress(FarhandError):
                await self._parent.run(Command(f"kill -KILL {int(pid[1])}", "/", posix=True), discard)
