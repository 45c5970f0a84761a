"""What `computer_window` asks of the window manager, and what is seen to come of it."""

import time
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from farhand import limits
from farhand.desktop.geometry import Box, Frame, Point
from farhand.desktop.polling import comes_true
from farhand.desktop.protocol import Desktop, Window
from farhand.errors import InputError

WindowAction = Literal["raise", "move", "resize", "minimise", "restore", "close"]

_ANSWER_SECONDS = 2
_ANIMATION_STEP_SECONDS = 0.06


@dataclass(frozen=True)
class Arrangement:
    """In screenshot pixels. A move or a resize keeps whatever it is not given."""

    action: WindowAction
    id: int
    x: int | None = None
    y: int | None = None
    width: int | None = None
    height: int | None = None

    def __post_init__(self) -> None:
        if self.action not in get_args(WindowAction):
            raise InputError(f"The action must be one of: {', '.join(get_args(WindowAction))}.")
        if self.action == "move" and self.x is None and self.y is None:
            raise InputError("A move needs x, y or both.")
        if self.action == "resize" and self.width is None and self.height is None:
            raise InputError("A resize needs width, height or both.")
        if self._given and self.action not in ("move", "resize"):
            raise InputError(f"Only move and resize take {' and '.join(self._given)}.")
        for name, value in self._given.items():
            least = -limits.WINDOW_PIXELS if name in ("x", "y") else 1
            if not least <= value <= limits.WINDOW_PIXELS:
                raise InputError(f"{name} must be from {least} to {limits.WINDOW_PIXELS}.")

    @property
    def _given(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in Box._fields if getattr(self, name) is not None}

    @property
    def summary(self) -> str:
        details = ", ".join(f"{name}={value}" for name, value in self._given.items())
        return f"{self.action} window {self.id}" + f" to {details}" * bool(details)

    def box_for(self, window: Window, frame: Frame) -> Box:
        """In the desktop's pixels."""
        wanted = frame.enlarged(frame.box_to_image(window.box)._replace(**self._given))
        box = window.box._replace(**{name: getattr(wanted, name) for name in self._given})
        nearest = Point(max(box.x, frame.bounds.x), max(box.y, frame.bounds.y))
        if not (box.holds(nearest) and frame.bounds.holds(nearest)):
            raise InputError(f"That would put {window} off the screen.")
        return box


class Outcome(NamedTuple):
    window: Window | None
    """As it is now. None once it has closed."""
    opened: list[Window]
    warning: str | None


def find(desktop: Desktop, window_id: int) -> Window:
    for window in desktop.windows():
        if window.id == window_id:
            return window
    raise InputError(f"No window has the id {window_id}. It may have closed: see computer_windows.")


def arrange(desktop: Desktop, window: Window, how: Arrangement, frame: Frame, *, may_focus: bool) -> Outcome:
    manager, action = desktop.manager, how.action
    box = how.box_for(window, frame) if action in ("move", "resize") else window.box
    known = {each.id for each in desktop.windows()}

    def look() -> Outcome:
        listed = desktop.windows()
        now = next((each for each in listed if each.id == window.id), None)
        return Outcome(now, [each for each in listed if each.id not in known], None)

    def has_answered() -> bool:
        now, opened, _ = look()
        if now is None or action == "close":
            return now is None or bool(opened)
        return now.is_minimised == (action == "minimise") and (box == window.box or now.box != window.box)

    def is_at_rest() -> bool:
        before = look().window
        time.sleep(_ANIMATION_STEP_SECONDS)
        return look().window == before

    if action == "close":
        manager.close(window)
    elif action == "minimise":
        manager.minimise(window)
    elif action == "restore" or window.is_minimised:
        manager.restore(window)
    if action == "raise":
        (manager.activate if may_focus else manager.lift)(window)
    elif action in ("move", "resize"):
        manager.place(window, box)
    desktop.catch_up(window)
    has_obeyed = comes_true(has_answered, _ANSWER_SECONDS)
    comes_true(is_at_rest, _ANSWER_SECONDS)
    outcome = look()
    if action == "close" and outcome.window:
        return outcome._replace(warning=f"{window} is still open. It may be asking about unsaved work.")
    return outcome if has_obeyed else outcome._replace(warning=f"{window} did not {action}.")
