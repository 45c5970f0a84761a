"""What a back end provides. Points and boxes here are in the desktop's own pixels."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

from farhand.desktop.geometry import Box, Point
from farhand.desktop.keys import Chord
from farhand.errors import FarhandError
from farhand.text import visible

Button = Literal["left", "middle", "right"]
Device = Literal["pointer", "keyboard"]

USE_REAL_MODE = (
    "The person can run `farhand config set input_mode real`, which borrows their mouse and keyboard."
)


class DesktopError(FarhandError):
    """The desktop cannot be seen, or cannot take this input."""

    code = "FARHAND_DESKTOP"


@dataclass(frozen=True)
class Window:
    """A top-level window."""

    id: int
    title: str
    box: Box
    programs: tuple[str, ...]
    """Every name that its process goes by, the usual one first, then those of a process embedded in it."""

    @property
    def process(self) -> str:
        return self.programs[0] if self.programs else "an unknown process"

    def __str__(self) -> str:
        return visible(f'"{self.title}" ({self.process})')


class InputDevices(Protocol):
    """A mouse and a keyboard, for the length of one action. No method leaves anything held down."""

    def key_target(self, pointer: Point) -> Window | None:
        """The window that keys would reach, with the agent's pointer there."""

    def vet(self, window: Window, device: Device) -> str | None:
        """Raise if the window cannot take this input; give a warning if it is known to ignore it."""

    def move(self, point: Point) -> None: ...

    def holding(self, button: Button, nth: int = 1) -> AbstractContextManager[None]:
        """Keep a button down, as the `nth` press of a multiple click."""

    def turn_wheel(self, right: int, down: int) -> None:
        """Turn one wheel by one notch: one argument is 1 or -1, and the other is 0."""

    def press(self, chord: Chord) -> None: ...

    def write(self, text: str) -> None:
        """Type a few printable characters."""


class Desktop(Protocol):
    def bounds(self) -> Box:
        """The box around all monitors."""

    def windows(self) -> list[Window]:
        """Those on screen, the topmost first."""

    def window_at(self, point: Point) -> Window | None: ...

    def foreground(self) -> Window | None:
        """The window that has the person's keyboard."""

    def activate(self, window: Window) -> None:
        """Ask for it to be the foreground window."""

    def catch_up(self, window: Window) -> bool:
        """Give a window time to handle its input. False if it does not respond."""

    def withdraw(self) -> None:
        """Remove what virtual input keeps on the desktop between actions, if that is safe."""

    def devices(self, *, virtual: bool) -> AbstractContextManager[InputDevices]: ...
