"""Which windows must get no input, and when none may."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath

from farhand.desktop.protocol import Window
from farhand.errors import RefusedError
from farhand.gate.pending import approval_is_pending

_HARNESS_TITLE = re.compile(r"(^|— )DeepSeek Harness\b")
_SCREEN_LOCKER = re.compile(
    r"lockapp|logonui|(i3|s|x|xsecure|xtr)lock|light-locker|kscreenlocker_greet|.*screensaver(-dialog|-auth)?"
)


def _plain(program: str) -> str:
    """A Windows path takes both kinds of slash."""
    return PureWindowsPath(program.strip()).name.casefold().removesuffix(".exe")


def check(window: Window | None, blocked_processes: Iterable[str]) -> None:
    """Raise unless input may go to `window` now. None is the bare desktop."""
    if approval_is_pending():
        raise RefusedError("Input is refused while an approval is waiting for the person's answer.")
    if window is None:
        return
    programs, blocked = set(map(_plain, window.programs)), set(map(_plain, blocked_processes))
    if found := programs & blocked:
        raise RefusedError(
            f"Input to {window} is refused: {min(found)} is in blocked_processes. Do not try another way."
        )
    if blocked and not programs:
        raise RefusedError(f"Input to {window} is refused: it could be one of blocked_processes.")
    if _HARNESS_TITLE.search(window.title):
        raise RefusedError(f"Input to {window} is refused: it is the harness, which only the person may use.")
    if any(map(_SCREEN_LOCKER.fullmatch, programs)):
        raise RefusedError("The screen is locked. Ask the person to unlock it.")
