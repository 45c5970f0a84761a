"""Taking turns to log in. An sshd as it is shipped drops connections once ten are waiting to authenticate."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from weakref import WeakValueDictionary

_AT_ONCE = 8


class Turns:
    """The logins that reach one machine first."""

    def __init__(self) -> None:
        self._free = asyncio.Semaphore(_AT_ONCE)
        self._taken = 0
        self.is_crowded = False
        """Whether logins have overlapped, so that one which was turned away may get in later."""

    @asynccontextmanager
    async def take(self) -> AsyncIterator[Callable[[], None]]:
        """Wait for a turn. It lasts until the block ends, or until what is yielded is called."""
        await self._free.acquire()
        with ExitStack() as turn:
            turn.callback(self._give_back)
            self._taken += 1
            self.is_crowded |= self._taken > 1
            yield turn.close

    def _give_back(self) -> None:
        self._taken -= 1
        self._free.release()


_in_use = WeakValueDictionary[tuple[asyncio.AbstractEventLoop, str], Turns]()


def turns_at(entrance: str) -> Turns:
    """Shared by every client on this event loop, for as long as one of them is logging in there."""
    return _in_use.setdefault((asyncio.get_running_loop(), entrance), Turns())
