"""One writer at a time between a file's version check and its change. `shell/locking.sh` has the rule."""

from __future__ import annotations

import errno
import os
import re
import time
from contextlib import contextmanager, suppress
from typing import Iterator

from .descendants import kill
from .janitor import cleaned_up_after

_ABANDONED_SECONDS = 5
_PATIENCE_SECONDS = 30


@contextmanager
def locked(lock: str) -> Iterator[None]:
    holder, since = None, time.monotonic()
    while not _create(lock, f"{os.getpid()}-{os.urandom(6).hex()}\n"):
        now = _holder(lock)
        if now != holder:
            holder, since = now, time.monotonic()
        elif time.monotonic() - since > _PATIENCE_SECONDS:
            raise OSError(errno.EIO, f"another write holds {lock}; delete that file if none is under way")
        elif time.monotonic() - since > _ABANDONED_SECONDS and not _is_alive(now):
            _break(lock, now)
        time.sleep(0.002)
    try:
        with cleaned_up_after(lock):
            yield
    finally:
        with suppress(OSError):
            os.unlink(lock)


def _create(path: str, content: str) -> bool:
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644)
    except FileExistsError:
        return False
    with suppress(OSError):  # on a full disk it is a lock all the same
        os.write(descriptor, content.encode())
    os.close(descriptor)
    return True


def _holder(lock: str) -> str:
    with suppress(OSError), open(os.open(lock, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb", 0) as file:
        found = re.fullmatch(rb"(\d{1,9}-[0-9a-f]+)\n", file.read(40) or b"")
        return found[1].decode() if found else ""
    return ""


def _is_alive(holder: str) -> bool:
    return bool(holder) and kill(int(holder.partition("-")[0]), 0)


def _break(lock: str, holder: str) -> None:
    with suppress(OSError):
        if _create(f"{lock}.{holder}", ""):
            try:
                if _holder(lock) == holder:
                    os.unlink(lock)
            finally:
                os.unlink(f"{lock}.{holder}")
