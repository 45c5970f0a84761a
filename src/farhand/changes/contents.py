"""The kept contents of files, in `$FARHAND_HOME/changes/contents`. Each is stored once, under its hash."""

import os
from pathlib import Path

from farhand import store
from farhand.changes import location
from farhand.changes.entries import content_id


def folder() -> Path:
    return location.folder() / "contents"


def keep(data: bytes) -> str:
    """Gives its id."""
    name = content_id(data)
    try:
        os.utime(folder() / name)  # what was used lately is not swept, though no change set names it yet
    except OSError:
        store.write_atomically(location.make_folder("contents") / name, data)
    return name


def has(name: str) -> bool:
    return (folder() / name).exists()


def find(name: str) -> bytes | None:
    """None also if it is damaged."""
    data = store.read(folder() / name)
    return data if data is not None and content_id(data) == name else None
