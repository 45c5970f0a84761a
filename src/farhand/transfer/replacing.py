"""What a file on this machine keeps when a copy replaces it. `replace.sh` has the same rules for servers.

The staged file is given the old one's mode, owner and attributes, and is later renamed over it. Where that
would lose something, the old file is rewritten in place instead.
"""

import errno
import filecmp
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from farhand.transfer.outcome import OLD, Outcome, time_not_set


@contextmanager
def blamed_on(path: str) -> Iterator[None]:
    """Name the file as it would have been, not as it is staged."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), path) from None


def kept_mode(old: int, new: int) -> int:
    """If only the new file is a program, the owner may run it, and so may readers whom its mode lets."""
    if old & 0o111 or not new & 0o111:
        return old & 0o777
    return old & 0o777 | 0o100 | new & (old & 0o044) >> 2


@cache
def _mounted_files(name: str) -> set[int]:
    """The inodes of the files that are bind-mounted somewhere. With a name, no others are looked at."""
    from farhand.host import payloads  # slow to import, and most copies replace nothing

    script = payloads.shell_script("farhand.host.shell", "mounts")
    command = ["/bin/sh", "-c", f'{script}\nmounted_files "$1"', "sh", name]
    found = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    return set(map(int, found.stdout.split()))


def _regular(path: str) -> os.stat_result | None:
    with suppress(FileNotFoundError):
        if stat.S_ISREG((status := os.lstat(path)).st_mode):
            return status
    return None


def _copy_attributes(old: str, new: str) -> None:
    """Extended attributes, which on Linux include the ACL and the SELinux label."""
    if sys.platform != "linux":
        return
    try:
        wanted, present = (
            {name: os.getxattr(path, name) for name in os.listxattr(path)} for path in (old, new)
        )
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return
    for name in present.keys() - wanted.keys():
        os.removexattr(new, name)
    for name, value in wanted.items() - present.items():
        os.setxattr(new, name, value)


def _imitate(staged: str, target: str, user: int, group: int, mode: int) -> bool:
    """Give the staged file all of these and the attributes of `target`, if that is allowed."""
    assert sys.platform != "win32"
    try:
        os.chmod(staged, 0o600)
        _copy_attributes(target, staged)
        os.chmod(staged, mode)
        os.chown(staged, user, group)
    except OSError:
        return False
    return True


def _pour(source: str, target: str) -> None:
    """Cut to length last, so that the old content's room stays ours until the new is in."""
    with open(source, "rb") as content, open(os.open(target, os.O_WRONLY | os.O_NOFOLLOW), "wb") as file:
        shutil.copyfileobj(content, file)
        file.truncate()


class _Rewrite(NamedTuple):
    target: str
    staged: str
    saved: str
    old: os.stat_result
    new: os.stat_result


class Replacements:
    def __init__(self, stage: str, folder: str, name: str) -> None:
        """`name` is what is copied into `folder`, or nothing if that is merged into."""
        self.outcome = Outcome.UNCHANGED
        self.warnings: list[str] = []
        self._stage, self._folder, self._name = stage, folder, name
        self._rewrites: dict[tuple[int, int], _Rewrite] = {}

    def prepare(self, staged: str, target: str) -> bool:
        """True if `staged` is now ready to be renamed over `target`; false if `rewrite_all` takes it."""
        if sys.platform == "win32" or not (old := _regular(target)) or not (new := _regular(staged)):
            return True
        is_mounted = old.st_ino in _mounted_files(self._name)
        if is_mounted or os.path.dirname(self._stage) != self._folder:
            if why := self._plan(staged, target, old, new):
                note = " (it is bind-mounted, so it must be rewritten in place)" if is_mounted else ""
                raise OSError(errno.EBUSY, why + note)
            return False
        if new.st_nlink > 1:  # its other names must not change with it
            os.replace(shutil.copy2(staged, os.path.join(self._stage, "own")), staged)
        mode = kept_mode(old.st_mode, new.st_mode)
        if _imitate(staged, target, old.st_uid, old.st_gid, mode):
            return True
        # Other hard links keep the old content, since they may be a snapshot made with `cp -al`.
        if old.st_nlink == 1 and not self._plan(staged, target, old, new):
            return False
        if not _imitate(staged, target, -1, old.st_gid, mode):
            # Without the old group or the old ACL, the group's bits would let other people in.
            os.chmod(staged, mode & 0o707 | (mode & 0o7) << 3)
        self.warnings.append(f"{target} could not keep all of its owner, group and attributes.")
        return True

    def _plan(self, staged: str, target: str, old: os.stat_result, new: os.stat_result) -> str | None:
        """Save the old content, or say why the file cannot be rewritten."""
        if first := self._rewrites.get((old.st_dev, old.st_ino)):  # another of its names is replaced too
            is_same = filecmp.cmp(first.staged, staged, shallow=False)
            return None if is_same else "two of its names get different contents"
        try:
            os.close(os.open(target, os.O_RDWR))
        except OSError as error:
            return error.strerror
        saved = os.path.join(self._stage, OLD, os.path.relpath(target, self._folder))
        os.makedirs(os.path.dirname(saved), exist_ok=True)
        shutil.copyfile(target, saved)
        self._rewrites[old.st_dev, old.st_ino] = _Rewrite(target, staged, saved, old, new)
        return None

    def rewrite_all(self) -> None:
        """All or none. It comes before the renames, which cannot be undone."""
        begun = []
        try:
            for rewrite in self._rewrites.values():
                self.outcome = Outcome.TORN
                begun.append(rewrite)
                with blamed_on(rewrite.target):
                    _pour(rewrite.staged, rewrite.target)
        except OSError:
            restored = list(map(_restore, reversed(begun)))  # the last frees room for the others
            if all(restored):
                self.outcome = Outcome.UNCHANGED
            raise
        for target, _, _, old, new in begun:
            self.outcome = Outcome.PARTLY_PUBLISHED
            try:
                os.utime(target, ns=(new.st_atime_ns, new.st_mtime_ns))
            except OSError:
                self.warnings.append(time_not_set(target))
            try:
                if (mode := kept_mode(old.st_mode, new.st_mode)) != stat.S_IMODE(old.st_mode):
                    os.chmod(target, mode)
            except OSError as error:
                self.warnings.append(f"{target} could not be given the mode {mode:o}: {error.strerror}.")


def _restore(rewrite: _Rewrite) -> bool:
    target, _, saved, old, _ = rewrite
    try:
        if not filecmp.cmp(saved, target, shallow=False):
            _pour(saved, target)
    except OSError:
        return False
    with suppress(OSError):
        os.utime(target, ns=(old.st_atime_ns, old.st_mtime_ns))
        os.chmod(target, stat.S_IMODE(old.st_mode))  # writing clears the set-id bits
    return True
