"""Linux's Landlock. A set of rules binds the calling thread for good, and all that it starts afterwards."""

from __future__ import annotations

import os
import stat
import struct
from contextlib import suppress
from functools import lru_cache
from typing import Iterable

from .kernel import call

WRITE_FILE, READ_FILE, REFER, TRUNCATE, CONNECT = (1 << bit for bit in (1, 2, 13, 14, 16))
_MAKE_DEVICES = 1 << 6 | 1 << 11
_MAKE_AND_REMOVE = 0b1_0111_1011_0000
WRITE = WRITE_FILE | TRUNCATE | REFER | _MAKE_AND_REMOVE
FILES = READ_FILE | WRITE | _MAKE_DEVICES
_OF_A_FILE = WRITE_FILE | READ_FILE | TRUNCATE | CONNECT
_SIGNALS_AND_ABSTRACT_SOCKETS = 0b11

TRUNCATION_ABI, SIGNALS_ABI, SOCKETS_ABI = 3, 6, 9
_FIRST_ABI_WITH = {REFER: 2, TRUNCATE: TRUNCATION_ABI, CONNECT: SOCKETS_ABI}
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446


@lru_cache(maxsize=None)
def abi() -> int:
    """The kernel's version of Landlock, or 0. FARHAND_LANDLOCK_ABI caps it, to stand for an older one."""
    try:
        found = call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0
    cap = os.environ.get("FARHAND_LANDLOCK_ABI", "")
    return min(found, int(cap)) if cap.isdecimal() else found


def restrict(handled: int, allowed: Iterable[tuple[str, int]], *, scoped: bool = False) -> None:
    """Deny those of the `handled` rights that the kernel knows, except beneath the paths that allow them.

    With `scoped`, signals and abstract sockets reach only what is started under these very rules.
    """
    handled &= ~sum(right for right, first in _FIRST_ABI_WITH.items() if abi() < first)
    attributes = struct.pack("3Q", handled, 0, _SIGNALS_AND_ABSTRACT_SOCKETS * scoped)
    rules = call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    try:
        for path, rights in allowed:
            with suppress(OSError):  # what has gone, or is out of reach, stays denied
                _allow(rules, path, rights & handled)
        call("syscall", _RESTRICT_SELF, rules, 0)
    finally:
        os.close(rules)


def _allow(rules: int, path: str, rights: int) -> None:
    place = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    try:
        rights &= ~0 if stat.S_ISDIR(os.fstat(place).st_mode) else _OF_A_FILE
        call("syscall", _ADD_RULE, rules, 1, struct.pack("=Qi", rights, place), 0)
    finally:
        os.close(place)
