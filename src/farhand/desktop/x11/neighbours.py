"""The kinds of program that a second pointer and keyboard can harm.

Chromium takes keys only from the newest master keyboard, so it ignores the person's while ours exists.
Qt 6 can crash when a pair is removed. Both give themselves away by a hidden window.
GTK 3 crashes when a pair is removed while it is in use, as it is by an open menu.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from farhand.desktop.protocol import Window
from farhand.desktop.x11 import windows
from farhand.desktop.x11.connection import GONE, Connection


class Neighbours(NamedTuple):
    """By process name."""

    chromium: list[str]
    qt6: list[str]


def _has_loaded(library: bytes, pid: int | None) -> bool:
    with suppress(OSError):
        return bool(re.search(library, Path(f"/proc/{pid}/maps").read_bytes()))
    return False


def find(x: Connection) -> Neighbours:
    found = Neighbours([], [])
    for window in x.core.QueryTree(x.root).reply().children:
        with suppress(*GONE):
            title = x.data(window, "WM_NAME").lower()
            if title.startswith(b"chromium clipboard"):
                found.chromium.append(windows.describe(x, window).process)
            elif title.startswith(b"qt selection owner") and not _has_loaded(
                b"libQt5Gui", windows.pid_of(x, window)
            ):
                found.qt6.append(windows.describe(x, window).process)
    return found


def gtk_popup(x: Connection) -> Window | None:
    """Chromium loads GTK too, but draws its own menus."""
    chromium = find(x).chromium
    others = (popup for popup in windows.popups(x) if popup.process not in chromium)
    return next((each for each in others if _has_loaded(b"libgtk-[34]", each.pid)), None)


def pretend_focus(x: Connection, window: Window) -> None:
    """Chromium closes a menu or a list of options when its window is not active, as it is not once our
    pointer has gone. So it is told that it has the focus, which also keeps it from asking for that."""
    with suppress(*GONE):
        if window.process in find(x).chromium and x.data(window.id, "WM_STATE"):
            x.send_focus(window.id, True)


def end_pretence(x: Connection) -> bool:
    """False if there is no window that it could apply to."""
    if not (chromium := find(x).chromium):
        return False
    listed = [window.id for window in windows.listed(x) if window.process in chromium]
    with x.alone():
        unfocused = set(listed).difference(windows.around_focus(x))
        for window in unfocused:
            x.send_focus(window, False)
            x.send_crossing(window, 0, 0, is_inside=False)  # a pointer inside also makes it active
    return bool(unfocused)
