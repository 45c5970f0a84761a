"""Standing by the person's keyboard on Windows, where it can only be looked at. No key is held back."""

import time
from collections.abc import Collection

from farhand.desktop.protocol import CHOICE_SECONDS, Window
from farhand.desktop.win32 import windows
from farhand.desktop.win32.api import user32

_LOOK_SECONDS = 0.02
_CHOOSING_KEYS = (0x01, 0x02, 0x04, 0x12, 0x5B, 0x5C)
"""The three mouse buttons, alt and the two Windows keys."""
_IS_OR_WAS_DOWN = 0x8001


def _is_choosing() -> bool:
    """Each key is asked, since that clears its note of having been pressed."""
    return sum(user32.GetAsyncKeyState(key) & _IS_OR_WAS_DOWN for key in _CHOOSING_KEYS) > 0


class Win32Sentry:
    def __init__(self) -> None:
        _is_choosing()
        self._chose_at = -float("inf")

    def wait(self) -> None:
        time.sleep(_LOOK_SECONDS)

    def look(self) -> Window | None:
        front = windows.describe(user32.GetForegroundWindow())
        if _is_choosing():
            self._chose_at = time.monotonic()
        return front

    def person_chose(self, window: Window | None) -> bool:
        return time.monotonic() - self._chose_at < CHOICE_SECONDS

    def is_shown(self, window: Window) -> bool:
        return bool(user32.IsWindowVisible(window.id) and not user32.IsIconic(window.id))

    def give_back(self, window: Window) -> None:
        """Windows may refuse, since we are not in the foreground."""
        user32.SetForegroundWindow(window.id)

    def admit_keys(self, window: Window | None) -> None:
        pass

    def undo_grabs(self, pids: Collection[int]) -> list[str]:
        """Only the foreground window can hold the mouse, and none the keyboard."""
        return []
