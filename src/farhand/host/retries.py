"""When to log in again by ourselves, for a watcher or a poller, after a login has failed.

A call that a person or a model makes always tries at once. Nothing else is ever repeated.
"""

import re

from farhand.errors import ConnectError, FailureKind

SOON_SECONDS = 3.0
MUCH_LATER_SECONDS = 600.0

_NO_LOGIN_TRIED = {
    FailureKind.UNKNOWN_NAME,
    FailureKind.REFUSED,
    FailureKind.UNREACHABLE,
    FailureKind.TIMEOUT,
    FailureKind.OFFLINE,
    FailureKind.CONTAINER,
}
_MAY_PASS = {FailureKind.OTHER, FailureKind.LOGIN_SCRIPT, FailureKind.ENTER}
"""These are known neither to last nor to pass."""
_OUT_OF_REACH = re.compile(r"ssh: (connect to|Could not resolve)")


def pause_after(kind: FailureKind, failures: int) -> float:
    """Seconds to wait after that many in a row. Repeating a rejected login gets an address banned."""
    if kind in _NO_LOGIN_TRIED:
        return SOON_SECONDS
    if kind in _MAY_PASS:
        return min(SOON_SECONDS * 2.0 ** min(failures - 1, 20), MUCH_LATER_SECONDS)
    return MUCH_LATER_SECONDS


def pause_while_resuming(error: ConnectError, failures: int) -> float | None:
    """The same while something waits for its link. None if there is no point in trying again."""
    is_jump_out_of_reach = error.kind == FailureKind.JUMP and _OUT_OF_REACH.search(str(error))
    if error.kind in _NO_LOGIN_TRIED | _MAY_PASS or is_jump_out_of_reach:
        return min(0.2 * 2.0 ** min(failures, 9), SOON_SECONDS)
    return None
