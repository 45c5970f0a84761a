"""The control socket that `farhand connect` leaves behind for later connections."""

import hashlib
import os
import secrets
import socket
import stat
from pathlib import Path

from farhand import store
from farhand.errors import ConnectError, FailureKind
from farhand.ssh import openssh

IDLE_HOURS = 12


def _folder() -> Path:
    """Under /tmp because a socket's path holds about 100 bytes, which a home folder can exceed."""
    return Path(f"/tmp/farhand-{os.getuid()}")


def socket_path(resolved: openssh.Resolved) -> Path:
    key = ascii((str(store.folder()), openssh.route(resolved)))
    return _folder() / hashlib.sha256(key.encode()).hexdigest()[:24]


def _is_private(folder: Path) -> bool:
    status = folder.lstat()
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077


def is_open(path: Path) -> bool:
    """Whether a master listens there, in a folder where nobody else could have put it."""
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            return _is_private(path.parent) and probe.connect_ex(str(path)) == 0
    except FileNotFoundError:
        return False


def prepare(resolved: openssh.Resolved) -> Path:
    """Make room for a new master's socket."""
    return _make_room(socket_path(resolved))


def unused() -> Path:
    """A private place for any other socket."""
    return _make_room(_folder() / secrets.token_hex(8))


def _make_room(path: Path) -> Path:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    if not _is_private(path.parent):
        raise ConnectError(
            f"{path.parent} is not private to you. Remove it and try again.", FailureKind.CONFIG
        )
    path.unlink(missing_ok=True)
    return path
