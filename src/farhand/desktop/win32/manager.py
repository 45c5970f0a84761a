"""Arranging other programs' windows. No call waits for the program, which may be hung."""

from farhand.desktop.geometry import Box
from farhand.desktop.protocol import Window
from farhand.desktop.win32 import windows
from farhand.desktop.win32.api import user32

HWND_TOPMOST, HWND_NOTOPMOST = -1, -2
SWP_NOSIZE, SWP_NOMOVE, SWP_NOZORDER, SWP_NOACTIVATE, SWP_ASYNCWINDOWPOS = 1, 2, 4, 0x10, 0x4000
SW_SHOWNOACTIVATE, SW_MINIMIZE, SW_SHOWMINNOACTIVE = 4, 6, 7
WM_SYSCOMMAND, SC_CLOSE = 0x112, 0xF060
WS_EX_TOPMOST = 8


def _position(window: Window, after: int, box: Box, flags: int) -> None:
    windows.require_reachable(window)
    user32.SetWindowPos(window.id, after, *box, flags | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS)


def _show(window: Window, how: int) -> None:
    windows.require_reachable(window)
    user32.ShowWindowAsync(window.id, how)
    windows.catch_up(window.id)


class Win32Manager:
    def activate(self, window: Window) -> None:
        """Windows may refuse the second part, since we are not in the foreground."""
        self.lift(window)
        user32.SetForegroundWindow(window.id)

    def lift(self, window: Window) -> None:
        """Only a topmost window can pass the foreground one, so it is made that for a moment."""
        stays_on_top = windows.extended_style(window.id) & WS_EX_TOPMOST
        for layer in [HWND_TOPMOST] if stays_on_top else [HWND_TOPMOST, HWND_NOTOPMOST]:
            _position(window, layer, window.box, SWP_NOMOVE | SWP_NOSIZE)

    def place(self, window: Window, box: Box) -> None:
        if user32.IsZoomed(window.id):
            self.restore(window)
        _position(window, 0, box, SWP_NOZORDER)

    def minimise(self, window: Window) -> None:
        """The foreground window must pass the keyboard on, or it would keep it out of sight."""
        _show(window, SW_MINIMIZE if user32.GetForegroundWindow() == window.id else SW_SHOWMINNOACTIVE)

    def restore(self, window: Window) -> None:
        _show(window, SW_SHOWNOACTIVATE)

    def close(self, window: Window) -> None:
        windows.require_reachable(window)
        windows.require_enabled(window)
        user32.PostMessageW(window.id, WM_SYSCOMMAND, SC_CLOSE, 0)
