"""A second process that cleans up when the driver ends, even by SIGKILL."""

from __future__ import annotations

import json
import os
import signal
import threading
import time
from contextlib import contextmanager, suppress
from typing import Iterator, Optional, Tuple, Union

from .descendants import Descendants, end

_Thing = Union[str, Tuple[Optional[int], str]]
"""A file to delete, or the leader and the mark of a command to end. One that is starting has no leader."""

_GRACE = 0.5
_START_SECONDS = 5
_pipe = -1
_to_clean: set[_Thing] = set()
_leaving = threading.Event()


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
def cleaned_up_after(thing: _Thing) -> Iterator[None]:
    """If the driver ends inside this block, end that command or delete that file."""
    os.write(_pipe, json.dumps([True, thing]).encode() + b"\n")
    _to_clean.add(thing)
    try:
        yield
    finally:
        _to_clean.discard(thing)
        os.write(_pipe, json.dumps([False, thing]).encode() + b"\n")


@contextmanager
def starting(mark: str) -> Iterator[None]:
    """Start a command and give it to `cleaned_up_after` inside this block. It runs before we have its pid."""
    with cleaned_up_after((None, mark or os.urandom(8).hex())):
        if _leaving.is_set():
            raise OSError("Farhand's process there is ending")
        yield


def terminate_commands() -> None:
    """TERM every command now. Our exit closes their input, which they must not take for its proper end."""
    _leaving.set()
    deadline = time.monotonic() + _START_SECONDS
    while any(thing[0] is None for thing in _to_clean.copy()) and time.monotonic() < deadline:
        time.sleep(0.01)
    for command in _commands(_to_clean.copy()):
        command.signal(signal.SIGTERM)


def _commands(things: set[_Thing]) -> list[Descendants]:
    return [Descendants(*thing) for thing in things if isinstance(thing, tuple)]


def _leftovers(pipe: int) -> set[_Thing]:
    things: set[_Thing] = set()
    with open(pipe, "rb") as lines:
        for line in lines:
            added, thing = json.loads(line)
            (things.add if added else things.discard)(thing if isinstance(thing, str) else tuple(thing))
    return things


def _sweep(things: set[_Thing]) -> None:
    for thing in things:
        if isinstance(thing, str):
            with suppress(OSError):
                os.unlink(thing)
    end(_commands(things), _GRACE)
