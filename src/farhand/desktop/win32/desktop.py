"""Windows as a `Desktop`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import Desktop, InputDevices, Sentry, Window
from farhand.desktop.win32 import session, windows
from farhand.desktop.win32.api import user32
from farhand.desktop.win32.manager import Win32Manager
from farhand.desktop.win32.real import RealDevices
from farhand.desktop.win32.sentry import Win32Sentry
from farhand.desktop.win32.virtual import VirtualDevices

DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE = -3


class Win32Desktop:
    manager = Win32Manager()

    def bounds(self) -> Box:
        return windows.bounds()

    def windows(self) -> list[Window]:
        return windows.listed()

    def window_at(self, point: Point) -> Window | None:
        return windows.describe(windows.control_at(point))

    def foreground(self) -> Window | None:
        return windows.describe(user32.GetForegroundWindow())

    def lineage(self, window: Window) -> list[int]:
        return [window.pid] if window.pid else []

    def catch_up(self, window: Window) -> bool:
        return windows.catch_up(window.id)

    def withdraw(self) -> None:
        """Posted messages leave nothing behind."""

    def devices(self, *, virtual: bool) -> AbstractContextManager[InputDevices]:
        devices: InputDevices = VirtualDevices() if virtual else RealDevices()
        return nullcontext(devices)

    def sentry(self) -> AbstractContextManager[Sentry]:
        sentry: Sentry = Win32Sentry()
        return nullcontext(sentry)


@contextmanager
def connect() -> Iterator[Desktop]:
    # True pixels on every monitor. Set for the thread, since python.exe's manifest may fix the process's.
    user32.SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE)
    session.require_usable()
    yield Win32Desktop()
