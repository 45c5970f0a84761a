"""An X11 display as a `Desktop`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import Desktop, InputDevices, Window
from farhand.desktop.x11 import pair, waiting, windows
from farhand.desktop.x11.connection import Connection, connected
from farhand.desktop.x11.devices import RealDevices, VirtualDevices

_FROM_A_PAGER = 2
"""A window manager obeys this source; a request from an application it may ignore."""


class X11Desktop:
    def __init__(self, x: Connection) -> None:
        self._x = x

    def bounds(self) -> Box:
        root = self._x.core.GetGeometry(self._x.root).reply()
        return Box(0, 0, root.width, root.height)

    def windows(self) -> list[Window]:
        return windows.on_screen(self._x)

    def window_at(self, point: Point) -> Window | None:
        return windows.at(self._x, point)

    def foreground(self) -> Window | None:
        return windows.focused(self._x)

    def activate(self, window: Window) -> None:
        self._x.ask_window_manager(window.id, "_NET_ACTIVE_WINDOW", _FROM_A_PAGER)

    def catch_up(self, window: Window) -> bool:
        responded = waiting.for_program(self._x, window.id)
        waiting.for_window_manager(self._x)  # which the program may have asked for the focus
        return responded

    def withdraw(self) -> None:
        pair.withdraw(self._x)

    @contextmanager
    def devices(self, *, virtual: bool) -> Iterator[InputDevices]:
        with ExitStack() as at_the_end:
            if virtual:
                yield VirtualDevices(self._x, at_the_end.enter_context(connected()), at_the_end)
            else:
                yield RealDevices(self._x, self._x, at_the_end)


@contextmanager
def connect() -> Iterator[Desktop]:
    with connected() as x:
        yield X11Desktop(x)
