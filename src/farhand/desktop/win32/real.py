"""Real input: `SendInput`, through the person's own pointer and keyboard."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from ctypes import sizeof
from ctypes.wintypes import POINT

from farhand.desktop.geometry import Point
from farhand.desktop.keys import Chord
from farhand.desktop.protocol import Button, DesktopError, Device, Kind, Window
from farhand.desktop.win32 import keyboard, windows
from farhand.desktop.win32.api import AnyInput, Input, KeyInput, MouseInput, last_error, user32

INPUT_MOUSE, INPUT_KEYBOARD = 0, 1
MOUSEEVENTF_MOVE, MOUSEEVENTF_WHEEL, MOUSEEVENTF_HWHEEL = 0x1, 0x800, 0x1000
MOUSEEVENTF_VIRTUALDESK, MOUSEEVENTF_ABSOLUTE = 0x4000, 0x8000
KEYEVENTF_EXTENDEDKEY, KEYEVENTF_KEYUP, KEYEVENTF_UNICODE = 1, 2, 4
MONITOR_DEFAULTTONULL = 0
SM_SWAPBUTTON = 23
WHEEL_DELTA = 120

_DOWN_AND_UP = {"left": (0x2, 0x4), "right": (0x8, 0x10), "middle": (0x20, 0x40)}
_SWAPPED = {"left": "right", "right": "left", "middle": "middle"}


def _send(*inputs: Input) -> None:
    if user32.SendInput(len(inputs), (Input * len(inputs))(*inputs), sizeof(Input)) != len(inputs):
        raise DesktopError(f"Windows did not accept the input: {last_error()}")


def _key(code: int, scan: int, flags: int) -> Input:
    return Input(INPUT_KEYBOARD, AnyInput(keyboard=KeyInput(code, scan, flags)))


@contextmanager
def _keys_down(keys: Sequence[keyboard.Key]) -> Iterator[None]:
    with ExitStack() as down:
        for key in keys:
            flags = KEYEVENTF_EXTENDEDKEY * key.extended
            _send(_key(key.code, key.scan, flags))
            down.callback(_send, _key(key.code, key.scan, flags | KEYEVENTF_KEYUP))
        yield


class RealDevices:
    def __init__(self) -> None:
        self._place = (0, 0)

    def key_target(self, pointer: Point) -> Window | None:
        front = user32.GetForegroundWindow()
        return windows.describe(front and windows.focus_within(front))

    def grabbers(self, device: Device) -> list[Window]:
        return windows.capturing(user32.GetForegroundWindow()) if device == "pointer" else []

    def vet(self, window: Window | None, point: Point, kind: Kind) -> str | None:
        if window:
            windows.require_reachable(window)
        return None

    def _mouse(self, flags: int = 0, data: int = 0) -> None:
        """Each event carries its place, in case the person has moved the mouse since the last."""
        flags |= MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK
        _send(Input(INPUT_MOUSE, AnyInput(mouse=MouseInput(*self._place, data, flags))))

    def move(self, point: Point) -> None:
        if not user32.MonitorFromPoint(POINT(*point), MONITOR_DEFAULTTONULL):
            raise DesktopError("The pointer cannot go there: no monitor shows it.")
        left, top, width, height = windows.bounds()
        # The middle of the pixel, on the scale of 65,536 that spans the desktop.
        self._place = (
            (2 * (point.x - left) + 1) * 32_768 // width,
            (2 * (point.y - top) + 1) * 32_768 // height,
        )
        self._mouse()

    def modifying(self, modifiers: Sequence[str]) -> AbstractContextManager[None]:
        return _keys_down([*map(keyboard.named, modifiers)])

    @contextmanager
    def holding(self, button: Button, nth: int = 1) -> Iterator[None]:
        down, up = _DOWN_AND_UP[_SWAPPED[button] if user32.GetSystemMetrics(SM_SWAPBUTTON) else button]
        self._mouse(down)
        try:
            yield
        finally:
            self._mouse(up)

    def turn_wheel(self, right: int, down: int) -> None:
        self._mouse(MOUSEEVENTF_HWHEEL if right else MOUSEEVENTF_WHEEL, (right or -down) * WHEEL_DELTA)

    def press(self, chord: Chord) -> None:
        keys = keyboard.keys_of(chord, windows.thread_of(user32.GetForegroundWindow()))
        if keys is None:
            self.write(chord.key)
            return
        with _keys_down(keys):
            pass
        windows.catch_up(user32.GetForegroundWindow())  # the key may bring up a window, which is checked next

    def write(self, text: str) -> None:
        units = keyboard.utf16_units(text)
        _send(*(_key(0, unit, KEYEVENTF_UNICODE | up) for unit in units for up in (0, KEYEVENTF_KEYUP)))

    def finish(self, target: Window) -> str | None:
        return None
