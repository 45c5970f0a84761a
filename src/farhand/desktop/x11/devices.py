"""XTEST input: through the person's pointer and keyboard, or through the agent's own."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property

from xcffib import xinput, xproto

from farhand.desktop.geometry import Point
from farhand.desktop.keys import Chord
from farhand.desktop.protocol import Button, DesktopError, Device, Window
from farhand.desktop.x11 import pair, waiting, windows
from farhand.desktop.x11.connection import GONE, Connection
from farhand.desktop.x11.keyboard import Keyboard

_BUTTON_PRESS, _BUTTON_RELEASE, _MOTION = 4, 5, 6
_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_WHEEL = {(0, -1): 4, (0, 1): 5, (-1, 0): 6, (1, 0): 7}
_ANY_MODIFIERS = [xinput.ModifierMask.Any]


class RealDevices:
    def __init__(self, person: Connection, own: Connection, at_the_end: ExitStack) -> None:
        self._at_the_end = at_the_end
        self._person = person
        self._own = own
        self._point = Point(0, 0)

    @cached_property
    def _keyboard(self) -> Keyboard:
        return self._at_the_end.enter_context(closing(Keyboard(self._person, self._own, self._catch_up)))

    def _catch_up(self) -> None:
        if (target := self.key_target(self._point)) and not waiting.for_program(self._person, target.id):
            raise DesktopError(f"{target} is not responding, so what it was sent may be incomplete or wrong.")

    def key_target(self, pointer: Point) -> Window | None:
        return windows.focused(self._person)

    def vet(self, window: Window, device: Device) -> str | None:
        return None

    def move(self, point: Point) -> None:
        self._own.fake(_MOTION, 0, *point)
        found = self._own.core.QueryPointer(self._own.root).reply()
        if Point(found.root_x, found.root_y) != point:
            raise DesktopError("The pointer cannot go there: no monitor shows it, or the pointer is held.")
        self._point = point

    @contextmanager
    def holding(self, button: Button, nth: int = 1) -> Iterator[None]:
        try:
            self._push(_BUTTONS[button])
            yield
        finally:
            self._own.fake(_BUTTON_RELEASE, _BUTTONS[button])

    def turn_wheel(self, right: int, down: int) -> None:
        try:
            self._push(_WHEEL[right, down])
        finally:
            self._own.fake(_BUTTON_RELEASE, _WHEEL[right, down])

    def _push(self, button: int) -> None:
        self._own.fake(_BUTTON_PRESS, button)

    def press(self, chord: Chord) -> None:
        self._keyboard.press(chord)

    def write(self, text: str) -> None:
        self._keyboard.write(text)


class VirtualDevices(RealDevices):
    """The keyboard is never given a focus: a window manager would take that for the person's."""

    @cached_property
    def _pair(self) -> pair.Pair:
        """Made at the first move, so that an action that is refused leaves none behind."""
        return self._at_the_end.enter_context(pair.borrowed(self._person, self._own))

    def key_target(self, pointer: Point) -> Window | None:
        return windows.at(self._person, pointer)

    def vet(self, window: Window, device: Device) -> str | None:
        return self._warning

    @cached_property
    def _warning(self) -> str | None:
        return pair.warning(self._person)

    def move(self, point: Point) -> None:
        # A program may have focused our keyboard, and keys would then go to a window that was not checked.
        if self._own.xinput.XIGetFocus(self._pair.keyboard).reply().focus != xproto.InputFocus.PointerRoot:
            self._own.xinput.XISetFocus(xproto.InputFocus.PointerRoot, 0, self._pair.keyboard)
        super().move(point)

    @cached_property
    def _keyboard(self) -> Keyboard:
        # Tk takes keys once it sees a pointer enter, which the server hides if the person's is there already.
        target, hovered = self.key_target(self._point), windows.under_pointer(self._person)
        if target and hovered and target.id == hovered.id:
            with suppress(*GONE):
                self._own.send_enter(target.id, *self._point)
        return super()._keyboard

    def _push(self, button: int) -> None:
        """Catch the press ahead of the window manager's click-to-focus grab, and replay it past that."""
        xi, device = self._own.xinput, self._pair.pointer
        target = windows.at(self._person, self._point)
        window = target.id if target else self._own.root
        kind, frozen, running = xinput.GrabType.Button, xinput.GrabMode22.Sync, xinput.GrabMode22.Async
        events = [xinput.XIEventMask.ButtonPress]
        with suppress(*GONE):
            xi.XIPassiveGrabDevice(
                0, window, 0, button, device, 1, 1, kind, frozen, running, False, events, _ANY_MODIFIERS
            ).reply()
        super()._push(button)
        xi.XIAllowEvents(0, device, xinput.EventMode.ReplayDevice, 0, 0, is_checked=True).check()
        with suppress(*GONE):
            xi.XIPassiveUngrabDevice(window, button, device, 1, kind, _ANY_MODIFIERS, is_checked=True).check()
