"""Starting a program, and waiting for its window."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from typing import IO, NamedTuple

from farhand.desktop.polling import comes_true
from farhand.desktop.protocol import Desktop, DesktopError, Window
from farhand.gate.redaction import redact
from farhand.text import visible

WINDOW_SECONDS = 20
HANDOVER_SECONDS = 3
"""How long a window may still take once the command has ended well, as one does that only hands over."""
_OUTPUT_BYTES = 1000

Start = Callable[[str, str, IO[bytes]], subprocess.Popen[bytes]]
"""Takes a command line, its folder and the file for its output."""


class Launched(NamedTuple):
    pid: int
    exit_code: int | None
    """None while the command runs."""
    output: str
    """The end of it, if no window came."""


def without_keys(environment: Mapping[str, str]) -> dict[str, str]:
    """The harness has its model's key in a variable, and a terminal would show it to the agent."""
    return {name: value for name, value in environment.items() if not name.upper().endswith("_API_KEY")}


def start_for_the_person(command: str, folder: str, output: IO[bytes]) -> subprocess.Popen[bytes]:
    """On their desktop. It outlives Farhand, since they may have begun to work in it."""
    return subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env=without_keys(os.environ),
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _end_of(output: IO[bytes]) -> str:
    """Redacted before it is cut, so that no secret loses the part by which it is known."""
    output.seek(max(0, output.seek(0, os.SEEK_END) - 16 * _OUTPUT_BYTES))
    text = redact(output.read().decode(errors="replace").replace("\r\n", "\n"))
    return visible(text[-_OUTPUT_BYTES:].strip(), keep="\n\t")


def launch(
    desktop: Desktop, start: Start, command: str, folder: str, suspects: set[int], cancelled: threading.Event
) -> tuple[Launched, list[Window]]:
    """Also gives the windows that opened."""
    known = {window.id for window in desktop.windows()}

    def opened() -> list[Window]:
        return [window for window in desktop.windows() if window.id not in known]

    with tempfile.TemporaryFile() as output:
        try:
            process = start(command, folder, output)
        except OSError as error:
            raise DesktopError(f"The command could not be started in {folder}: {error.strerror}.") from None
        suspects.add(process.pid)
        threading.Thread(target=process.wait, daemon=True).start()
        deadline = time.monotonic() + WINDOW_SECONDS
        comes_true(lambda: cancelled.is_set() or process.returncode is not None or opened(), WINDOW_SECONDS)
        if process.returncode == 0:
            seconds = min(HANDOVER_SECONDS, deadline - time.monotonic())
            comes_true(lambda: cancelled.is_set() or opened(), seconds)
        if windows := opened():
            desktop.catch_up(windows[0])
        return Launched(process.pid, process.returncode, "" if windows else _end_of(output)), opened()
