"""XTEST input: through the person's pointer and keyboard, or through the agent's own."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import cached_property

from xcffib import xinput

from farhand.desktop.geometry import Box, Point
from farhand.desktop.keys import Chord
from farhand.desktop.protocol import (
    USE_COMPUTER_WINDOW,
    USE_OWN_MODE,
    Button,
    DesktopError,
    Device,
    Kind,
    Window,
    is_same,
)
from farhand.desktop.x11 import frames, grabs, neighbours, pair, waiting, windows
from farhand.desktop.x11.connection import GONE, Connection
from farhand.desktop.x11.keyboard import Keyboard
from farhand.text import visible

_BUTTON_PRESS, _BUTTON_RELEASE, _MOTION = 4, 5, 6
_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_WHEEL = {(0, -1): 4, (0, 1): 5, (-1, 0): 6, (1, 0): 7}


class RealDevices:
    def __init__(self, person: Connection, own: Connection, at_the_end: ExitStack) -> None:
        self._at_the_end = at_the_end
        self._person = person
        self._own = own
        self._point = Point(0, 0)
        self._has_pressed = False

    @cached_property
    def _keyboard(self) -> Keyboard:
        keyboard = Keyboard(self._person, self._own, self._catch_up, self._vet_key)
        return self._at_the_end.enter_context(closing(keyboard))

    def _catch_up(self) -> None:
        if (target := self.key_target(self._point)) and not waiting.for_program(self._person, target.id):
            raise DesktopError(f"{target} is not responding, so what it was sent may be incomplete or wrong.")

    def key_target(self, pointer: Point) -> Window | None:
        return windows.focused(self._person)

    def grabbers(self, device: Device) -> list[Window]:
        """X11 does not say who holds a grab. It is nearly always a program that shows a menu."""
        devices = self._existing_pair()
        if not devices or not grabs.is_grabbed(self._person, getattr(devices, device)):
            return []
        popups = windows.popups(self._person)
        if popups or self._has_pressed:  # a press makes a grab of its own, for the window that got it
            return popups
        return [Window(0, f"a program that holds the {device}", Box(0, 0, 0, 0), ())]

    def _existing_pair(self) -> pair.Pair | None:
        return pair.PERSONS

    def vet(self, window: Window | None, point: Point, kind: Kind) -> str | None:
        return None

    def _vet_key(self, code: int, modifiers: int) -> None:
        """Raise if this key must not be pressed."""

    def move(self, point: Point) -> None:
        self._own.fake(_MOTION, 0, *point)
        self._point = point
        # A window manager may have frozen the pointer while it looks at the last press.
        if not waiting.for_pointer(self._own, point):
            raise DesktopError("The pointer cannot go there: no monitor shows it, or the pointer is held.")

    def modifying(self, modifiers: Sequence[str]) -> AbstractContextManager[None]:
        return self._keyboard.holding(modifiers)

    def holding(self, button: Button, nth: int = 1) -> AbstractContextManager[None]:
        return self._pressed(_BUTTONS[button])

    def turn_wheel(self, right: int, down: int) -> None:
        with self._pressed(_WHEEL[right, down]):
            pass

    @contextmanager
    def _pressed(self, button: int) -> Iterator[None]:
        self._has_pressed = True
        try:
            self._push(button)
            yield
        finally:
            self._own.fake(_BUTTON_RELEASE, button)

    def _push(self, button: int) -> None:
        self._own.fake(_BUTTON_PRESS, button)

    def press(self, chord: Chord) -> None:
        self._keyboard.press(chord)

    def write(self, text: str) -> None:
        self._keyboard.write(text)

    def finish(self, target: Window) -> str | None:
        return None


class VirtualDevices(RealDevices):
    """The keyboard is never given a focus: a window manager would take that for the person's."""

    _is_dragging = False
    _borrower: Window | None = None

    @cached_property
    def _pair(self) -> pair.Pair:
        """Made at the first move, so that an action that is refused leaves none behind."""
        return self._at_the_end.enter_context(pair.borrowed(self._person, self._own))

    def _existing_pair(self) -> pair.Pair | None:
        return pair.find(self._person)

    def key_target(self, pointer: Point) -> Window | None:
        return windows.at(self._person, pointer)

    def vet(self, window: Window | None, point: Point, kind: Kind) -> str | None:
        if kind != "move" and not self._is_dragging and (part := frames.part_at(self._person, point, kind)):
            raise DesktopError(
                f"That is {part}, where the window manager would act with the person's own pointer and "
                f"keyboard, so it takes no virtual input. {USE_COMPUTER_WINDOW}"
            )
        return self._warning

    @cached_property
    def _warning(self) -> str | None:
        return pair.warning(self._person)

    def _vet_key(self, code: int, modifiers: int) -> None:
        x = self._person
        outermost = windows.nested_at(x, self._point)[:1]
        with suppress(*GONE):
            if grabs.is_shortcut(x, self._pair.keyboard, [x.root, *outermost], code, modifiers):
                raise DesktopError(
                    "That is a shortcut of the window manager or the desktop, which would act on the "
                    f"person's window, so it was not pressed. {USE_COMPUTER_WINDOW}"
                )

    def move(self, point: Point) -> None:
        pair.unfocus(self._own, self._pair)
        super().move(point)

    @cached_property
    def _keyboard(self) -> Keyboard:
        # Tk takes keys once it sees a pointer enter, which the server hides if the person's is there already.
        target, hovered = self.key_target(self._point), windows.under_pointer(self._person)
        if target and is_same(target, hovered):
            self._own.send_crossing(target.id, *self._point, is_inside=True)
        return super()._keyboard

    @contextmanager
    def holding(self, button: Button, nth: int = 1) -> Iterator[None]:
        self._is_dragging = True
        with super().holding(button, nth):
            yield
        self._is_dragging = False

    def _push(self, button: int) -> None:
        """Catch the press ahead of each grab that the window manager may have, and replay it past that."""
        own, device, kind = self._own, self._pair.pointer, xinput.GrabType.Button
        around = [own.root, *windows.nested_at(self._person, self._point)]
        if target := self._lend_pair():
            around = around[: around.index(target.id) + 1] if target.id in around else around
        for window in around:
            grabs.intercept(own, device, window, kind, button)
        super()._push(button)
        for window in around:
            grabs.replay(own, device)
            grabs.stop_intercepting(own, device, window, kind, button)

    def press(self, chord: Chord) -> None:
        waiting.for_window_manager(self._person)  # which lets go of its shortcuts while it reloads a keymap
        self._lend_pair()
        super().press(chord)

    def finish(self, target: Window) -> str | None:
        """Beside Chromium the pair is about to go, so the program must be done with it."""
        chromium, qt6 = neighbours.find(self._person)
        if not chromium or qt6:
            return None
        waiting.until_idle(self._person, target)
        if not (menu := pair.fragile_menu(self._person)):
            return None
        return (
            f"A menu of {visible(menu.process)} opened, and was closed again: it cannot stay open without "
            f"harm while {visible(chromium[0])} is running. Use the item's shortcut instead. {USE_OWN_MODE}"
        )

    def _lend_pair(self) -> Window | None:
        """To the window under the pointer, which is given."""
        target = windows.at(self._person, self._point)
        if target and not is_same(target, self._borrower):
            self._borrower = target
            self._at_the_end.enter_context(pair.lent(self._own, self._pair, target.id))
            neighbours.pretend_focus(self._person, target)
        return target
