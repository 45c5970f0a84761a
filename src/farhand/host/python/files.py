"""Looking at files. `farhand.host.protocol` says what each result means."""

from __future__ import annotations

import errno
import json
import os
import stat
from typing import Any

from .calls import Call
from .frames import CHUNK


def refusal(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def errno_name(error: OSError) -> str:
    """Numbers differ between systems; names do not."""
    return errno.errorcode.get(error.errno or 0, "EIO")


def version_of(status: os.stat_result) -> str:
    return f"{status.st_ino:x}.{status.st_size:x}.{status.st_mtime_ns:x}.{status.st_ctime_ns:x}"


def _describe(status: os.stat_result) -> list[Any]:
    kind = (
        "file" if stat.S_ISREG(status.st_mode) else "directory" if stat.S_ISDIR(status.st_mode) else "other"
    )
    return [kind, status.st_size, version_of(status)]


def _look_at(path: str) -> list[Any]:
    try:
        described = _describe(os.stat(path))
    except FileNotFoundError:
        # realpath would cancel `missing/..`, which the kernel does not.
        if "/../" in path + "/" and not os.path.isdir((path + "/").rpartition("/../")[0] + "/"):
            return [path, None, False, "ENOENT"]
        described = None
    except OSError as error:
        return [path, None, os.path.islink(path), errno_name(error)]
    return [os.path.realpath(path), described, os.path.islink(path), None]


def look_at_all(paths: list[str]) -> list[Any]:
    return [_look_at(path) for path in paths]


def check_premises(premises: list[list[str]]) -> None:
    for path, *expected in premises:
        real, described, _, error = _look_at(path)
        if error or [real, described[0] if described else ""] != expected:
            raise refusal(errno.ESTALE)


def look(call: Call, paths: list[str]) -> list[Any]:
    return look_at_all(paths)


def scan(call: Call, path: str, limit: int) -> None:
    found = []
    with os.scandir(path) as entries:
        for entry in entries:
            found.append(entry.name)
            if len(found) > limit:
                raise refusal(errno.EFBIG)
    for start in range(0, len(found), 2000):
        call.output(json.dumps([_entry(path, name) for name in found[start : start + 2000]]).encode() + b"\n")


def _entry(folder: str, name: str) -> list[Any]:
    path, real = f"{folder}/{name}", None
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            real = os.path.realpath(path)
            status = os.stat(path)
    except OSError:
        return [name, None, real]
    return [name, _describe(status), real]


def read(call: Call, path: str, offset: int, length: int, whole: bool) -> list[Any]:
    # Merely opening a device or a pipe can have effects.
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise refusal(errno.EINVAL)
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        if whole and status.st_size > length:
            raise refusal(errno.EFBIG)
        if offset:
            file.seek(offset)
        while length > 0:
            chunk = file.read(min(length, CHUNK))
            if not chunk:
                break
            call.output(chunk)
            length -= len(chunk)
        if whole and length == 0 and file.read(1):  # it grew, or like /proc it reports no size
            raise refusal(errno.EFBIG)
    return _describe(status)
