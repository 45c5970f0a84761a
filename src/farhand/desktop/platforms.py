"""Which back end this machine needs."""

import os
import sys
from contextlib import AbstractContextManager

from farhand.desktop.protocol import UNDER_WAYLAND, Desktop, DesktopError


def require_xcb() -> None:
    try:
        import xcffib  # noqa: F401
    except OSError:
        raise DesktopError("Desktop control needs libxcb. On Debian or Ubuntu, install libxcb1.") from None


def _require_x11() -> None:
    if sys.platform == "darwin":
        raise DesktopError("Desktop control does not work on macOS. It needs Windows or Linux.")
    if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
        raise DesktopError(UNDER_WAYLAND)
    if not os.environ.get("DISPLAY"):
        raise DesktopError(
            "There is no display to control: DISPLAY is not set. Start Farhand from a desktop session, or "
            "give the agent a desktop of its own with `farhand config set input_mode own`. "
            "An MCP client may have to be told to pass on DISPLAY and XAUTHORITY."
        )
    require_xcb()


def open_desktop() -> AbstractContextManager[Desktop]:
    """The person's."""
    if os.name == "nt":
        from farhand.desktop.win32.desktop import connect
    else:
        _require_x11()
        from farhand.desktop.x11.desktop import connect
    return connect()


def has_second_pair() -> bool:
    """Whether virtual input has left its pointer and keyboard on the display. Windows needs none."""
    if os.name == "nt":
        return False
    _require_x11()
    from farhand.desktop.x11 import pair

    return pair.exists()


def remove_second_pair() -> None:
    from farhand.desktop.x11 import pair

    pair.remove()
