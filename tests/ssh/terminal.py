"""`farhand` at a real terminal, started from a shell with job control as a person starts it."""

import os
import pty
import select
import subprocess
import termios
from contextlib import suppress

from tests.support import processes
from tests.support.cli import FARHAND


class Terminal:
    def __init__(self, *arguments, program=FARHAND, env=None):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (40, 200))
        shell = ["setsid", "--ctty", "sh", "-mc", '"$@"; exit', "sh"]
        command = [*shell, *program, *map(str, arguments)]
        self._process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)
        self._shown = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._process.poll() is None:
            processes.end_tree(self._process)
        os.close(self._ours)

    def screen(self):
        with suppress(OSError):  # the other end is closed
            while select.select([self._ours], [], [], 0)[0] and (chunk := os.read(self._ours, 65536)):
                self._shown += chunk
        return self._shown.decode()

    def answer(self, prompt, text):
        processes.wait_until(lambda: prompt in self.screen() or self._process.poll() is not None)
        assert prompt in self.screen()
        os.write(self._ours, f"{text}\n".encode())

    def finish(self, expect=0):
        """All that it showed."""
        processes.wait_until(lambda: self.screen() is not None and self._process.poll() is not None)
        assert self._process.returncode == expect, self.screen()
        return self.screen()
