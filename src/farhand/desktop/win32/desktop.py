"""Windows as a `Desktop`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import Desktop, DesktopError, Hands, Window
from farhand.desktop.win32 import windows
from farhand.desktop.win32.api import user32
from farhand.desktop.win32.real import RealHands
from farhand.desktop.win32.virtual import VirtualHands

DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE = -3


class Win32Desktop:
    def bounds(self) -> Box:
        return windows.bounds()

    def windows(self) -> list[Window]:
        return windows.on_screen()

    def window_at(self, point: Point) -> Window | None:
        return windows.describe(windows.control_at(point))

    def foreground(self) -> Window | None:
        return windows.describe(user32.GetForegroundWindow())

    def activate(self, window: Window) -> None:
        user32.SetForegroundWindow(window.id)

    def catch_up(self, window: Window) -> bool:
        return windows.catch_up(window.id)

    def withdraw(self) -> None:
        """Posted messages leave nothing behind."""

    def hands(self, *, virtual: bool) -> AbstractContextManager[Hands]:
        hands: Hands = VirtualHands() if virtual else RealHands()
        return nullcontext(hands)


@contextmanager
def connect() -> Iterator[Desktop]:
    # True pixels on every monitor. Set for the thread, since python.exe's manifest may fix the process's.
    user32.SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE)
    if windows.input_desktop().casefold() != "default":
        raise DesktopError(
            "The screen is locked, an elevation prompt is showing, or this session has no desktop. "
            "Ask the person to unlock it or to answer the prompt."
        )
    yield Win32Desktop()
