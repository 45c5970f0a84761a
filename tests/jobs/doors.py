"""Reaching Farhand's own process, to watch its terminal or to kill it."""

import os
import pty
import subprocess
from contextlib import contextmanager

import psutil

from tests.support.cli import FARHAND


def mcp_process():
    [process] = [child for child in psutil.Process().children() if "mcp" in child.cmdline()]
    return process


@contextmanager
def at_a_terminal(*arguments, **options):
    """Yields the process, and a function that reads the terminal up to and including some bytes."""
    screen, terminal = pty.openpty()

    def shown_until(end):
        shown = b""
        while not shown.endswith(end):
            shown += os.read(screen, 1)
        return shown

    with subprocess.Popen(
        [*FARHAND, *arguments],
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        **options,
    ) as process:
        os.close(terminal)
        try:
            yield process, shown_until
        finally:
            process.kill()
            os.close(screen)
