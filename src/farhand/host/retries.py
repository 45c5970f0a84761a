"""When to log in again by ourselves, for a watcher or a poller, after a login has failed.

A call that a person or a model makes always tries at once. Repeating a rejected login gets an address banned,
so nothing else repeats one until the server is edited, or some Farhand process has logged in to it.
"""

import hashlib
import math
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from farhand import store
from farhand.errors import ConfigError, ConnectError, FailureKind
from farhand.servers.server import Server
from farhand.ssh.passwords import Passwords

T = TypeVar("T")

SOON_SECONDS = 3.0
_WHILE_OUT_OF_REACH_SECONDS = 2.0
"""A watcher that looks every second is then back within three."""
_LONGEST_SECONDS = 600.0
_MARKS = "failed-logins"
"""A folder with an empty file for each address whose last login failed. Every process sees it."""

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
_ON_THIS_MACHINE = {
    FailureKind.NO_CLIENT,
    FailureKind.CONFIG,
    FailureKind.NO_TAILSCALE,
    FailureKind.TAILSCALE,
}
_JUMP_OUT_OF_REACH = re.compile(r"ssh: (connect to|Could not resolve)")

Pause = Callable[[ConnectError, int], float | None]
"""Seconds to wait after that many failures in a row. None if waiting will not help."""


def _is_out_of_reach(error: ConnectError) -> bool:
    if error.kind == FailureKind.JUMP:
        return _JUMP_OUT_OF_REACH.search(str(error)) is not None
    return error.kind in _NO_LOGIN_TRIED


def pause_while_polling(error: ConnectError, failures: int) -> float | None:
    if _is_out_of_reach(error):
        return _WHILE_OUT_OF_REACH_SECONDS
    if error.kind in _MAY_PASS | _ON_THIS_MACHINE:
        return min(SOON_SECONDS * 2.0 ** min(failures, 20), _LONGEST_SECONDS)
    return None


def pause_while_resuming(error: ConnectError, failures: int) -> float | None:
    """Shorter, since something waits for its link."""
    if _is_out_of_reach(error) or error.kind in _MAY_PASS:
        return min(0.2 * 2.0 ** min(failures, 9), SOON_SECONDS)
    return None


class Failure:
    """A server's last login, which failed."""

    def __init__(
        self,
        server: Server,
        error: ConnectError,
        before: "Failure | None",
        pause: Pause = pause_while_polling,
    ) -> None:
        self.error = error
        self._at = time.monotonic()
        self._set_up = _set_up_of(server)
        self._in_a_row: int = 0
        self._heeds_others: bool = True
        if before and before.error.kind == error.kind:
            # Calls that did not wait their turn, such as a person's, do not lengthen the pause.
            self._in_a_row = before._in_a_row + before._is_due()
            # Another process may get in where this one cannot, as with another ssh-agent.
            self._heeds_others = before._heeds_others and _mark_of(server).exists()
        self._pause = pause(error, self._in_a_row) or math.inf
        with suppress(OSError, ConfigError):
            store.make_folder(_MARKS)
            _mark_of(server).touch()

    def stands(self, server: Server) -> bool:
        """Whether it is too soon for a login that nobody asked for."""
        has_let_another_in = self._heeds_others and not _mark_of(server).exists()
        return not (self._is_due() or has_let_another_in or _set_up_of(server) != self._set_up)

    @property
    def is_fresh_rejection(self) -> bool:
        return self._pause == math.inf and time.monotonic() < self._at + SOON_SECONDS

    def _is_due(self) -> bool:
        return time.monotonic() >= self._at + self._pause


def heeding_rejections(server: Server, log_in: Callable[[], Awaitable[T]]) -> Callable[[], Awaitable[T]]:
    """For a connection's further logins, which serve pollers and callers alike."""
    rejection: Failure | None = None

    async def unless_rejected() -> T:
        nonlocal rejection
        if rejection and rejection.stands(server):
            raise rejection.error.with_traceback(None)
        try:
            return await log_in()
        except ConnectError as error:
            if pause_while_polling(error, 0) is None:
                rejection = Failure(server, error, rejection)
            raise

    return unless_rejected


def note_login(server: Server) -> None:
    """It has let us in, so the watchers and pollers of every process may try again."""
    with suppress(OSError):
        _mark_of(server).unlink()


def _mark_of(server: Server) -> Path:
    return store.folder() / _MARKS / hashlib.sha256(ascii(server.address).encode()).hexdigest()[:24]


def _set_up_of(server: Server) -> object:
    """All that editing it can change."""
    stored = Passwords.load()
    return [(each, stored.servers.get(each.alias), stored.sudo.get(each.alias)) for each in server.route]
