"""What a back end provides. Points and boxes here are in the desktop's own pixels."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

from farhand.desktop.geometry import Box, Point
from farhand.desktop.keys import Chord
from farhand.errors import FarhandError
from farhand.text import visible

Button = Literal["left", "middle", "right"]
Device = Literal["pointer", "keyboard"]
Kind = Literal["move", "click", "grip", "scroll", "keys"]
"""Of input. `click` is one click of the left button, and `grip` is any other use of a button."""

CHOICE_SECONDS = 1
"""For this long after the person's click or shortcut, a move of the focus may be their doing."""

USE_REAL_MODE = (
    "The person can run `farhand config set input_mode real`, which borrows their mouse and keyboard."
)
USE_OWN_MODE = (
    "The person can run `farhand config set input_mode own`, which gives you a desktop where this works."
)
UNDER_WAYLAND = (
    "Control of the person's desktop does not work under Wayland. They can give the agent a desktop of its "
    "own with `farhand config set input_mode own`, or sign in to an X11 (Xorg) session."
)
USE_COMPUTER_WINDOW = "To raise, move, resize, minimise, restore or close a window, use computer_window."


class DesktopError(FarhandError):
    """The desktop cannot be seen, or cannot take this input."""

    code = "FARHAND_DESKTOP"

    def __init__(self, message: str, fix: str | None = None) -> None:
        super().__init__(message)
        self.fix = fix
        """A command line that a person can copy, where one exists."""


def device_for(kind: Kind) -> Device:
    return "keyboard" if kind == "keys" else "pointer"


@dataclass(frozen=True)
class Window:
    """A top-level window."""

    id: int
    title: str
    box: Box
    programs: tuple[str, ...]
    """Every name that its process goes by, the usual one first, then those of a process embedded in it."""
    pid: int | None = None
    is_minimised: bool = False

    @property
    def process(self) -> str:
        return self.programs[0] if self.programs else "an unknown process"

    def __str__(self) -> str:
        return visible(f'"{self.title}" ({self.process})')


def is_same(one: Window | None, other: Window | None) -> bool:
    """Whatever has become of its title or its box."""
    return (one and one.id) == (other and other.id)


class InputDevices(Protocol):
    """A mouse and a keyboard, for the length of one action. No method leaves anything held down."""

    def key_target(self, pointer: Point) -> Window | None:
        """The window that keys would reach, with the agent's pointer there."""

    def grabbers(self, device: Device) -> list[Window]:
        """If a program takes all input of that device, wherever it is aimed: the windows that may be its."""

    def vet(self, window: Window | None, point: Point, kind: Kind) -> str | None:
        """Raise if this input cannot go there; give a warning if the window is known to ignore it."""

    def move(self, point: Point) -> None: ...

    def modifying(self, modifiers: Sequence[str]) -> AbstractContextManager[None]:
        """Keep these modifier keys down, for the pointer's input."""

    def holding(self, button: Button, nth: int = 1) -> AbstractContextManager[None]:
        """Keep a button down, as the `nth` press of a multiple click."""

    def turn_wheel(self, right: int, down: int) -> None:
        """Turn one wheel by one notch: one argument is 1 or -1, and the other is 0."""

    def press(self, chord: Chord) -> None: ...

    def write(self, text: str) -> None:
        """Type a few printable characters."""

    def finish(self, target: Window) -> str | None:
        """Called once the target has caught up. Gives a warning if what the input did will not last."""


class WindowManager(Protocol):
    """Each method only asks. The caller looks at what came of it."""

    def activate(self, window: Window) -> None:
        """Raise it, and give it the keyboard."""

    def lift(self, window: Window) -> None:
        """Raise it, and leave the keyboard where it is."""

    def place(self, window: Window, box: Box) -> None: ...

    def minimise(self, window: Window) -> None: ...

    def restore(self, window: Window) -> None:
        """Show it if it is minimised. Otherwise, if it is maximised, give it its former size."""

    def close(self, window: Window) -> None:
        """As its close button would: the program may ask about unsaved work."""


class Sentry(Protocol):
    """Stands by the person's keyboard while `watch.py` decides whose doing a change is."""

    def wait(self) -> None:
        """Until something may have changed, and never for long."""

    def look(self) -> Window | None:
        """Take in what has happened, and give the window that has the person's keyboard."""

    def person_chose(self, window: Window | None) -> bool:
        """Whether the person has just done something that would move the focus there."""

    def is_shown(self, window: Window) -> bool: ...

    def give_back(self, window: Window) -> None:
        """Ask for the focus to return there."""

    def admit_keys(self, window: Window | None) -> None:
        """Let the person's keys go to this window. Where the platform can, hold back those for any other."""

    def undo_grabs(self, pids: Collection[int]) -> list[str]:
        """End any hold that these processes have taken on the person's devices, and say what was found."""


class Desktop(Protocol):
    @property
    def manager(self) -> WindowManager: ...

    def bounds(self) -> Box:
        """The box around all monitors."""

    def windows(self) -> list[Window]:
        """Those that a person would switch between, the topmost first."""

    def window_at(self, point: Point) -> Window | None: ...

    def foreground(self) -> Window | None:
        """The window that has the person's keyboard."""

    def lineage(self, window: Window) -> list[int]:
        """The id of its process, then those of that one's ancestors, as far as they are known."""

    def catch_up(self, window: Window) -> bool:
        """Give a window time to handle its input. False if it does not respond."""

    def withdraw(self) -> None:
        """Remove what virtual input keeps on the desktop between actions, if that is safe."""

    def devices(self, *, virtual: bool) -> AbstractContextManager[InputDevices]: ...

    def sentry(self) -> AbstractContextManager[Sentry]:
        """It takes over the events of this `Desktop`, so open one just for it."""
