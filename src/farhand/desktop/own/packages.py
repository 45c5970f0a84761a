"""The programs that the agent's desktop is made of, and how to get those that are missing."""

import shutil
import sys

from farhand.desktop.protocol import DesktopError

_PROGRAMS = ("Xvfb", "openbox", "dbus-daemon")
_PACKAGES = {  # for each package manager: its command, and the package of each program
    "apt-get": ("sudo apt-get install", ("xvfb", "openbox", "dbus")),
    "dnf": ("sudo dnf install", ("xorg-x11-server-Xvfb", "openbox", "dbus-daemon")),
    "pacman": ("sudo pacman -S", ("xorg-server-xvfb", "openbox", "dbus")),
    "apk": ("sudo apk add", ("xvfb", "openbox", "dbus")),
}


def require() -> None:
    if not sys.platform.startswith("linux"):
        raise DesktopError('input_mode "own" works only on Linux. On Windows, set it to virtual or real.')
    if missing := [program for program in _PROGRAMS if not shutil.which(program)]:
        command, packages = _PACKAGES[next(filter(shutil.which, _PACKAGES), "apt-get")]
        fix = " ".join([command, *(packages[_PROGRAMS.index(program)] for program in missing)])
        raise DesktopError(
            f"The agent's own desktop needs {' and '.join(missing)}, which this machine lacks. "
            f"Install it with:\n  {fix}",
            fix,
        )
