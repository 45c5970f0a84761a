"""Keeping the definitions of the login's shell functions, for the commands that need them."""

from __future__ import annotations

import os
import threading
from contextlib import contextmanager, suppress
from typing import Iterator

_DESCRIPTOR = 7
"""The bootstrap leaves them here, and a command finds them here. It is kept open, so that it stays ours."""

_lending = threading.Lock()
_definitions = bytearray()


def take_in() -> None:
    with open(_DESCRIPTOR, "rb", closefd=False) as source:
        _definitions.extend(source.read())


@contextmanager
def lent() -> Iterator[tuple[int, ...]]:
    """The descriptors to pass to a process that is started in this block."""
    reading, writing = os.pipe()
    threading.Thread(target=_pour, args=(writing,), daemon=True).start()
    with _lending, open(os.devnull, "rb") as nothing:
        os.dup2(reading, _DESCRIPTOR)
        os.close(reading)
        try:
            yield (_DESCRIPTOR,)
        finally:
            os.dup2(nothing.fileno(), _DESCRIPTOR)


def _pour(descriptor: int) -> None:
    with suppress(OSError), open(descriptor, "wb") as pipe:
        pipe.write(_definitions)
