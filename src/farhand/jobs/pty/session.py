"""One command on a pseudo-terminal. All that it shows goes to our standard output, which is the job's log."""

from __future__ import annotations

import fcntl
import os
import select
import shutil
import signal
import struct
import subprocess
import termios
import time
from contextlib import suppress
from typing import Callable

SIZE = (40, 120)
_FUNCTIONS = 7
"""The descriptor on which the command's shell expects the login's functions."""
_TYPING_SECONDS = 2.0


def _become_its_terminal() -> None:
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    for name in ("INT", "QUIT", "HUP", "TSTP", "TTIN", "TTOU"):  # a job inherits some of these as ignored
        signal.signal(getattr(signal, f"SIG{name}"), signal.SIG_DFL)


class Session:
    def __init__(self, command: list[str], folder: str) -> None:
        self.last_output = 0.0
        self._master, slave = os.openpty()
        os.set_blocking(self._master, False)
        self._set_size(*SIZE)
        shell = os.environ.get("SHELL", "")
        if os.path.basename(shell) in ("", "nologin", "false"):
            shell = shutil.which("bash") or "/bin/sh"
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "TERM": "xterm-256color", "SHELL": shell},
            stdin=slave,
            stdout=slave,
            stderr=slave,
            pass_fds=[_FUNCTIONS],
            start_new_session=True,
            preexec_fn=_become_its_terminal,
        )
        os.close(slave)

    def relay(self, also_to: Callable[[bytes], None]) -> int:
        """Until the command has ended. Gives its exit code, as a shell would."""
        rounds_left = 64  # what it left in the background may print for ever
        with suppress(OSError):  # nothing holds the terminal any more
            while rounds_left:
                has_ended = self._process.poll() is not None
                rounds_left -= has_ended
                if select.select([self._master], [], [], 0.05 if has_ended else 0.25)[0]:
                    if not (data := os.read(self._master, 65536)):
                        break
                    self._log(data)
                    self.last_output = time.monotonic()
                    also_to(data)
                elif has_ended:
                    break
        code = self._process.wait()
        return code if code >= 0 else 128 - code

    def type(self, keys: bytes) -> int:
        """How many of those bytes it took. It takes none while a program leaves its input unread."""
        rest = keys
        with suppress(OSError):
            while rest and select.select([], [self._master], [], _TYPING_SECONDS)[1]:
                rest = rest[os.write(self._master, rest) :]
        return len(keys) - len(rest)

    def resize(self, rows: int, columns: int) -> None:
        """The log gets a mark that real terminals ignore, for `jobs/screen.py`."""
        self._log(b"\x1b]5379;%d;%d\x07" % (rows, columns))
        self._set_size(rows, columns)
        self._signal_foreground(signal.SIGWINCH)  # a full-screen program then draws all of itself

    def hang_up(self) -> None:
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGHUP)

    @property
    def echo(self) -> str:
        """`own` is a program that reads single keys, and shows what it likes."""
        flags = termios.tcgetattr(self._master)[3]
        return "on" if flags & termios.ECHO else "off" if flags & termios.ICANON else "own"

    def foreground(self) -> list[tuple[str, int]]:
        """The name and the effective user of each process that gets the typing. Only Linux tells."""
        found = []
        with suppress(OSError):
            group = os.tcgetpgrp(self._master)
            for pid in sorted(map(int, filter(str.isdigit, os.listdir("/proc")))):
                with suppress(OSError):
                    if os.getpgid(pid) == group:
                        with open(f"/proc/{pid}/status", errors="replace") as status:
                            fields = dict(line.partition(":")[::2] for line in status)
                        found.append((fields["Name"].strip(), int(fields["Uid"].split()[1])))
        return found

    def _set_size(self, rows: int, columns: int) -> None:
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def _signal_foreground(self, number: int) -> None:
        with suppress(OSError):
            if (group := os.tcgetpgrp(self._master)) > 1:
                os.killpg(group, number)

    def _log(self, data: bytes) -> None:
        with suppress(OSError):  # a full disk must not hold the command up
            while data:
                data = data[os.write(1, data) :]
