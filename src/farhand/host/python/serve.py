"""Read frames until the client has left, and give each call a thread."""

from __future__ import annotations

import json
import os
import signal
import sys
import threading
from typing import Any, Callable

from .calls import Call, under_way
from .disguise import rename_this_process
from .files import errno_name, look, read, scan
from .frames import ABANDON, CALL, COUNT, CREDIT, ERROR, INPUT, LASTING, PING, RESULT, STOP, TERMS
from .functions import take_in as take_in_functions
from .janitor import start as start_janitor
from .janitor import terminate_commands
from .link import link
from .processes import run
from .writing import committing, write

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "look": look,
    "scan": scan,
    "read": read,
    "write": write,
    "run": run,
}


def _answer(call: Call, operation: str, arguments: dict[str, Any]) -> None:
    try:
        kind, reply = RESULT, _OPERATIONS[operation](call, **arguments)
    except OSError as error:
        kind, reply = ERROR, [errno_name(error), error.strerror or str(error)]
    except ValueError as error:  # such as a NUL in a name
        kind, reply = ERROR, ["EINVAL", str(error)]
    except Exception as error:
        kind, reply = ERROR, ["EIO", repr(error)]
    link.send(kind, call.number, json.dumps(reply).encode())
    call.end()


def _begin(number: int, payload: bytes) -> None:
    operation, window, arguments = json.loads(payload)
    call = under_way[number] = Call(number, window)
    try:
        threading.Thread(target=_answer, args=(call, operation, arguments), daemon=True).start()
    except RuntimeError:
        call.end()
        link.send(ERROR, number, json.dumps(["EAGAIN", "the server allows no more threads"]).encode())


def _dispatch(kind: int, number: int, payload: bytes) -> None:
    call = under_way.get(number)
    if kind == CALL:
        _begin(number, payload)
    elif kind == PING:
        link.send(PING, 0)
    elif kind == TERMS:
        link.allow_resuming(**json.loads(payload))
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


def _abandon_all_but_lasting_calls() -> bool:
    """Tells whether any of those is left."""
    calls = under_way.copy().values()
    for call in calls:
        if not call.number & LASTING:
            call.abandon()
    return any(call.number & LASTING for call in calls)


def _leave(*_: object) -> None:
    """Let a write that has begun to change its file finish. The janitor does the rest."""
    terminate_commands()
    committing.acquire(timeout=60)
    link.say_farewell()
    os._exit(0)


def main() -> None:
    """The one argument, if there is one, is the login's LC_CTYPE."""
    os.environ.pop("LC_CTYPE", None)  # in the C locale, Python sets one that the login does not have
    os.environ.update(("LC_CTYPE", value) for value in sys.argv[1:])
    rename_this_process()
    take_in_functions()
    start_janitor()
    threading.stack_size(512 * 1024)
    for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, _leave)
    try:
        link.open()
        while True:
            for frame in link.frames():
                _dispatch(*frame)
            if not link.resume(has_lasting_calls=_abandon_all_but_lasting_calls()):
                break
    finally:
        _leave()
