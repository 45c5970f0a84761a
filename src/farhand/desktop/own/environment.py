"""What makes a program start on the agent's desktop, and not in an instance that the person has open.

A program finds its running instance through the display, the session bus, a socket in the runtime folder or
a lock among its settings. So each of those is the desktop's own. The home folder stays the person's, since
that is where the files to work on are.
"""

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from farhand import store
from farhand.desktop.launching import without_keys

_OF_THE_PERSONS_SESSION = re.compile(
    r"(WAYLAND|DBUS_SESSION|DBUS_STARTER|AT_SPI|DESKTOP|GNOME|KDE|KONSOLE|KITTY|WEZTERM|ALACRITTY|HYPRLAND"
    r"|VSCODE|TMUX|CHROME|IBUS|XDG_(SESSION|CURRENT|ACTIVATION))(_.*)?"
    r"|.*_IM_MODULES?|XMODIFIERS|SESSION_MANAGER|SWAYSOCK|I3SOCK|WINDOWID|STY|BROWSER"
    r"|GDK_(DPI_)?SCALE|QT_.*SCALE_FACTORS?"
)


@contextmanager
def profile() -> Iterator[Path]:
    """A folder for programs' settings. It is kept between runs, and serves one desktop at a time."""
    for number in itertools.count(1):
        folder = store.make_folder("desktops", str(number))
        lock = FileLock(folder / ".lock", timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            continue
        try:
            yield folder
        finally:
            lock.release()
        return


def variables(profile: Path, runtime: Path) -> dict[str, str]:
    """All but `DISPLAY`."""
    (profile / "firefox").mkdir(exist_ok=True)
    kept = without_keys(os.environ).items()
    shared_data = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    persons_data = os.environ.get("XDG_DATA_HOME") or store.expand("~/.local/share")
    return {name: value for name, value in kept if not _OF_THE_PERSONS_SESSION.fullmatch(name)} | {
        "XAUTHORITY": str(runtime / "Xauthority"),
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={runtime / 'bus'}",
        "XDG_RUNTIME_DIR": str(runtime),
        **{f"XDG_{kind.upper()}_HOME": str(profile / kind) for kind in ("config", "data", "state", "cache")},
        "XDG_DATA_DIRS": f"{persons_data}:{shared_data}",  # their fonts and programs, to read
        "XRE_PROFILE_PATH": str(profile / "firefox"),  # which would keep it in the home folder
        "XDG_SESSION_TYPE": "x11",
        "GDK_BACKEND": "x11",
        "QT_QPA_PLATFORM": "xcb",
        "NO_AT_BRIDGE": "1",
    }
