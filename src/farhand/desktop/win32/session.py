"""Whether this Windows session is on a screen, unlocked, and showing the person's own desktop."""

from ctypes import POINTER, create_unicode_buffer, sizeof
from ctypes.wintypes import DWORD

from farhand.desktop.protocol import DesktopError
from farhand.desktop.win32.api import SessionInfo, user32, wtsapi32

DESKTOP_READOBJECTS, UOI_NAME = 1, 2
WTS_CURRENT_SESSION, WTS_SESSION_INFO_EX = 0xFFFFFFFF, 25
WTS_ACTIVE, WTS_SESSIONSTATE_LOCK = 0, 0


def information() -> SessionInfo | None:
    """None if Windows does not tell."""
    found = POINTER(SessionInfo)()
    if not wtsapi32.WTSQuerySessionInformationW(
        None, WTS_CURRENT_SESSION, WTS_SESSION_INFO_EX, found, DWORD()
    ):
        return None
    try:
        return SessionInfo.from_buffer_copy(found.contents)
    finally:
        wtsapi32.WTSFreeMemory(found)


def input_desktop() -> str:
    """Its name; empty for the sign-in screen's and the elevation prompt's, which cannot be opened."""
    name = create_unicode_buffer(256)
    if desktop := user32.OpenInputDesktop(0, False, DESKTOP_READOBJECTS):
        user32.GetUserObjectInformationW(desktop, UOI_NAME, name, sizeof(name), None)
        user32.CloseDesktop(desktop)
    return name.value


def require_usable() -> None:
    """Both are asked: a locked session can still have the ordinary input desktop."""
    session = information()
    if session and session.state != WTS_ACTIVE:
        raise DesktopError(
            "This session is not on a screen, as after a Remote Desktop window is closed. "
            "Ask the person to sign in to it again."
        )
    if session and session.flags == WTS_SESSIONSTATE_LOCK:
        raise DesktopError("The screen is locked. Ask the person to unlock it.")
    if input_desktop().casefold() != "default":
        raise DesktopError(
            "The screen is locked, an elevation prompt is showing, or this session has no desktop. "
            "Ask the person to unlock it or to answer the prompt."
        )
