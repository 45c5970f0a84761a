"""Denying the network, and changes to a file's mode, owner or times, by the numbers of the system calls.

Landlock does neither: at its newest it knows TCP and UDP, but no other protocol, such as MPTCP.
"""

from __future__ import annotations

import array
import errno
import os
import socket
import struct
import sys
from functools import lru_cache
from typing import NamedTuple

from .kernel import call


class _Machine(NamedTuple):
    architecture: int
    socket: int
    metadata: tuple[int, ...]
    """The families of chmod, chown, utime, setxattr and removexattr."""


_METADATA_ANYWHERE = (452, 463, 466, 469)
_MACHINES = {
    "x86_64": _Machine(
        0xC000003E, 41, (90, 91, 92, 93, 94, 132, 188, 189, 190, 197, 198, 199, 235, 260, 261, 268, 280)
    ),
    "aarch64": _Machine(0xC00000B7, 198, (5, 6, 7, 14, 15, 16, 52, 53, 54, 55, 88)),
}
_IO_URING_SETUP = 425
"""A ring makes sockets with no system call of their own."""
_FIRST_X32_CALL = 0x40000000

_SET_SECCOMP, _FILTER = 22, 2
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _DENY = (_RETURN, 0, 0, 0x7FFF0000), (_RETURN, 0, 0, 0x50000 | errno.EACCES)


@lru_cache(maxsize=None)
def is_available() -> bool:
    try:
        call("prctl", _SET_SECCOMP, _FILTER, None, 0, 0)
    except OSError as error:  # it came as far as to miss the filter
        return error.errno == errno.EFAULT and os.uname().machine in _MACHINES and sys.maxsize > 2**32
    return False


def deny_network(*, and_metadata: bool) -> None:
    """For this thread, and all that it starts. A 32-bit program has other numbers, so it cannot run."""
    machine = _MACHINES[os.uname().machine]
    steps = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, machine.architecture), _DENY]
    steps += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL), _DENY]
    for number in (_IO_URING_SETUP, *(machine.metadata + _METADATA_ANYWHERE if and_metadata else ())):
        steps += [(_IF_EQUAL, 0, 1, number), _DENY]
    steps += [(_IF_EQUAL, 1, 0, machine.socket), _ALLOW, (_LOAD, 0, 0, _FIRST_ARGUMENT)]
    for family in (socket.AF_UNIX, socket.AF_NETLINK):
        steps += [(_IF_EQUAL, 0, 1, family), _ALLOW]
    steps.append(_DENY)
    program = array.array("B", b"".join(struct.pack("HBBI", *step) for step in steps))
    call("prctl", _SET_SECCOMP, _FILTER, struct.pack("HP", len(steps), program.buffer_info()[0]), 0, 0)
