"""What one end must remember so that another link can go on where a lost one stopped. Both ends have one."""

from __future__ import annotations

from collections import deque

from .frames import ABANDON, COUNT, ERROR, RECEIPT, RESULT, pack

_UNCONFIRMED_BYTES = 128 * 1024


class Backlog:
    """Each call's window bounds it."""

    def __init__(self) -> None:
        self.frames: deque[bytes] = deque()
        """Those that were sent, and are not known to have arrived."""
        self.received = 0
        self._confirmed = 0
        self._unconfirmed_bytes = 0

    def confirm(self, count: int) -> None:
        """The other end has received that many, from the first on."""
        while self._confirmed < count and self.frames:
            self.frames.popleft()
            self._confirmed += 1

    def receive(self, kind: int, payload: bytes) -> bytes:
        """Count a frame. Returns the receipt to send, if one is due."""
        self.received += 1
        self._unconfirmed_bytes += len(payload) + 64
        if self._unconfirmed_bytes < _UNCONFIRMED_BYTES and kind not in (RESULT, ERROR, ABANDON):
            return b""
        self._unconfirmed_bytes = 0
        return pack(RECEIPT, 0, COUNT.pack(self.received))
