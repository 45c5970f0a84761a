"""The logins that one client holds open, within the number of files that a process may have open."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

from farhand.host.pipes import Pipes
from farhand.host.protocol import Host
from farhand.host.python_driver import PythonHost

_FILES_PER_CHANNEL = 5
"""Three pipes to ssh, one to its `Messenger` and, from Python 3.12, a handle on the process."""
_FILES_FOR_THE_REST = 64
_FIRST_CALL_SECONDS = 0.1
"""How long a new login is kept for the caller who asked for it, even if others are waiting for room."""


@dataclass(eq=False)
class Session:
    """One login, with the further ones that the shell driver has made for its workers."""

    driver: Host
    channels: list[Pipes]
    """Those that are processes of this machine."""
    calls: int = 0
    last_used: float = 0.0
    is_retired: bool = False
    """It takes no more calls, and is closed when the last one ends. Nothing was wrong with its link."""


class Sessions:
    def __init__(self) -> None:
        self._open: set[Session] = set()
        self._opening = 0
        self._closing: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def room(self) -> AsyncIterator[None]:
        """Log in inside this block. To make room, it closes the longest unused login, or waits for one."""
        while not _may_open(self._channels() + self._opening + 1):
            if self._closing:
                await asyncio.wait(self._closing)
            elif unused := [session for session in self._open if not session.calls]:
                self.retire(min(unused, key=lambda session: session.last_used))
            else:
                self._changed.clear()
                await self._changed.wait()
        self._opening += 1
        try:
            yield
        finally:
            self._opening -= 1
            self._changed.set()

    def add(self, session: Session) -> None:
        self._open.add(session)
        session.calls += 1
        asyncio.get_running_loop().call_later(_FIRST_CALL_SECONDS, self._end_call, session)

    @contextmanager
    def using(self, session: Session) -> Iterator[Host]:
        session.calls += 1
        try:
            yield session.driver
        finally:
            if unconfirmed := isinstance(session.driver, PythonHost) and session.driver.unconfirmed:
                unconfirmed.add_done_callback(lambda _: self._end_call(session))
            else:
                self._end_call(session)

    def retire(self, session: Session) -> None:
        session.is_retired = session.is_retired or session.driver.alive
        if not session.calls and session in self._open:
            closing = asyncio.create_task(self.close(session))
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)

    async def close(self, session: Session) -> None:
        await session.driver.close()
        self._open.discard(session)
        self._changed.set()

    async def close_all(self) -> None:
        await asyncio.gather(*map(self.close, list(self._open)))
        await asyncio.gather(*self._closing)

    def _end_call(self, session: Session) -> None:
        session.calls -= 1
        session.last_used = time.monotonic()
        if session.is_retired or not session.driver.alive:
            self.retire(session)
        self._changed.set()

    def _channels(self) -> int:
        return sum(not channel.is_closed for session in self._open for channel in session.channels)


def _may_open(channels: int) -> bool:
    """Whether that many fit under `ulimit -n`, which is raised if it can be."""
    if sys.platform == "win32":
        return True
    import resource

    needed = _FILES_FOR_THE_REST + _FILES_PER_CHANNEL * channels
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or needed <= soft:
        return True
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
        return True
    return channels <= 2  # a copy between two servers must not wait for itself
