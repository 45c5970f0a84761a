"""Finding and ending all that a command started. `shell/descendants.sh` has the rule, and its reasons."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from contextlib import suppress
from typing import Iterator, NamedTuple

MARK_VARIABLE = "FH_COMMAND"
_SECONDS_AFTER_KILL = 2.0
_PS_COLUMNS = ("pid", "stat", "ppid", "command")


class _Process(NamedTuple):
    pid: int
    is_zombie: bool
    parent: int
    group: int
    session: int
    environment: bytes


def _from_proc() -> Iterator[_Process]:
    for pid in filter(str.isdigit, os.listdir("/proc")):
        environment = b""
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
            environment = file.read()
        with suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as file:
            state, parent, group, session = file.read().rpartition(b")")[2].split()[:4]
            yield _Process(int(pid), state == b"Z", int(parent), int(group), int(session), environment)


def _from_ps() -> Iterator[_Process]:
    listing = subprocess.check_output(["ps", "axeww", *(f"-o{name}=" for name in _PS_COLUMNS)])
    for line in listing.splitlines():
        with suppress(OSError, ValueError):
            number, state, parent, command = line.split(None, 3)
            pid = int(number)
            yield _Process(pid, state[:1] == b"Z", int(parent), os.getpgid(pid), os.getsid(pid), command)


def kill(pid: int, number: int) -> bool:
    """Signal a process, or with a negative pid a group. False if there is none."""
    try:
        os.kill(pid, number)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass  # it exists, but has become another user
    return True


class Descendants:
    def __init__(self, leader: int | None, mark: str) -> None:
        self._leader = leader
        self._mark = f"{MARK_VARIABLE}={mark}".encode() if mark else None
        self._found: dict[int, _Process] = {}

    def find(self) -> bool:
        """Look again. False only if it is plain that none is left."""
        try:
            table = list(_from_proc() if os.path.exists("/proc/self/stat") else _from_ps())
        except (OSError, subprocess.CalledProcessError):
            return True
        live = [each for each in table if not each.is_zombie]
        found = {each.pid: each for each in live if each.pid in self._found or self._is_ours(each)}
        while children := {each.pid: each for each in live if each.parent in found and each.pid not in found}:
            found.update(children)
        self._found = found
        is_hidden = all(each.group != self._leader for each in table) and self._signal_group(0)
        return bool(found) or is_hidden

    def _is_ours(self, process: _Process) -> bool:
        is_marked = self._mark is not None and self._mark in process.environment
        return is_marked or self._leader in (process.group, process.session)

    def _signal_group(self, number: int) -> bool:
        return self._leader is not None and kill(-self._leader, number)

    def signal(self, number: int) -> None:
        self._signal_group(number)
        for process in self._found.values():
            if process.group != self._leader:
                kill(process.pid, number)


def end(commands: list[Descendants], grace: float) -> bool:
    """TERM, a grace, KILL. True if all were seen to be gone."""
    for command in commands:
        command.find()
        command.signal(signal.SIGTERM)
        command.signal(signal.SIGCONT)
    killing_from = time.monotonic() + grace
    while commands and time.monotonic() < killing_from + _SECONDS_AFTER_KILL:
        time.sleep(0.02)
        commands = [command for command in commands if command.find()]
        if time.monotonic() >= killing_from:
            for command in commands:
                command.signal(signal.SIGKILL)
    return not commands
