"""Noticing changes to a file, or to a folder and the files directly in it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from farhand.errors import FarhandError
from farhand.workspace.files import Files, Target

POLL_SECONDS = 1.0
_ENTRIES_PER_POLL = 2000
"""A larger folder is asked about less often."""


async def _state(files: Files, target: Target) -> set[object]:
    snapshot = await files.snapshot(target.place)
    [look] = await snapshot.host.look([target.place.path])
    entries = await files.list(target) if look.stat and look.stat.kind == "directory" else []
    return {look, *entries}


async def changes(files: Files, target: Target) -> AsyncIterator[None]:
    """Yield once when the watch is in place, then after each change. A lost link is waited out."""
    seen = await _state(files, target)
    yield
    while True:
        await asyncio.sleep(POLL_SECONDS * (1 + len(seen) // _ENTRIES_PER_POLL))
        with suppress(FarhandError):
            before, seen = seen, await _state(files, target)
            if seen != before:
                (await files.snapshot(target.place)).forget()
                yield
