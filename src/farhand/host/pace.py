"""How much of a large transfer may be on its way at once.

All calls share one link, so a short one waits behind whatever has been sent already. A fixed amount would
either stall a slow link for minutes or leave a fast one idle. So we allow what the link was last seen to
carry in a second.
"""

import time
from collections import deque

from farhand import limits

_SECONDS = 1.0
_LEAST = 64 * 1024
_AT_FIRST = 256 * 1024
_MOST = 64 * limits.MIB


class Pace:
    """Of one link, in one direction."""

    def __init__(self) -> None:
        self.bytes = _AT_FIRST

    def observe(self, count: int, since: float) -> None:
        """`count` bytes were let go at `since`, and the last of them has just arrived."""
        seconds = max(time.monotonic() - since, 0.001)
        self.bytes = max(_LEAST, min(_MOST, int(count * _SECONDS / seconds)))


class Unpaced(Pace):
    """For a call that lasts as long as its link, and is mostly idle."""

    def __init__(self) -> None:
        self.bytes = _MOST

    def observe(self, count: int, since: float) -> None:
        pass


class Window:
    """One call's allowance in one direction, which moves on as bytes arrive."""

    def __init__(self, pace: Pace, most: int) -> None:
        self._pace = pace
        self._most = most
        self._arrived = 0
        self._allowances: deque[tuple[int, int, float]] = deque()
        self.edge = 0
        """How many bytes may have been sent, from the call's start."""
        self.advance(0)

    def advance(self, count: int) -> int:
        """Take note that `count` more bytes have arrived. Returns how far the edge has moved."""
        self._arrived += count
        while self._allowances and self._allowances[0][0] <= self._arrived:
            self._pace.observe(*self._allowances.popleft()[1:])
        size = min(self._pace.bytes, self._most)
        step = self._arrived + size - self.edge
        if step < size // 8:
            return 0
        self.edge += step
        self._allowances.append((self.edge, size, time.monotonic()))
        return step
