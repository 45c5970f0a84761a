"""Commands that run one after another, with no round trip between them.

All are sent at once, and the Python driver holds each back until the one before has ended. With any other
driver, or across two connections, they wait here instead.
"""

import asyncio

from farhand.host.tasks import first_of


class Turn:
    """One command's place in such a row. Whoever makes it must see to it that `end` is called."""

    def __init__(self, after: "Turn | None" = None) -> None:
        self.after = after
        self.has_ended = asyncio.Event()
        self._is_sent = asyncio.Event()
        self._numbers: dict[object, int] = {}

    def sent(self, driver: object, number: int) -> None:
        self._numbers[driver] = number
        self._is_sent.set()

    def end(self) -> None:
        self._is_sent.set()
        self.has_ended.set()

    def follows(self, driver: object) -> int | None:
        """The number under which that driver has the command before this one."""
        return self.after._numbers.get(driver) if self.after else None

    async def comes(self, driver: object, stop: asyncio.Event | None) -> bool:
        """Wait until this command may be sent to that driver. False if it was stopped first."""
        stop = stop or asyncio.Event()
        if self.after:
            await first_of(self.after._is_sent, stop)
            if self.follows(driver) is None:
                await first_of(self.after.has_ended, stop)
        return not stop.is_set()
