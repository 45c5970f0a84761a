"""Waiting until another X client has handled what was sent to it: each answers in order."""

import time
from collections.abc import Callable
from contextlib import suppress
from select import select
from typing import Any

from xcffib import xproto

from farhand.desktop.x11.connection import GONE, Connection

_ANSWER_SECONDS = 5
_NO_PING_SECONDS = 0.1
_PING_ANSWERS = xproto.EventMask.SubstructureNotify | xproto.EventMask.StructureNotify  # the second for Qt


def _answered(x: Connection, window: int, is_answer: Callable[[Any], bool]) -> bool:
    deadline = time.monotonic() + _ANSWER_SECONDS
    while time.monotonic() < deadline:
        x.core.GetGeometry(window).reply()  # raises if the input closed the window
        if any(map(is_answer, iter(x.raw.poll_for_event, None))):
            return True
        select([x.raw.get_file_descriptor()], [], [], 0.02)
    return False


def for_program(x: Connection, window: int) -> bool:
    """False if it does not respond."""
    ping, stamp = x.atom("_NET_WM_PING"), time.monotonic_ns() // 1000 % 2**32

    def is_answer(event: Any) -> bool:
        return isinstance(event, xproto.ClientMessageEvent) and event.data.data32[:2] == [ping, stamp]

    with suppress(*GONE):
        if ping in x.numbers(window, "WM_PROTOCOLS"):
            x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [_PING_ANSWERS])
            x.send_message(window, 0, window, "WM_PROTOCOLS", ping, stamp, window)
            return _answered(x, window, is_answer)
        time.sleep(_NO_PING_SECONDS)
    return True


def for_window_manager(x: Connection) -> None:
    """It takes no ping, but will say how wide a frame it would give to a window that is never shown."""
    question = "_NET_REQUEST_FRAME_EXTENTS"
    if x.atom(question) in x.numbers(x.root, "_NET_SUPPORTED"):
        window, events = x.raw.generate_id(), [xproto.EventMask.PropertyChange]
        x.core.CreateWindow(0, window, x.root, 0, 0, 1, 1, 0, 0, 0, xproto.CW.EventMask, events)
        x.ask_window_manager(window, question)
        _answered(x, window, lambda event: isinstance(event, xproto.PropertyNotifyEvent))
        x.core.DestroyWindow(window)
