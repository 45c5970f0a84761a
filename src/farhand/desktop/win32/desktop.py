"""Windows as a `Desktop`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import Desktop, InputDevices, Window
from farhand.desktop.win32 import session, windows
from farhand.desktop.win32.api import user32
from farhand.desktop.win32.real import RealDevices
from farhand.desktop.win32.virtual import VirtualDevices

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
        """Windows may refuse, since we are not in the foreground. The caller checks."""
        user32.SetForegroundWindow(window.id)

    def catch_up(self, window: Window) -> bool:
        return windows.catch_up(window.id)

    def withdraw(self) -> None:
        """Posted messages leave nothing behind."""

    def devices(self, *, virtual: bool) -> AbstractContextManager[InputDevices]:
        devices: InputDevices = VirtualDevices() if virtual else RealDevices()
        return nullcontext(devices)


@contextmanager
def connect() -> Iterator[Desktop]:
    # True pixels on every monitor. Set for the thread, since python.exe's manifest may fix the process's.
    user32.SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE)
    session.require_usable()
    yield Win32Desktop()
