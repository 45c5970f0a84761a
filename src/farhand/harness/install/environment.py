"""The Python environment of a plugin that `dsh plugin add` brought. `bundle/host/setup.js` runs this file:

    python environment.py SOURCE FOLDER STAMP [UV]

Nothing is installed yet, so it uses the standard library alone. It prints its progress as lines of JSON,
and a failure on stderr. The file STAMP is made last: a folder without it is thrown away.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

_LINES_OF_A_FAILURE = 12


def _report(step: str, detail: str = "") -> None:
    with suppress(OSError):  # the harness may have ended, and its next start wants the work done
        os.write(sys.stdout.fileno(), json.dumps({"step": step, "detail": detail}).encode() + b"\n")


def _try_to_lock(descriptor: int) -> bool:
    """The system frees the lock when its holders end, however they do."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _run(step: str, command: list[str | Path], lock: int) -> None:
    """The command holds the lock too, since it goes on writing if only this process is killed."""
    _report(step)
    last: deque[str] = deque(maxlen=_LINES_OF_A_FAILURE)
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "NO_COLOR": "1"},
        pass_fds=[] if sys.platform == "win32" else [lock],
        encoding="utf-8",
        errors="replace",
    ) as process:
        for line in filter(None, map(str.strip, process.stdout or ())):
            last.append(line)
            _report(step, line)
    if process.returncode:
        raise ChildProcessError("\n".join(last) or f"{command[0]} ended with code {process.returncode}.")


def _steps(source: Path, folder: Path, python: Path, uv: str | None) -> dict[str, list[str | Path]]:
    """The install is editable, so that both sides of the plugin always come from the same files."""
    create: list[str | Path] = [sys.executable, "-I", "-m", "venv"]
    install: list[str | Path] = [python, "-I", "-m", "pip", "--disable-pip-version-check", "install"]
    if uv:
        create = [uv, "venv", "--no-project", "--python", sys.executable]
        install = [uv, "pip", "install", "--python", python]
    return {
        "creating": [*create, folder],
        "installing": [*install, "--no-compile", "--editable", source],
        "checking": [python, "-I", "-c", "import farhand.harness.bridge"],
    }


def set_up(source: Path, folder: Path, stamp: str, uv: str | None) -> None:
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    lock = os.open(folder.with_name(f"{folder.name}.lock"), os.O_RDWR | os.O_CREAT, 0o600)
    while not _try_to_lock(lock):
        _report("waiting")
        time.sleep(0.2)
    if (folder / stamp).exists() and python.exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    try:
        for step, command in _steps(source, folder, python, uv).items():
            _run(step, command, lock)
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    (folder / stamp).touch()


if __name__ == "__main__":
    try:
        set_up(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], next(iter(sys.argv[4:]), None))
    except OSError as error:
        sys.exit(str(error))
