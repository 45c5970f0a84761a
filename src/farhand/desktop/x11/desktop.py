"""An X11 display as a `Desktop`."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import Desktop, InputDevices, Sentry, Window
from farhand.desktop.x11 import neighbours, pair, waiting, windows
from farhand.desktop.x11.connection import Connection, connected
from farhand.desktop.x11.devices import RealDevices, VirtualDevices
from farhand.desktop.x11.manager import X11Manager
from farhand.desktop.x11.sentry import X11Sentry


class X11Desktop:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self.manager = X11Manager(x)

    def bounds(self) -> Box:
        root = self._x.core.GetGeometry(self._x.root).reply()
        return Box(0, 0, root.width, root.height)

    def windows(self) -> list[Window]:
        return windows.listed(self._x)

    def window_at(self, point: Point) -> Window | None:
        return windows.at(self._x, point)

    def foreground(self) -> Window | None:
        return windows.focused(self._x)

    def lineage(self, window: Window) -> list[int]:
        return windows.lineage(window.pid)

    def catch_up(self, window: Window) -> bool:
        responded = waiting.for_program(self._x, window.id)
        waiting.for_window_manager(self._x)  # which the program may have asked for the focus
        return responded

    def withdraw(self) -> None:
        neighbours.end_pretence(self._x)
        pair.withdraw(self._x)

    @contextmanager
    def devices(self, *, virtual: bool) -> Iterator[InputDevices]:
        with ExitStack() as at_the_end:
            if virtual:
                yield VirtualDevices(self._x, at_the_end.enter_context(connected()), at_the_end)
            else:
                yield RealDevices(self._x, self._x, at_the_end)

    @contextmanager
    def sentry(self) -> Iterator[Sentry]:
        with closing(X11Sentry(self._x)) as sentry:
            yield sentry


@contextmanager
def connect(display: str | None = None, authorisation: bytes | None = None) -> Iterator[Desktop]:
    with connected(display, authorisation) as x:
        yield X11Desktop(x)
