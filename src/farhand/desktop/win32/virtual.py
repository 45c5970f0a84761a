"""Virtual input: messages posted to one window, which leave the person's pointer and keyboard alone."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import c_ubyte
from ctypes.wintypes import POINT
from typing import NamedTuple

from farhand.desktop.geometry import Point
from farhand.desktop.keys import Chord
from farhand.desktop.protocol import (
    USE_COMPUTER_WINDOW,
    USE_REAL_MODE,
    Button,
    DesktopError,
    Device,
    Kind,
    Window,
    device_for,
)
from farhand.desktop.win32 import keyboard, windows
from farhand.desktop.win32.api import kernel32, last_error, user32
from farhand.desktop.win32.keyboard import Key
from farhand.desktop.win32.manager import SC_CLOSE, WM_SYSCOMMAND
from farhand.desktop.win32.real import WHEEL_DELTA

WM_NCHITTEST = 0x84
WM_KEYDOWN, WM_KEYUP, WM_CHAR, WM_SYSKEYDOWN, WM_SYSKEYUP = 0x100, 0x101, 0x102, 0x104, 0x105
WM_MOUSEMOVE, WM_MOUSEWHEEL, WM_MOUSEHWHEEL = 0x200, 0x20A, 0x20E
HTCLIENT, HTMINBUTTON, HTMAXBUTTON, HTCLOSE = 1, 8, 9, 20
SC_MINIMIZE, SC_MAXIMIZE, SC_RESTORE = 0xF020, 0xF030, 0xF120
GCL_STYLE, CS_DBLCLKS = -26, 8


class _Messages(NamedTuple):
    down: int
    up: int
    double: int
    held: int


_BUTTONS = {
    "left": _Messages(0x201, 0x202, 0x203, 0x1),
    "right": _Messages(0x204, 0x205, 0x206, 0x2),
    "middle": _Messages(0x207, 0x208, 0x209, 0x10),
}
_ALT, _CTRL, _SHIFT, _SUPER = map(keyboard.named, ("alt", "ctrl", "shift", "super"))
_LEFT_HAND = {_SHIFT: 0xA0, _CTRL: 0xA2, _ALT: 0xA4}
_MOUSE_FLAGS = {_SHIFT: 0x4, _CTRL: 0x8}
_FOR_THE_SHELL = {"alt+tab", "alt+shift+tab", "alt+escape", "ctrl+escape", "ctrl+shift+escape", "printscreen"}
_DEAF_TOOLKITS = (  # the window's class, its toolkit, and the input that it ignores when posted
    (r"Chrome_WidgetWin_\d", "Chromium and Electron", ("pointer", "keyboard")),
    (r"ApplicationFrameWindow|WinUIDesktopWin32WindowClass", "UWP and WinUI", ("pointer", "keyboard")),
    (r"HwndWrapper\[.*", "WPF", ("pointer",)),
    (r"gdk(Window|Surface)\w*", "GTK", ("pointer",)),
    (r"TkTopLevel", "Tk", ("keyboard",)),
    (r"SAL\w*FRAME", "LibreOffice", ("keyboard",)),
)


def _post(handle: int, message: int, wparam: int, lparam: int) -> None:
    """A window that has closed, as a press may make it, needs no release."""
    if not user32.PostMessageW(handle, message, wparam, lparam):
        reason = last_error()
        if user32.IsWindow(handle):
            raise DesktopError(f"Windows did not accept the input: {reason}")


def _packed(point: POINT) -> int:
    return (point.y & 0xFFFF) << 16 | point.x & 0xFFFF


@contextmanager
def _as_seen_by(handle: int, point: Point) -> Iterator[POINT]:
    """Windows scales a program that is not DPI-aware, so take its view of coordinates while talking to it."""
    scaled = POINT(*point)
    user32.PhysicalToLogicalPointForPerMonitorDPI(handle, scaled)
    ours = user32.SetThreadDpiAwarenessContext(user32.GetWindowDpiAwarenessContext(handle))
    try:
        yield scaled
    finally:
        user32.SetThreadDpiAwarenessContext(ours)


@contextmanager
def _modifiers_down(handle: int, modifiers: Sequence[Key]) -> Iterator[None]:
    """A program reads modifiers from its thread's key state, which posted messages do not change."""
    with ExitStack() as undo:
        if modifiers:
            ours, theirs = kernel32.GetCurrentThreadId(), windows.thread_of(handle)
            if not user32.AttachThreadInput(ours, theirs, True):
                raise DesktopError(f"This window cannot be given a key combination. {USE_REAL_MODE}")
            undo.callback(user32.AttachThreadInput, ours, theirs, False)
            before = (c_ubyte * 256)()
            user32.GetKeyboardState(before)
            state = (c_ubyte * 256)(*before)
            for key in modifiers:
                state[key.code] = state[_LEFT_HAND[key]] = 0x80
            undo.callback(user32.SetKeyboardState, before)
            user32.SetKeyboardState(state)
        yield


class VirtualDevices:
    def __init__(self) -> None:
        self._point = Point(0, 0)
        self._control = 0
        self._held = 0
        self._modifiers = 0

    def key_target(self, pointer: Point) -> Window | None:
        control = windows.control_at(pointer)
        return windows.describe(control and windows.focus_within(control))

    def grabbers(self, device: Device) -> list[Window]:
        """A posted message goes where it is sent."""
        return []

    def vet(self, window: Window | None, point: Point, kind: Kind) -> str | None:
        if not window:
            return None
        windows.require_reachable(window)
        windows.require_enabled(window)
        device = device_for(kind)
        for pattern, toolkit, ignored in _DEAF_TOOLKITS:
            if device in ignored and re.fullmatch(pattern, windows.class_of(window.id)):
                return (
                    f"{toolkit} windows are known to ignore virtual {device} input, so this probably had no "
                    f"effect. {USE_REAL_MODE}"
                )
        return None

    def _mouse(self, message: int) -> None:
        with _as_seen_by(self._control, self._point) as point:
            user32.ScreenToClient(self._control, point)
            _post(self._control, message, self._held | self._modifiers, _packed(point))

    def move(self, point: Point) -> None:
        self._point = point
        if not self._held:  # a drag stays with the control where it began, as if that had captured the mouse
            self._control = windows.control_at(point) or 0
        if not self._control:
            raise DesktopError("No window is there.")
        self._mouse(WM_MOUSEMOVE)

    @contextmanager
    def modifying(self, modifiers: Sequence[str]) -> Iterator[None]:
        keys, control = [*map(keyboard.named, modifiers)], self._control
        if _SUPER in keys:
            raise DesktopError(f"super is for Windows itself, which takes no virtual keys. {USE_REAL_MODE}")
        self._modifiers = sum(_MOUSE_FLAGS.get(key, 0) for key in keys)
        with _modifiers_down(control, keys):
            yield
            windows.catch_up(control)  # the key state must last until the messages are read

    @contextmanager
    def holding(self, button: Button, nth: int = 1) -> Iterator[None]:
        with _as_seen_by(self._control, self._point) as point:
            part = windows.ask(self._control, WM_NCHITTEST, _packed(point))
        if part is not None and part > HTCLIENT:
            command = self._frame_command(part, button)
            start = self._point
            yield
            if self._point == start and nth == 1:
                _post(self._control, WM_SYSCOMMAND, command, 0)
            return
        messages = _BUTTONS[button]
        double = nth == 2 and user32.GetClassLongW(self._control, GCL_STYLE) & CS_DBLCLKS
        self._held = messages.held
        try:
            self._mouse(messages.double if double else messages.down)
            yield
        finally:
            self._held = 0
            self._mouse(messages.up)

    def _frame_command(self, part: int, button: Button) -> int:
        """Windows tracks a press on a frame with the real mouse, so only its three buttons can be served."""
        maximize = SC_RESTORE if user32.IsZoomed(self._control) else SC_MAXIMIZE
        commands = {HTMINBUTTON: SC_MINIMIZE, HTMAXBUTTON: maximize, HTCLOSE: SC_CLOSE}
        if part not in commands or button != "left":
            raise DesktopError(
                "A title bar, border, menu bar or scroll bar takes no virtual click, so none was sent. "
                f"Use keys or computer_scroll. {USE_COMPUTER_WINDOW} {USE_REAL_MODE}"
            )
        return commands[part]

    def turn_wheel(self, right: int, down: int) -> None:
        turn = ((right or -down) * WHEEL_DELTA & 0xFFFF) << 16 | self._modifiers
        with _as_seen_by(self._control, self._point) as point:
            _post(self._control, WM_MOUSEHWHEEL if right else WM_MOUSEWHEEL, turn, _packed(point))

    def press(self, chord: Chord) -> None:
        control = windows.focus_within(self._control)
        keys = keyboard.keys_of(chord, windows.thread_of(control))
        if keys is None:
            self.write(chord.key)
            return
        if _SUPER in keys or str(chord) in _FOR_THE_SHELL:
            raise DesktopError(
                f"{chord} is for Windows itself, which takes no virtual keys. {USE_COMPUTER_WINDOW} "
                f"{USE_REAL_MODE}"
            )
        system = _ALT in keys and _CTRL not in keys
        down, up = (WM_SYSKEYDOWN, WM_SYSKEYUP) if system else (WM_KEYDOWN, WM_KEYUP)
        # The key state must last until the keys are read. And the character that a key makes joins the
        # back of the queue, where it must not end up behind the text that comes next.
        with _modifiers_down(control, keys[:-1]), ExitStack() as held:
            held.callback(windows.catch_up, control)
            for key in keys:
                details = 1 | key.scan << 16 | key.extended << 24 | system << 29
                _post(control, down, key.code, details)
                held.callback(_post, control, up, key.code, details | 0b11 << 30)

    def write(self, text: str) -> None:
        control = windows.focus_within(self._control)
        for unit in keyboard.utf16_units(text):
            _post(control, WM_CHAR, unit, 1)
        windows.catch_up(control)

    def finish(self, target: Window) -> str | None:
        return None
