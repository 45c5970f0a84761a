"""This machine as an end of a copy. Everything here blocks."""

import json
import os
import stat
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from farhand.errors import CopyError, LinkLostError
from farhand.transfer.ends import End
from farhand.transfer.members import CHUNK, Member, stage_name
from farhand.transfer.outcome import PAYLOAD, Outcome, unknown, unpublished
from farhand.workspace.place import windows_name

# A file that became a link or a pipe since it was listed is neither followed nor waited for.
_AS_LISTED = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_BINARY = getattr(os, "O_BINARY", 0)

_KEEPER = """
import sys
sys.path.append(sys.argv[1])
from farhand.transfer import keeper
keeper.main(*sys.argv[2:])
"""


def _check_unmoved(path: str) -> None:
    if os.path.realpath(path) != path:
        raise CopyError(f"{path} has become a link since it was looked at.")


def _walk(root: str) -> Iterator[tuple[str, str, os.stat_result]]:
    waiting = [("", root)]
    while waiting:
        name, path = waiting.pop()
        status = os.lstat(path)
        yield name, path, status
        if stat.S_ISDIR(status.st_mode):
            prefix, folder = name and f"{name}/", os.path.join(path, "")
            waiting += [(prefix + each, folder + each) for each in sorted(os.listdir(path), reverse=True)]


def size_of(folder: str, is_wanted: Callable[[], bool]) -> int:
    found = takewhile(lambda _: is_wanted(), _walk(folder))
    return sum(status.st_size for _, _, status in found if stat.S_ISREG(status.st_mode))


class LocalSource:
    def __init__(self, end: End) -> None:
        self._root = end.path
        self._warnings: list[str] = []

    def members(self) -> Iterator[Member]:
        _check_unmoved(self._root)
        for name, path, status in _walk(self._root):
            mode, mtime = status.st_mode, int(status.st_mtime)
            if os.name == "nt":
                mode &= ~0o022  # Windows calls every file writable by all
            if stat.S_ISREG(mode):
                yield Member(name, "file", mode, mtime, status.st_size, content=self._content(path, status))
            elif stat.S_ISDIR(mode):
                yield Member(name, "folder", mode, mtime)
            elif stat.S_ISLNK(mode):
                yield Member(name, "symlink", mode, mtime, link=os.readlink(path).replace(os.sep, "/"))
            else:
                yield Member(name, "special")

    def _content(self, path: str, listed: os.stat_result) -> Iterator[bytes]:
        descriptor = os.open(path, os.O_RDONLY | _AS_LISTED | _BINARY)
        try:
            left = listed.st_size
            while left:
                if not (chunk := os.read(descriptor, min(left, CHUNK))):
                    raise CopyError(f"{path} shrank while it was read.")
                left -= len(chunk)
                yield chunk
            if os.fstat(descriptor).st_mtime_ns != listed.st_mtime_ns:
                self._warnings.append(f"{path} changed while it was read.")
        finally:
            os.close(descriptor)

    def confirm(self, sha256: str) -> list[str]:
        return self._warnings


def _create(path: str, content: Iterable[bytes]) -> None:
    """Without `open`, which would double the system calls that a small file costs."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o600)
    try:
        for chunk in content:
            written = 0
            while written < len(chunk):
                written += os.write(descriptor, chunk[written:])
    finally:
        os.close(descriptor)


class LocalStage:
    def __init__(self, end: End, stage: str, process: subprocess.Popen[bytes]) -> None:
        self._end = end
        self._root = os.path.join(stage, PAYLOAD, end.split()[1]).rstrip(os.sep)
        self._stage = stage
        self._keeper = process
        self._folders = {""} if end.is_folder else set()

    def _path(self, name: str) -> str:
        if os.name == "nt" and any(windows_name(part) != part for part in name.replace("%", "").split("/")):
            raise CopyError(f"Windows does not allow the name {name!r}.")
        return f"{self._root}{os.sep}{name}" if name else self._root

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
            if os.utime in os.supports_follow_symlinks:
                os.utime(path, (member.mtime, member.mtime), follow_symlinks=False)
            return
        if member.kind == "file":
            _create(path, member.content)
        elif member.name not in self._folders:
            os.mkdir(path)
            self._folders.add(member.name)
        os.chmod(path, member.mode)
        os.utime(path, (member.mtime, member.mtime))

    def publish(self, sha256: str) -> list[str]:
        if not (answer := self._keeper.communicate(b"publish")[0]):
            raise LinkLostError(f"The copy was stopped. {unknown(str(self._end), self._stage)}")
        outcome, said = json.loads(answer)
        if outcome:
            raise unpublished(str(self._end), said[0], Outcome(outcome), self._stage)
        return list(said)


@contextmanager
def staging(end: End) -> Iterator[LocalStage]:
    folder, name = end.split()
    if not os.path.isdir(folder):
        raise CopyError(f"There is no folder {folder}.")
    _check_unmoved(folder)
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
            yield LocalStage(end, stage, process)
        except OSError as error:
            # Name the file as it would have been, not as it is staged.
            path = str(error.filename2 or error.filename or end.path)
            path = path.replace(os.path.join(stage, PAYLOAD), folder).replace(stage, folder)
            raise unpublished(path, str(error.strerror)) from None
