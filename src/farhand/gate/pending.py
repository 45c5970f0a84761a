"""Whether any Farhand process is waiting for a person's approval."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from farhand import store
from farhand.errors import ConfigError


@contextmanager
def awaiting_approval() -> Iterator[None]:
    """A held lock, so that a process that is killed leaves nothing pending."""
    path = store.make_folder() / "pending" / secrets.token_hex(8)
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire()
    except OSError as error:
        raise ConfigError(
            f"Nobody was asked, because {path.parent} cannot be written: {error.strerror}."
        ) from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            path.unlink()


def approval_is_pending() -> bool:
    for path in (store.folder() / "pending").glob("*"):
        try:
            with FileLock(path, timeout=0):
                pass
        except Timeout:
            return True
    return False
