"""Read frames until the channel closes, and give each call a thread."""

from __future__ import annotations

import json
import os
import signal
import sys
import threading
from typing import Any, Callable

from .files import errno_name, look, read, scan
from .frames import ABANDON, CALL, COUNT, CREDIT, ERROR, HEADER, INPUT, PING, RESULT, STOP
from .janitor import forewarn
from .janitor import start as start_janitor
from .link import Call, send
from .processes import run
from .writing import committing, write

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "look": look,
    "scan": scan,
    "read": read,
    "write": write,
    "run": run,
}

_SILENCE_SECONDS = 600
"""The client pings every few seconds. This long without a frame, it is gone and sshd has not noticed."""

_calls: dict[int, Call] = {}


def _answer(call: Call, operation: str, arguments: dict[str, Any]) -> None:
    try:
        kind, reply = RESULT, _OPERATIONS[operation](call, **arguments)
    except OSError as error:
        kind, reply = ERROR, [errno_name(error), error.strerror or str(error)]
    except ValueError as error:  # such as a NUL in a name
        kind, reply = ERROR, ["EINVAL", str(error)]
    except Exception as error:
        kind, reply = ERROR, ["EIO", repr(error)]
    del _calls[call.number]
    send(kind, call.number, json.dumps(reply).encode())


def _begin(number: int, payload: bytes) -> None:
    operation, window, arguments = json.loads(payload)
    call = _calls[number] = Call(number, window)
    try:
        threading.Thread(target=_answer, args=(call, operation, arguments), daemon=True).start()
    except RuntimeError:
        del _calls[number]
        send(ERROR, number, json.dumps(["EAGAIN", "the server allows no more threads"]).encode())


def _dispatch(kind: int, number: int, payload: bytes) -> None:
    call = _calls.get(number)
    if kind == CALL:
        _begin(number, payload)
    elif kind == PING:
        send(PING, 0)
    elif call is None:
        pass  # it crossed the call's result on the wire
    elif kind == INPUT:
        call.inbox.put(payload)
    elif kind == CREDIT:
        call.grant(*COUNT.unpack(payload))
    elif kind == STOP:
        call.stop()
    elif kind == ABANDON:
        call.abandon()


def _leave(*_: object) -> None:
    """Let a write that has begun to change its file finish. The janitor does the rest."""
    forewarn()
    committing.acquire(timeout=60)
    os._exit(0)


def serve() -> None:
    start_janitor()
    threading.stack_size(512 * 1024)
    for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, _leave)
    stream = sys.stdin.buffer
    try:
        while True:
            signal.alarm(_SILENCE_SECONDS)
            kind, call, length = HEADER.unpack(stream.read(HEADER.size))
            payload = stream.read(length)
            if len(payload) < length:
                break
            _dispatch(kind, call, payload)
    finally:
        _leave()
