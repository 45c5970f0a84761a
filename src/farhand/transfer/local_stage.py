"""This machine as the destination of a copy. Everything here blocks."""

import hashlib
import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from farhand.errors import CopyError, LinkLostError
from farhand.transfer import keeper
from farhand.transfer.ends import End
from farhand.transfer.local import BINARY, check_unmoved, path_in, walk
from farhand.transfer.members import (
    LARGE_BYTES,
    NO_ORDERS,
    Member,
    Orders,
    Patch,
    Piece,
    stage_name,
)
from farhand.transfer.outcome import (
    PAYLOAD,
    CutShortError,
    MisbuiltError,
    Outcome,
    changed_meanwhile,
    time_not_set,
    unknown,
    unpublished,
)

_NEW = os.O_CREAT | os.O_EXCL
_CAN_TOUCH_LINKS = os.utime in os.supports_follow_symlinks

_KEEPER = """
import sys
sys.path.append(sys.argv[1])
from farhand.transfer import keeper
keeper.main(*sys.argv[2:])
"""


def payload_in(stage: str, end: End) -> str:
    return os.path.join(stage, PAYLOAD, end.split()[1]).rstrip(os.sep)


def _write(path: str, flags: int, content: Iterable[bytes], offset: int = 0) -> None:
    """Without `open`, which would double the system calls that a small file costs."""
    descriptor = os.open(path, os.O_WRONLY | flags | BINARY, 0o600)
    try:
        if offset:
            os.lseek(descriptor, offset, os.SEEK_SET)
        for chunk in content:
            written = 0
            while written < len(chunk):
                written += os.write(descriptor, chunk[written:])
    finally:
        os.close(descriptor)


class LocalStage:
    def __init__(self, end: End, stage: str, process: subprocess.Popen[bytes], orders: Orders) -> None:
        self._end = end
        self._root = payload_in(stage, end)
        self._stage = stage
        self._keeper = process
        self._orders = orders
        self._folders = {""} if end.is_folder else set()
        for patch in orders.patches:
            self._begin(patch)
        if end.has_partial and has_own_partial(end):
            keeper.remove(end.partial)

    def _path(self, name: str) -> str:
        return path_in(self._root, name)

    def _begin(self, patch: Patch) -> None:
        """As `patch.sh` does. It comes before any link is staged, so nothing is written through one."""
        name, path = patch.file.name, self._path(patch.file.name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        self._folders.update(name.rsplit("/", count)[0] for count in range(1, name.count("/") + 1))
        self._folders.update([""] if name else [])
        _write(path, _NEW, ())
        with suppress(FileNotFoundError):
            if patch.basis == "old":
                shutil.copyfile(path_in(self._end.path, name), path)
            else:
                os.replace(path_in(payload_in(self._end.partial, self._end), name), path)

    def add_piece(self, name: str, piece: Piece, content: Iterable[bytes]) -> None:
        _write(self._path(name), 0, content, piece.offset)

    def _finish(self, patch: Patch) -> None:
        file, path = patch.file, self._path(patch.file.name)
        os.truncate(path, file.size)
        with open(path, "rb") as built:
            if hashlib.file_digest(built, "sha256").hexdigest() != patch.sha256:
                raise MisbuiltError(changed_meanwhile(path_in(self._end.path, file.name)))
        os.utime(path, (file.mtime, file.mtime))
        os.chmod(path, file.carried_mode)

    def add(self, member: Member) -> None:
        """Nothing that exists is opened or replaced: where case is ignored, it could be a link."""
        path = self._path(member.name)
        if member.kind == "hardlink":
            if os.path.islink(shared := self._path(member.link)):
                raise CopyError(f"{member.name!r} is a hard link to a symlink.")
            os.link(shared, path)
            return
        if member.kind == "symlink":
            os.symlink(member.link, path)
            if _CAN_TOUCH_LINKS:
                os.utime(path, (member.mtime, member.mtime), follow_symlinks=False)
            return
        if member.kind == "file":
            _write(path, _NEW, member.content)
        elif member.name not in self._folders:
            os.mkdir(path)
            self._folders.add(member.name)
        os.chmod(path, member.mode)
        os.utime(path, (member.mtime, member.mtime))

    def publish(self, sha256: str) -> list[str]:
        for patch in self._orders.patches:
            self._finish(patch)
        if not (answer := self._keeper.communicate(b"publish")[0]):
            raise LinkLostError(f"The copy was stopped. {unknown(str(self._end), self._stage)}")
        outcome, said = json.loads(answer)
        if outcome:
            raise unpublished(str(self._end), said[0], Outcome(outcome), self._stage)
        return [*said, *self._set_times()]

    def _set_times(self) -> Iterator[str]:
        for file in self._orders.times:
            path = path_in(self._end.path, file.name)
            try:
                os.utime(path, (file.mtime, file.mtime), follow_symlinks=not _CAN_TOUCH_LINKS)
            except OSError:
                yield time_not_set(path)


def has_own_partial(end: End) -> bool:
    with suppress(OSError):
        status = os.lstat(end.partial)
        return stat.S_ISDIR(status.st_mode) and (sys.platform == "win32" or status.st_uid == os.geteuid())
    return False


@contextmanager
def staging(end: End, orders: Orders = NO_ORDERS) -> Iterator[LocalStage]:
    folder, name = end.split()
    if not os.path.isdir(folder):
        raise CopyError(f"There is no folder {folder}.")
    check_unmoved(folder)
    # A file can be writable in a folder that is not.
    is_elsewhere = end.kind == "file" and not os.access(folder, os.W_OK) and os.access(end.path, os.W_OK)
    stage = os.path.join(tempfile.gettempdir() if is_elsewhere else folder, stage_name())
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _KEEPER, Path(__file__).parents[2], stage, folder, name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # out of reach of Ctrl-C
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        try:
            os.mkdir(stage, 0o700)
            os.mkdir(os.path.join(stage, PAYLOAD))
            yield LocalStage(end, stage, process, orders)
        except (CutShortError, LinkLostError):
            with suppress(OSError):
                if any(status.st_size >= LARGE_BYTES for _, _, status in walk(stage)):
                    os.rename(stage, end.partial)
            raise
        except OSError as error:
            # Name the file as it would have been, not as it is staged.
            path = str(error.filename2 or error.filename or end.path)
            path = path.replace(os.path.join(stage, PAYLOAD), folder).replace(stage, folder)
            raise unpublished(path, str(error.strerror)) from None
