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

_GRACE_SECONDS = 2
_TIED = f"""
exec 3<&0 </dev/null
( (trap '' TERM; read -r _ <&3; kill -TERM 0; sleep {_GRACE_SECONDS}; rm -rf -- "$0"; kill -KILL 0) & ) \
  >/dev/null 2>&1
exec "$@" 3<&-
"""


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
            # The shell that waits keeps the group's number from being given to another.
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(_GRACE_SECONDS)
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        os.close(self._far_end)
        os.close(self._our_end)
