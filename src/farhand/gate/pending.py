"""Whether any Farhand process is waiting for a person's approval."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from farhand import store


@contextmanager
def awaiting_approval() -> Iterator[None]:
    """A held lock, so that a process that is killed leaves nothing pending."""
    path = store.make_home() / "pending" / secrets.token_hex(8)
    try:
        with FileLock(path):
            yield
    finally:
        with suppress(OSError):
            path.unlink()


def approval_is_pending() -> bool:
    for path in (store.home() / "pending").glob("*"):
        try:
            with FileLock(path, timeout=0):
                pass
        except Timeout:
            return True
    return False
