"""A process that publishes or removes a stage on this machine, even if Farhand is killed meanwhile.

It uses nothing but the standard library, and does what `receive.sh` does on a server.
"""

import errno
import json
import os
import shutil
import stat
import sys
from contextlib import suppress

from farhand.transfer.outcome import PAYLOAD, Outcome
from farhand.transfer.replacing import Replacements, blamed_on


def _is_folder(path: str) -> bool:
    """Neither a symlink nor a junction."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return False
    return stat.S_ISDIR(status.st_mode) and getattr(status, "st_reparse_tag", 0) != 0xA0000003


def _move(staged: str, target: str) -> None:
    mode = os.lstat(staged).st_mode
    is_locked = stat.S_ISDIR(mode) and not mode & stat.S_IWUSR  # moving a folder rewrites its `..`
    if is_locked:
        os.chmod(staged, mode | stat.S_IWUSR)
    os.replace(staged, target)
    if is_locked:
        os.chmod(target, mode)


def _duplicate(source: str, target: str) -> None:
    """Copy file by file, because `copytree` turns the cause of a failure into text."""
    if _is_folder(source):
        os.mkdir(target)
        for name in os.listdir(source):
            _duplicate(os.path.join(source, name), os.path.join(target, name))
        shutil.copystat(source, target)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def remove(folder: str) -> None:
    os.chmod(folder, 0o700)
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            remove(entry.path)
            continue
        if os.name == "nt" and not entry.is_symlink():
            os.chmod(entry.path, 0o600)
        os.unlink(entry.path)
    os.rmdir(folder)


class _Keeper:
    def __init__(self, stage: str, folder: str, name: str) -> None:
        self.outcome = Outcome.UNCHANGED
        self.replacements = Replacements(stage, folder, name)
        self._stage, self._folder = stage, folder
        self._near_stages: list[str] = []
        self._moves: list[tuple[str, str]] = []

    def publish(self) -> None:
        self._prepare(os.path.join(self._stage, PAYLOAD), self._folder)
        try:
            self.replacements.rewrite_all()
        finally:
            self.outcome = self.replacements.outcome
        for staged, target in self._moves:
            with blamed_on(target):
                _move(staged, target)
            self.outcome = Outcome.PARTLY_PUBLISHED
        self.outcome = Outcome.PUBLISHED

    def _prepare(self, staged: str, folder: str) -> None:
        """Do all that can fail before the first change."""
        os.chmod(staged, 0o700)
        near = None
        for name in os.listdir(staged):
            new, target = os.path.join(staged, name), os.path.join(folder, name)
            if os.path.lexists(target) and _is_folder(new) != _is_folder(target):
                raise OSError(errno.EEXIST, "it is a folder at one end and not at the other", target)
            if _is_folder(target):
                self._prepare(new, target)
                continue
            near = near or self._stage_for(folder)
            with blamed_on(target):
                if near != self._stage:
                    _duplicate(new, new := os.path.join(near, name))
                if self.replacements.prepare(new, target):
                    self._moves.append((new, target))

    def _stage_for(self, folder: str) -> str:
        """No rename crosses a mount point or a quota's border. Behind one, a folder gets a second stage."""
        if folder == self._folder:
            return self._stage
        near, probe = os.path.join(folder, os.path.basename(self._stage)), os.path.join(self._stage, "probe")
        with blamed_on(folder):
            os.mkdir(near, 0o700)
            self._near_stages.append(near)
            try:
                os.rename(near, probe)
            except OSError:
                return near
            os.rmdir(probe)
        return self._stage

    def discard(self) -> None:
        is_needed = self.outcome == Outcome.TORN
        for stage in [*self._near_stages, os.path.join(self._stage, PAYLOAD) if is_needed else self._stage]:
            with suppress(OSError):
                remove(stage)


def main(stage: str, folder: str, name: str) -> None:
    """Prints the outcome, and the cause of a failure or else the warnings."""
    keeper, said = _Keeper(stage, folder, name), []
    try:
        if sys.stdin.read() == "publish":
            keeper.publish()
            said = keeper.replacements.warnings
    except OSError as error:
        said = [f"{error.filename}: {error.strerror}"]
    finally:
        keeper.discard()
    print(json.dumps([keeper.outcome, said]))
