"""The folder that holds the change sets and their contents."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from farhand import store

_name = ContextVar("name", default="changes")


def folder() -> Path:
    """It may not exist yet."""
    return store.folder() / _name.get()


def make_folder(*names: str) -> Path:
    return store.make_folder(_name.get(), *names)


@contextmanager
def apart() -> Iterator[None]:
    """What this task records inside the block is seen by nobody else, and is deleted at the block's end."""
    usual = _name.set(f".changes-{secrets.token_hex(6)}")
    try:
        yield
    finally:
        shutil.rmtree(folder(), ignore_errors=True)
        _name.reset(usual)
