"""Processes that end with Farhand, even if it is killed.

Each gets a process group, and in it a shell that reads from a pipe which only Farhand can write to. However
Farhand ends, the pipe closes, and that shell ends its group.
"""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from farhand.desktop.polling import comes_true

_GRACE_SECONDS = 2
_TIED = f"""
exec 3<&0 </dev/null
( (trap '' TERM; read -r _ <&3; kill -TERM 0; sleep {_GRACE_SECONDS}; rm -rf -- "$0"; kill -KILL 0) & ) \
  >/dev/null 2>&1
exec "$@" 3<&-
"""


def _size_of(group: int) -> int:
    """How many of its processes are alive."""
    count = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, ValueError):
            state, _, its_group, *_ = stat.read_bytes().rpartition(b")")[2].split()
            count += state != b"Z" and int(its_group) == group
    return count


def _end_group(group: int) -> None:
    """The shell that waits outlasts the first signal, and keeps the group's number from being used again."""
    os.killpg(group, signal.SIGTERM)
    comes_true(lambda: _size_of(group) <= 1, _GRACE_SECONDS)
    os.killpg(group, signal.SIGKILL)


class Lifeline:
    def __init__(self, scratch: Path) -> None:
        """`scratch` is a folder to remove if Farhand is killed."""
        self._scratch = scratch
        self._far_end, self._our_end = os.pipe()
        self._started: list[subprocess.Popen[bytes]] = []

    def start(
        self, command: Sequence[str], variables: Mapping[str, str], folder: str, output: IO[bytes]
    ) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            ["/bin/sh", "-c", _TIED, self._scratch, *command],
            cwd=folder,
            env=variables,
            stdin=self._far_end,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        self._started.append(process)
        return process

    def close(self) -> None:
        """The latest first, so that programs still have their display while they wind up."""
        for process in reversed(self._started):
            with suppress(OSError):
                _end_group(process.pid)
            process.wait()
        os.close(self._far_end)
        os.close(self._our_end)
