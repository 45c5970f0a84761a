"""A link to the Python driver that is taken up again after it is lost.

Running a command again is never safe, and giving up throws a build away for a moment without Wi-Fi. So both
ends number the frames of lasting calls, and keep them until the other has them. After a loss a new login
hands its input and output to the driver (`python/rendezvous.py`), each end says how many frames it has, and
the rest is sent again. The calls notice nothing.

It serves only those calls. New ones get a new login, since the old one's forwarded ssh-agent is gone.
"""

import asyncio
import itertools
import json
import secrets
import shlex
from collections.abc import Awaitable, Callable
from contextlib import suppress

from farhand import limits
from farhand.errors import ConnectError, FailureKind, FarhandError
from farhand.host import liveness, payloads, retries
from farhand.host.goodbye import Messenger
from farhand.host.link import Link, OnFrame, OnLoss
from farhand.host.pipes import Pipes
from farhand.host.python import frames
from farhand.host.python.backlog import Backlog

LogIn = Callable[[str, bytes, bool], Awaitable[Pipes]]
"""Runs a script with that input, on a new login. The last says whether it may share an ssh connection."""

_GOODBYE_SECONDS = 2.0


class _GoneError(Exception):
    pass


class ResumingLink:
    """As a `Link`. `on_cut` hears of a loss first, and tells whether any call still waits."""

    def __init__(
        self,
        channel: Pipes,
        python: str,
        log_in: LogIn,
        on_frame: OnFrame,
        on_cut: Callable[[str, bool], bool],
        on_loss: OnLoss,
    ) -> None:
        self.unconfirmed: asyncio.Future[None] | None = None
        """Set until the driver has heard that the ended calls are over. Left before that, it would wait."""
        self._resuming: asyncio.Task[None] | None = None
        """Set while it is down and has something to say."""
        self._script = f"exec {shlex.join([python, '-ISBc', payloads.PYTHON_LOADER])}"
        self._log_in = log_in
        self._on_frame, self._on_cut, self._on_loss = on_frame, on_cut, on_loss
        self._name, self._secret, self._goodbye = (secrets.token_hex(16) for _ in range(3))
        self._backlog = Backlog()
        self._attempts = itertools.count(1)
        self._messenger: Messenger | None = None
        self._was_used = False
        self._has_left = asyncio.Event()
        self._ending: asyncio.Task[None] | None = None
        self._link = Link(channel, self._take, self._lose)
        terms = {"name": self._name, "secret": self._secret, "goodbye": self._goodbye}
        self._link.send(frames.TERMS, 0, json.dumps(terms | {"seconds": limits.RESUME_SECONDS}).encode())

    def send(self, kind: int, number: int, payload: bytes = b"") -> None:
        if self._ending:
            return
        frame = frames.pack(kind, number, payload)
        if number & frames.LASTING:
            self._backlog.frames.append(frame)
            if kind == frames.ABANDON:
                self.unconfirmed = self.unconfirmed or asyncio.Future()
            if not self._was_used:
                self._was_used, self._messenger = True, Messenger(self._link.channel, self._goodbye)
        self._link.write(frame)

    async def drain(self) -> None:
        if not self._resuming:
            await self._link.drain()

    def end(self) -> asyncio.Task[None]:
        self._ending = self._ending or asyncio.create_task(self._say_goodbye())
        self._settle()
        return self._ending

    def _confirm(self, count: int) -> None:
        self._backlog.confirm(count)
        if all(frames.HEADER.unpack_from(frame)[0] != frames.ABANDON for frame in self._backlog.frames):
            self._settle()

    def _settle(self) -> None:
        if self.unconfirmed:
            self.unconfirmed.set_result(None)
            self.unconfirmed = None

    async def _say_goodbye(self) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_GOODBYE_SECONDS):
                    if self._resuming:
                        await asyncio.wait([self._resuming])
                    if self._was_used and not self._has_left.is_set():
                        self._link.fall_silent()
                        self._link.write(self._goodbye.encode())
                        await self._has_left.wait()
        finally:
            if resuming := self._resuming:
                resuming.cancel()
                await asyncio.wait([resuming])
            await self._drop()

    def _drop(self) -> asyncio.Task[None]:
        if self._messenger:
            self._messenger.dismiss()
            self._messenger = None
        return self._link.end()

    def _take(self, kind: int, number: int, payload: bytes) -> None:
        if kind == frames.FAREWELL:
            self._has_left.set()
        elif kind == frames.RECEIPT:
            self._confirm(int.from_bytes(payload))
        elif not self._ending:
            if number & frames.LASTING and (receipt := self._backlog.receive(kind, payload)):
                self._link.write(receipt)
            self._on_frame(kind, number, payload)

    def _lose(self, why: str, silent: bool) -> None:
        if why == liveness.GARBAGE and not self._ending:
            self._on_loss(why, silent)
            return
        self._drop()
        if not (self._ending or self._has_left.is_set()) and (
            self._on_cut(why, silent) or self._backlog.frames
        ):
            self._resuming = asyncio.create_task(self._resume(why, shared=not silent))
        else:
            self._give_up(why, silent)

    def _give_up(self, why: str, silent: bool = False) -> None:
        self._resuming = None
        self._has_left.set()
        self._on_loss(why, silent)

    async def _resume(self, why: str, *, shared: bool) -> None:
        why, minutes = why.rstrip("."), f"{limits.RESUME_SECONDS / 60:g} minutes"
        try:
            async with asyncio.timeout(limits.RESUME_SECONDS):
                for failures in itertools.count():
                    try:
                        return await self._attempt(shared)
                    except ConnectError as error:
                        if (pause := retries.pause_while_resuming(error, failures)) is None:
                            raise
                    await asyncio.sleep(pause)
        except _GoneError:
            self._give_up(f"{why}, and Farhand's process there is gone")
        except TimeoutError:
            self._give_up(f"{why}, and it did not come back within {minutes}")
        except FarhandError as error:
            self._give_up(f"{why}. What was running may go on for {minutes}. {error}")

    async def _attempt(self, shared: bool) -> None:
        claim = json.dumps([self._name, self._secret, next(self._attempts), self._backlog.received])
        program = payloads.python_program("farhand.host.python", "disguise", "rendezvous")
        channel = await self._log_in(self._script, program + f"{claim}\n".encode(), shared)
        try:
            received = await _count_from(channel)
        except BaseException:
            await channel.close()
            raise
        self._confirm(received)
        self._link, self._messenger = Link(channel, self._take, self._lose), Messenger(channel, self._goodbye)
        self._link.write(b"".join(self._backlog.frames))
        self._resuming = None


async def _count_from(channel: Pipes) -> int:
    """How many frames the driver has."""
    try:
        async with asyncio.timeout(channel.login_seconds):
            line = await channel.reader.readuntil(b"\n")
    except (TimeoutError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
        raise ConnectError(f"The new login to {channel.name} ended too.", FailureKind.OTHER) from None
    if not line.strip().isdigit():
        raise _GoneError
    return int(line)
