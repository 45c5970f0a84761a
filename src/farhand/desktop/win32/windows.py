"""Finding windows and the processes behind them, and what stands between us and their input."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import c_ssize_t, create_unicode_buffer, sizeof
from ctypes import pointer as address
from ctypes.wintypes import DWORD, HANDLE, POINT, RECT
from pathlib import PureWindowsPath

from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import DesktopError, Window
from farhand.desktop.win32.api import EachWindow, Placement, ThreadInfo, advapi32, dwmapi, kernel32, user32

GA_ROOT = 2
GWL_EXSTYLE, WS_EX_TOOLWINDOW = -20, 0x80
CWP_SKIPINVISIBLE, CWP_SKIPTRANSPARENT = 1, 4
DWMWA_CLOAKED = 14
PROCESS_QUERY_LIMITED_INFORMATION = 0x1000
TOKEN_QUERY, TOKEN_ELEVATION = 8, 20
SM_XVIRTUALSCREEN = 76
SMTO_ABORTIFHUNG = 2
WM_NULL = 0

_ANSWER_MS = 5000


def bounds() -> Box:
    return Box(*(user32.GetSystemMetrics(SM_XVIRTUALSCREEN + index) for index in range(4)))


def thread_of(handle: int) -> int:
    return int(user32.GetWindowThreadProcessId(handle, None))


def _pid_of(handle: int) -> int:
    pid = DWORD()
    user32.GetWindowThreadProcessId(handle, pid)
    return pid.value


@contextmanager
def _process(pid: int) -> Iterator[int | None]:
    with ExitStack() as handles:
        if process := kernel32.OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, False, pid):
            handles.callback(kernel32.CloseHandle, process)
        yield process


def _program(handle: int) -> str:
    path = create_unicode_buffer(32_768)
    with _process(_pid_of(handle)) as process:
        kernel32.QueryFullProcessImageNameW(process, 0, path, DWORD(len(path)))
    return PureWindowsPath(path.value).name


def is_elevated(pid: int) -> bool:
    """A process that we may not even ask about counts as elevated."""
    token, elevated = HANDLE(), DWORD(1)
    with _process(pid) as process:
        if advapi32.OpenProcessToken(process, TOKEN_QUERY, token):
            advapi32.GetTokenInformation(token, TOKEN_ELEVATION, address(elevated), sizeof(elevated), DWORD())
            kernel32.CloseHandle(token)
    return bool(elevated.value)


def require_reachable(window: Window) -> None:
    """Windows discards such input, and `SendInput` does not say so."""
    if user32.IsWindow(window.id) and is_elevated(_pid_of(window.id)) and not is_elevated(os.getpid()):
        raise DesktopError(
            f"{window} runs elevated (as administrator), so Windows lets no input from Farhand reach it. "
            "Ask the person to do this step."
        )


def require_enabled(window: Window) -> None:
    if not user32.IsWindowEnabled(window.id):
        raise DesktopError(f"{window} is waiting for one of its dialogs. Deal with the dialog first.")


def extended_style(handle: int) -> int:
    return int(user32.GetWindowLongW(handle, GWL_EXSTYLE))


def class_of(handle: int) -> str:
    name = create_unicode_buffer(256)
    user32.GetClassNameW(handle, name, len(name))
    return name.value


def describe(handle: int | None) -> Window | None:
    """The top-level window around `handle`."""
    top, box, title = user32.GetAncestor(handle, GA_ROOT), RECT(), create_unicode_buffer(1024)
    if not handle or not user32.GetWindowRect(top, box):
        return None
    user32.GetWindowTextW(top, title, len(title))
    placement = Placement(sizeof(Placement))
    if (is_minimised := bool(user32.IsIconic(top))) and user32.GetWindowPlacement(top, placement):
        box = placement.normal  # it is parked far off the screen meanwhile
    return Window(
        top,
        title.value,
        Box(box.left, box.top, box.right - box.left, box.bottom - box.top),
        tuple(dict.fromkeys(filter(None, map(_program, (top, handle))))),
        _pid_of(top),
        is_minimised,
    )


def control_at(point: Point) -> int | None:
    """The innermost window there."""
    handle: int | None = user32.WindowFromPoint(POINT(*point))
    while handle:
        inside = POINT(*point)
        user32.ScreenToClient(handle, inside)
        child = user32.ChildWindowFromPointEx(handle, inside, CWP_SKIPINVISIBLE | CWP_SKIPTRANSPARENT)
        # WindowFromPoint has passed over labels and group boxes on purpose; only a container hides more.
        if child in (None, handle) or class_of(child) in ("Static", "Button"):
            break
        handle = child
    return handle


def focus_within(handle: int) -> int:
    """The control that has the focus in the same top-level window, or else `handle` itself."""
    info = ThreadInfo(sizeof(ThreadInfo))
    user32.GetGUIThreadInfo(thread_of(handle), info)
    same_window = user32.GetAncestor(info.focus, GA_ROOT) == user32.GetAncestor(handle, GA_ROOT)
    return int(info.focus) if info.focus and same_window else handle


def capturing(handle: int | None) -> list[Window]:
    """The window of that one's thread that has captured the mouse, if any has."""
    info = ThreadInfo(sizeof(ThreadInfo))
    user32.GetGUIThreadInfo(thread_of(handle or 0), info)
    return [window] if (window := describe(info.capture)) else []


def listed() -> list[Window]:
    found = []

    def consider(handle: int, _: int) -> bool:
        cloaked = DWORD()  # on another virtual desktop, or a suspended Store app
        dwmapi.DwmGetWindowAttribute(handle, DWMWA_CLOAKED, address(cloaked), sizeof(cloaked))
        is_helper = extended_style(handle) & WS_EX_TOOLWINDOW
        if user32.IsWindowVisible(handle) and not is_helper and not cloaked.value:
            found.append(describe(handle))
        return True

    user32.EnumWindows(EachWindow(consider), 0)
    return [window for window in found if window and window.title and window.box.width and window.box.height]


def ask(handle: int, message: int, lparam: int = 0) -> int | None:
    """A window's answer, or None if it gives none in time."""
    answer = c_ssize_t()
    answered = user32.SendMessageTimeoutW(handle, message, 0, lparam, SMTO_ABORTIFHUNG, _ANSWER_MS, answer)
    return answer.value if answered else None


def catch_up(handle: int) -> bool:
    """A sent message overtakes posted ones, so one answer shows only that the window's loop turned once."""
    for _ in range(5):
        time.sleep(0.01)
        if ask(handle, WM_NULL) is None:
            return not user32.IsWindow(handle)
    return True
