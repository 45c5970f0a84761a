"""A process that publishes or removes a stage on this machine, even if Farhand is killed meanwhile.

Run as `keeper.py STAGE`, with nothing but the standard library. It does what `transfer.sh` does on a server.
"""

import errno
import os
import stat
import sys

PAYLOAD = "payload"
PARTLY_PUBLISHED = 3


def _is_folder(path: str) -> bool:
    """Neither a symlink nor a junction."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return False
    return stat.S_ISDIR(status.st_mode) and getattr(status, "st_reparse_tag", 0) != 0xA0000003


def _moves(staged: str, folder: str) -> list[tuple[str, str]]:
    """The renames that merge `staged` into `folder`. Anything in their way is raised before the first."""
    if not os.access(folder, os.W_OK | os.X_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), folder)
    if os.stat(folder).st_dev != os.stat(staged).st_dev:
        raise OSError(errno.EXDEV, "it is on another file system; copy to it separately", folder)
    os.chmod(staged, 0o700)
    moves = []
    for entry in list(os.scandir(staged)):
        target = os.path.join(folder, entry.name)
        is_folder = entry.is_dir(follow_symlinks=False)
        if os.path.lexists(target) and is_folder != _is_folder(target):
            raise OSError(errno.EEXIST, "it is a folder at one end and not at the other", target)
        moves += _moves(entry.path, target) if is_folder and _is_folder(target) else [(entry.path, target)]
    return moves


def _move(staged: str, target: str) -> None:
    mode = os.lstat(staged).st_mode
    is_locked = stat.S_ISDIR(mode) and not mode & stat.S_IWUSR  # moving a folder rewrites its `..`
    if is_locked:
        os.chmod(staged, mode | stat.S_IWUSR)
    os.replace(staged, target)
    if is_locked:
        os.chmod(target, mode)


def _remove(folder: str) -> None:
    os.chmod(folder, 0o700)
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            _remove(entry.path)
            continue
        if os.name == "nt" and not entry.is_symlink():
            os.chmod(entry.path, 0o600)
        os.unlink(entry.path)
    os.rmdir(folder)


def _keep(stage: str) -> int:
    done = 0
    try:
        if sys.stdin.read() == "publish":
            for move in _moves(os.path.join(stage, PAYLOAD), os.path.dirname(stage)):
                _move(*move)
                done += 1
        return 0
    except OSError as error:
        sys.stdout.buffer.write(os.fsencode(f"{error.filename2 or error.filename}: {error.strerror}"))
        return PARTLY_PUBLISHED if done else 1
    finally:
        if os.path.isdir(stage):
            _remove(stage)


if __name__ == "__main__":
    sys.exit(_keep(sys.argv[1]))
