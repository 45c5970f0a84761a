"""Waiting until another X client has handled what was sent to it: each answers in order."""

import struct
import time
from collections.abc import Callable
from contextlib import suppress
from select import select

from xcffib import xproto

from farhand.desktop.geometry import Point
from farhand.desktop.polling import comes_true
from farhand.desktop.protocol import Window
from farhand.desktop.x11 import windows
from farhand.desktop.x11.connection import GONE, Connection

_ANSWER_SECONDS = 5
_POINTER_SECONDS = 1
_NO_PING_SECONDS = 0.1
_PUT_OFF_SECONDS = 0.05
_PING_ANSWERS = xproto.EventMask.SubstructureNotify | xproto.EventMask.StructureNotify  # the second for Qt
_PROPERTY_NOTIFY = 28


def _answered(x: Connection, window: int, is_answer: Callable[[bytes], bool]) -> bool:
    deadline = time.monotonic() + _ANSWER_SECONDS
    while time.monotonic() < deadline:
        x.core.GetGeometry(window).reply()  # raises if the input closed the window
        if any(map(is_answer, x.events())):
            return True
        select([x.descriptor], [], [], 0.02)
    return False


def for_program(x: Connection, window: int) -> bool:
    """False if it does not respond."""
    ping, stamp = x.atom("_NET_WM_PING"), time.monotonic_ns() // 1000 % 2**32
    with suppress(*GONE):
        if ping in x.numbers(window, "WM_PROTOCOLS"):
            x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [_PING_ANSWERS])
            x.send_message(window, 0, window, "WM_PROTOCOLS", ping, stamp, window)
            return _answered(x, window, lambda event: struct.unpack_from("=II", event, 12) == (ping, stamp))
        time.sleep(_NO_PING_SECONDS)
    return True


def until_idle(x: Connection, window: Window) -> None:
    """A program answers a ping as it reads its events, and may put off what they call for until afterwards.

    The window may be a menu that has closed, so another of the same program is asked.
    """
    asked = next((each for each in windows.listed(x) if each.pid == window.pid), window)
    if for_program(x, asked.id):
        time.sleep(_PUT_OFF_SECONDS)
        for_program(x, asked.id)


def for_window_manager(x: Connection) -> None:
    """It takes no ping, but will say how wide a frame it would give to a window that is never shown."""
    question = "_NET_REQUEST_FRAME_EXTENTS"
    if x.manager_offers(question):
        x.ask_window_manager(x.hidden_window, question)
        _answered(x, x.hidden_window, lambda event: event[0] == _PROPERTY_NOTIFY)


def for_pointer(x: Connection, point: Point) -> bool:
    """False if this connection's pointer does not get there."""
    return comes_true(lambda: windows.pointer(x) == point, _POINTER_SECONDS)
