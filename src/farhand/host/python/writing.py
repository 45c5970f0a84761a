"""Replacing a file's content, and nothing else about it, only once all of the content is here."""

from __future__ import annotations

import errno
import os
import stat
import threading
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, Iterator

from .calls import Call
from .files import check_premises, look_at_all, refusal, version_of
from .frames import CHUNK
from .janitor import cleaned_up_after
from .locking import locked
from .mounts import is_mounted_elsewhere

committing = threading.Lock()
"""Held from the version check to the end of the change. The driver takes it before it exits."""


def write(
    call: Call, path: str, expect: str | None, then_look: list[str], premises: list[list[str]]
) -> list[Any]:
    check_premises(premises)
    is_new = _check(path, expect) is None
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    # A file can be writable in a folder that is not.
    beside = is_new or os.access(folder, os.W_OK)
    prefix = os.path.join(folder if beside else os.environ.get("TMPDIR", "/tmp"), ".farhand-")
    stem, label = prefix + os.urandom(6).hex(), os.path.basename(path)[:50]
    may_rename = beside and (is_new or not is_mounted_elsewhere(path))
    with _staging(f"{stem}.tmp", 0o666 if is_new else 0o600) as staged:
        for chunk in call.input():
            staged.write(chunk)
        staged.flush()
        os.fsync(staged.fileno())
        with locked(f"{prefix}{label}.lock"), committing:
            old = _check(path, expect)
            if old is None:
                os.rename(f"{stem}.tmp", path)
            elif not (may_rename and _replace(f"{stem}.tmp", path, old)):
                _overwrite(staged, path, recovery=f"{stem}.{label}.recovery")
            version = version_of(os.stat(path))
    return [version, look_at_all(then_look)]


def _check(path: str, expect: str | None) -> os.stat_result | None:
    if os.path.realpath(path) != path:  # a link appeared after the fence judged this path
        raise refusal(errno.ESTALE)
    try:
        status = os.stat(path)
    except FileNotFoundError:
        status = None
    if status and not stat.S_ISREG(status.st_mode):
        raise refusal(errno.EINVAL)
    if expect not in (None, version_of(status) if status else "absent"):
        raise refusal(errno.ESTALE)
    if status and not os.access(path, os.W_OK):
        os.close(os.open(path, os.O_WRONLY))  # which raises the real cause, such as a read-only file system
    return status


def _create(path: str, mode: int) -> BinaryIO:
    return open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode), "r+b")


@contextmanager
def _staging(path: str, mode: int) -> Iterator[BinaryIO]:
    with cleaned_up_after(path), _create(path, mode) as file:
        try:
            yield file
        finally:
            with suppress(FileNotFoundError):
                os.unlink(path)


def _attributes(path: str) -> dict[str, bytes]:
    """Extended attributes, which on Linux include ACLs and SELinux labels."""
    try:
        return {name: os.getxattr(path, name) for name in os.listxattr(path)}
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}


def _replace(staged: str, path: str, old: os.stat_result) -> bool:
    """Rename into place, unless that would lose a hard link, the owner, the mode or an attribute."""
    if old.st_nlink > 1 or not hasattr(os, "listxattr"):
        return False
    try:
        os.chown(staged, old.st_uid, old.st_gid)
        wanted, present = _attributes(path), _attributes(staged)
        for name in present.keys() - wanted.keys():
            os.removexattr(staged, name)
        for name, value in wanted.items() - present.items():
            os.setxattr(staged, name, value)
        os.chmod(staged, stat.S_IMODE(old.st_mode))
        if os.stat(staged).st_mode != old.st_mode:
            return False
        os.rename(staged, path)  # EBUSY for a file that is a mount point, as in containers
    except OSError:
        return False
    return True


def _copy(source: BinaryIO, target: BinaryIO) -> None:
    source.seek(0)
    size = 0
    for chunk in iter(lambda: source.read(CHUNK), b""):
        while chunk:  # unbuffered, so that a failed write leaves nothing to be flushed later
            written = os.pwrite(target.fileno(), chunk, size)
            chunk, size = chunk[written:], size + written
    os.ftruncate(target.fileno(), size)
    os.fsync(target.fileno())


def _overwrite(staged: BinaryIO, path: str, recovery: str) -> None:
    """Write in place. The recovery copy outlives us only if the file may be torn."""
    with open(os.open(path, os.O_RDWR | os.O_NOFOLLOW), "r+b") as file, _create(recovery, 0o600) as saved:
        mode = os.fstat(file.fileno()).st_mode
        try:
            with cleaned_up_after(recovery):
                _copy(file, saved)
        except OSError:
            os.unlink(recovery)
            raise
        try:
            _copy(staged, file)
        except OSError as error:
            try:
                _copy(saved, file)
            except OSError:
                raise OSError(errno.EIO, f"{error.strerror}; the old content is in {recovery}") from None
            os.unlink(recovery)
            raise
        os.unlink(recovery)
        if os.fstat(file.fileno()).st_mode != mode:  # writing clears the set-id bits
            with suppress(PermissionError):
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
