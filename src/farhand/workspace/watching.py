"""Noticing changes to a file, or to a folder and the files directly in it."""

import asyncio
import time
from collections.abc import AsyncIterator

from farhand.errors import ConnectError, FarhandError
from farhand.workspace.files import Files, Target

POLL_SECONDS = 1.0
_ENTRIES_PER_POLL = 2000
"""A larger folder is asked about less often."""
_NEVER_REACHED = ("refused", "timeout", "unreachable", "unknown-name", "offline")
_RETRY_SECONDS = 3.0
_RETRY_LOGIN_SECONDS = 600.0

_quiet_until: dict[str, float] = {}
"""By alias, so that ten open folders do not make ten logins."""


def _pause_after(error: ConnectError) -> float:
    """Seconds until a login that nobody asked for. Repeating a rejected one gets an address banned."""
    return _RETRY_SECONDS if error.kind in _NEVER_REACHED else _RETRY_LOGIN_SECONDS


async def _state(files: Files, target: Target) -> set[object]:
    snapshot = await files.snapshot(target.place)
    [look] = await snapshot.host.look([target.place.path])
    entries = await files.list(target) if look.stat and look.stat.kind == "directory" else []
    return {look, *entries}


async def changes(files: Files, target: Target) -> AsyncIterator[None]:
    """Yield once when the watch is in place, then after each change. A lost link is waited out."""
    alias = target.place.alias
    seen = await _state(files, target)
    yield
    while True:
        await asyncio.sleep(POLL_SECONDS * (1 + len(seen) // _ENTRIES_PER_POLL))
        was_lost = files.has_lost(alias)
        if was_lost and time.monotonic() < _quiet_until.get(alias, 0):
            continue
        try:
            now = await _state(files, target)
            if now != seen or was_lost:  # the pane may be showing the failure
                (await files.snapshot(target.place)).forget()
                seen = now
                yield
        except ConnectError as error:
            _quiet_until[alias] = time.monotonic() + _pause_after(error)
        except FarhandError:
            continue
