"""Calling Linux through the C library. `ctypes` takes milliseconds to load, so that waits for a call."""

from __future__ import annotations

import errno
import os
import struct
import sys
from functools import lru_cache
from typing import Any

_SET_DUMPABLE, _SET_NO_NEW_PRIVILEGES = 4, 38
_CAPABILITIES_VERSION = 0x20080522
_CAPABILITIES_KEPT = 0b10_0100_1111_1011
"""CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID, SETUID, NET_BIND_SERVICE and NET_RAW."""


@lru_cache(maxsize=None)
def _library() -> Any:
    import ctypes

    return ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: Any) -> int:
    """A failure is an `OSError`, also on another system and in a Python without `ctypes`."""
    if sys.platform != "linux":
        raise OSError(errno.ENOSYS, "this is not Linux")
    try:
        import ctypes
    except ImportError:
        raise OSError(errno.ENOSYS, "Python has no ctypes") from None
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_library(), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def drop_privileges() -> None:
    """Of this thread. No program gains any, and root keeps only those that Landlock still holds in."""
    import ctypes

    call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    header, held = struct.pack("Ii", _CAPABILITIES_VERSION, 0), ctypes.create_string_buffer(24)
    call("capget", header, held)
    kept = [each & _CAPABILITIES_KEPT for each in struct.unpack_from("3I", held.raw)]
    call("capset", header, struct.pack("6I", *kept, 0, 0, 0))


def guard_memory() -> None:
    """Or a command could reach this whole process through the confined thread that started it."""
    call("prctl", _SET_DUMPABLE, 0, 0, 0, 0)
