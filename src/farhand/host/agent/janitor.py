"""A second process that cleans up when the agent ends, even by SIGKILL."""

from __future__ import annotations

import json
import os
import signal
import time
from contextlib import contextmanager, suppress
from typing import Iterator

_GRACE = 0.5
_pipe = -1
_minded: set[int | str] = set()


def start() -> None:
    """Call before any thread exists, since this forks."""
    global _pipe
    reading, _pipe = os.pipe()
    if os.fork():
        os.close(reading)
        return
    try:
        os.setsid()
        for descriptor in (0, 1, 2, _pipe):
            os.close(descriptor)
        _sweep(_leftovers(reading))
    finally:
        os._exit(0)


@contextmanager
def minding(thing: int | str) -> Iterator[None]:
    """If the agent ends inside this block, end that process group or delete that file."""
    os.write(_pipe, json.dumps([True, thing]).encode() + b"\n")
    _minded.add(thing)
    try:
        yield
    finally:
        _minded.discard(thing)
        os.write(_pipe, json.dumps([False, thing]).encode() + b"\n")


def forewarn() -> None:
    """TERM every command now. Our exit closes their input, which they must not take for its proper end."""
    _signal([thing for thing in _minded.copy() if isinstance(thing, int)], signal.SIGTERM)


def _leftovers(pipe: int) -> set[int | str]:
    things: set[int | str] = set()
    with open(pipe, "rb") as lines:
        for line in lines:
            added, thing = json.loads(line)
            (things.add if added else things.discard)(thing)
    return things


def _sweep(things: set[int | str]) -> None:
    for thing in things:
        if isinstance(thing, str):
            with suppress(OSError):
                os.unlink(thing)
    end_groups([thing for thing in things if isinstance(thing, int)], _GRACE)


def _signal(groups: list[int], number: int) -> list[int]:
    """Signal each group, and return those that still exist."""
    remaining = []
    for group in groups:
        try:
            os.killpg(group, number)
        except ProcessLookupError:
            continue
        except PermissionError:
            pass  # it exists, but has become another user
        remaining.append(group)
    return remaining


def _running(groups: list[int]) -> list[int]:
    """Zombies count for `kill`, and a container's init may never reap them; /proc tells them apart."""
    groups = _signal(groups, 0)
    if not groups or not os.path.exists("/proc/self/stat"):
        return groups
    seen, running = set(), set()
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as file:
            state, _, group = file.read().rpartition(b")")[2].split()[:3]
            seen.add(int(group))
            if state != b"Z":
                running.add(int(group))
    return [group for group in groups if group in running or group not in seen]


def end_groups(groups: list[int], grace: float) -> bool:
    """TERM, a grace, KILL. True if every group was seen to be gone."""
    for number, patience in ((signal.SIGTERM, grace), (signal.SIGKILL, 2.0)):
        groups = _signal(groups, number)
        deadline = time.monotonic() + patience
        while groups and time.monotonic() < deadline:
            time.sleep(0.02)
            groups = _running(groups)
    return not groups
