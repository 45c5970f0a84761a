"""The two descriptors that lead to the client. Another thread can interrupt whoever waits on them."""

from __future__ import annotations

import os
import select
import threading
from contextlib import suppress

from .frames import CHUNK


class Wire:
    def __init__(self, reading: int, writing: int, *others: int) -> None:
        """It owns all of these descriptors."""
        self._reading, self._writing = reading, writing
        self._woken, self._waking = os.pipe()
        self._descriptors = [reading, writing, *others, self._woken, self._waking]
        self._is_dropped = False
        self._dropping = threading.Lock()
        os.set_blocking(reading, False)
        os.set_blocking(writing, False)

    def read(self) -> bytes:
        """Nothing once it has ended, or was dropped."""
        with suppress(OSError):
            while not self._is_dropped:
                select.select([self._reading, self._woken], [], [])
                with suppress(BlockingIOError):
                    return os.read(self._reading, CHUNK)
        return b""

    def write(self, data: bytes) -> None:
        """A failure is left for the reader to find."""
        rest = memoryview(data)
        with suppress(OSError):
            while rest and not self._is_dropped:
                try:
                    rest = rest[os.write(self._writing, rest) :]
                except BlockingIOError:
                    select.select([self._woken], [self._writing], [])

    def try_to_write(self, data: bytes) -> None:
        with suppress(OSError):
            if not self._is_dropped:
                os.write(self._writing, data)

    def drop(self) -> None:
        with self._dropping:
            if not self._is_dropped:
                self._is_dropped = True
                os.write(self._waking, b".")

    def close(self) -> None:
        """After `drop`, once nobody reads or writes."""
        while self._descriptors:
            os.close(self._descriptors.pop())
