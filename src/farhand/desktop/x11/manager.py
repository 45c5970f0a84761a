"""Requests to the window manager, as EWMH and ICCCM word them."""

from xcffib import xproto

from farhand.desktop.geometry import Box
from farhand.desktop.protocol import DesktopError, Window
from farhand.desktop.x11.connection import Connection

_FROM_A_PAGER = 2
"""A window manager obeys this source; a request from an application it may ignore."""
_ICONIC, _REMOVE = 3, 0
_WHOLE_BOX_WITHOUT_THE_FRAME = 10 | 0b1111 << 8  # static gravity; x, y, width and height are given


class X11Manager:
    def __init__(self, x: Connection) -> None:
        self._x = x

    def _ask(self, window: Window, request: str, *numbers: int) -> None:
        if not self._x.manager_offers(request):
            raise DesktopError(f"The window manager cannot do that: it does not offer {request}.")
        self._x.ask_window_manager(window.id, request, *numbers)

    def activate(self, window: Window) -> None:
        self._x.ask_window_manager(window.id, "_NET_ACTIVE_WINDOW", _FROM_A_PAGER)

    def lift(self, window: Window) -> None:
        x = self._x
        if x.manager_offers("_NET_RESTACK_WINDOW"):
            x.ask_window_manager(window.id, "_NET_RESTACK_WINDOW", _FROM_A_PAGER, 0, xproto.StackMode.Above)
        else:
            x.core.ConfigureWindow(window.id, xproto.ConfigWindow.StackMode, [xproto.StackMode.Above])

    def place(self, window: Window, box: Box) -> None:
        self._unmaximise(window)
        flags = _WHOLE_BOX_WITHOUT_THE_FRAME | _FROM_A_PAGER << 12
        self._ask(window, "_NET_MOVERESIZE_WINDOW", flags, *(number % 2**32 for number in box))

    def minimise(self, window: Window) -> None:
        self._x.ask_window_manager(window.id, "WM_CHANGE_STATE", _ICONIC)

    def restore(self, window: Window) -> None:
        if window.is_minimised:
            self._x.core.MapWindow(window.id, is_checked=True).check()
        else:
            self._unmaximise(window)

    def close(self, window: Window) -> None:
        self._ask(window, "_NET_CLOSE_WINDOW", 0, _FROM_A_PAGER)

    def _unmaximise(self, window: Window) -> None:
        both = (self._x.atom(f"_NET_WM_STATE_MAXIMIZED_{way}") for way in ("VERT", "HORZ"))
        self._x.ask_window_manager(window.id, "_NET_WM_STATE", _REMOVE, *both, _FROM_A_PAGER)
