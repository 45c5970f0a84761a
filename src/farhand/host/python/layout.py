"""Where a confined command may read, write and connect, as the server's folders stand now.

Landlock's rules only allow, and each holds for all that lies beneath its path. So a folder that holds
something hidden gets no rule, and its other entries get one each. Nothing new can be made right in it.
"""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from typing import Iterable, Iterator, NamedTuple

from .landlock import CONNECT, READ_FILE, TRUNCATE, WRITE, WRITE_FILE

_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm")
_HARMLESS_DEVICES = ("null", "zero", "full", "random", "urandom", "tty")
_DEVICES = ("ptmx", "pts", "mqueue", "nvidia", "dri", "kfd", "accel", "dxg", "infiniband")
"""The starts of names in /dev."""
_CACHES_OF_PROGRAM = {
    "sh": ".cache",
    "pip3": ".cache/pip",
    "uv": ".cache/uv",
    "npm": ".npm",
    "pnpm": ".local/share/pnpm/store",
    "yarn": ".yarn/berry",
    "bun": ".bun/install/cache",
    "go": ".cache/go-build go/pkg",
    "cargo": ".cargo/registry .cargo/git",
    "mvn": ".m2/repository",
    "java": ".gradle/caches .gradle/daemon .gradle/native .gradle/wrapper .gradle/.tmp",
    "dotnet": ".nuget/packages",
    "nvidia-smi": ".nv .triton",
}
_OTHER_CACHES = ".cargo/.package-cache .cargo/.global-cache .conda/pkgs .ccache .composer/cache .ivy2"
MADE_CACHES = " ".join(_CACHES_OF_PROGRAM.values()).split()
"""All that `make_caches` may make."""
_CACHES = [*MADE_CACHES, *_OTHER_CACHES.split()]
_SOCKETS_FOR_NAMES_AND_LOGS = ("/run/systemd/userdb", "/run/systemd/journal", "/var/lib/sss/pipes")
_SOCKETS_THAT_ARE_NETWORK = ("/run/systemd/resolve", "/run/nscd", "/run/postgresql", "/run/mysqld")
_MOST_LINKS = 40


class Walls(NamedTuple):
    """What the client asks for. `host/protocol.py` describes the fields."""

    workspace: str | None
    writable: list[str]
    hidden: list[str]
    offline: bool
    read_only: bool
    gaps: list[str]


class Rule(NamedTuple):
    path: str
    rights: int
    inode: int
    """A rule sticks to the file, not to its name."""


class _Resolved(NamedTuple):
    real: str
    linked_from: list[str]
    """The folders that hold the links on the way."""


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _resolve(path: str) -> _Resolved:
    os.stat(path)
    real, rest = "/", path.split("/")
    linked_from: list[str] = []
    while rest and len(linked_from) <= _MOST_LINKS:
        name = rest.pop(0)
        step = os.path.dirname(real) if name == ".." else f"{real.rstrip('/')}/{name}"
        if name in ("", "."):
            continue
        if stat.S_ISLNK(os.lstat(step).st_mode):
            target = os.readlink(step)
            linked_from.append(real)
            real, rest = "/" if target[0] == "/" else real, [*target.split("/"), *rest]
        else:
            real = step
    return _Resolved(real, linked_from)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def make_caches() -> None:
    """Those of the programs that are installed. A confined command could not make them."""
    for program, caches in _CACHES_OF_PROGRAM.items():
        if any(os.access(f"{folder}/{program}", os.X_OK) for folder in os.get_exec_path()):
            for cache in caches.split():
                with suppress(OSError):
                    os.makedirs(os.path.expanduser(f"~/{cache}"), exist_ok=True)


def _found(paths: Iterable[str]) -> list[_Resolved]:
    """Those that exist."""
    found = []
    for path in paths:
        with suppress(OSError):
            found.append(_resolve(path))
    return found


def _rule(path: str, rights: int) -> Rule:
    return Rule(path, rights, os.lstat(path).st_ino)


class Layout:
    def __init__(self, walls: Walls) -> None:
        self._walls = walls
        self._home = os.path.realpath(os.path.expanduser("~"))
        self._names_at_home = {each.name.lower(): each.name for each in _entries(self._home)}
        own = os.path.realpath(f"{self._home}/.farhand")
        workspace = _found([walls.workspace] if walls.workspace else [])
        temp = _found([os.environ.get("TMPDIR") or "/tmp", *_TEMP_FOLDERS])
        usual_temp, temp = temp[:1], [each for each in temp if not _holds(each.real, own)]
        caches = [*self._at_home(_CACHES), *_found([os.environ.get("XDG_CACHE_HOME", "")])]
        extra = _found(map(os.path.expanduser, walls.writable))
        self._open_to_change = [each.real for each in (*workspace, *temp, *caches, *extra)]
        self._workspace, self._extra = self._genuine(workspace), self._genuine(extra)
        self._usual = self._genuine([*temp, *caches])
        self._hidden = {own, *({each.real for each in self._at_home(walls.hidden)} - set(self._extra))}
        self._around_hidden = {
            path[:end] or "/" for path in self._hidden for end, char in enumerate(path) if char == "/"
        }
        self.variables = {"TMPDIR": temp[0].real} if temp and temp[:1] != usual_temp else {}
        """For the command, if the usual temp folder holds the home, and so cannot be written."""

    @property
    def exposes_the_home(self) -> bool:
        """A workspace is allowed whole, whatever it holds, or no new file could be made at its top."""
        exposes = any(each in self._around_hidden or self._is_hidden(each) for each in self._workspace)
        return exposes and not self._walls.read_only

    def files(self) -> list[Rule]:
        rules = [*self._allow("/", READ_FILE)]
        rules += [Rule(f"/dev/{name}", WRITE_FILE | TRUNCATE, 0) for name in _HARMLESS_DEVICES]
        return rules if self._walls.read_only else [*rules, *_devices(), *self._folders()]

    def sockets(self) -> list[Rule]:
        """Besides those that confined commands make themselves."""
        usual = _SOCKETS_FOR_NAMES_AND_LOGS + (() if self._walls.offline else _SOCKETS_THAT_ARE_NETWORK)
        named = [] if self._walls.read_only else self._extra
        chosen = [each for each in named if stat.S_ISSOCK(os.lstat(each).st_mode)]
        return [_rule(path, CONNECT) for path in (*self._genuine(_found(usual)), *chosen)]

    def _folders(self) -> list[Rule]:
        rules: list[Rule] = []
        for folder in sorted({*self._workspace, *self._usual, *self._extra}):
            if any(_holds(rule.path, folder) for rule in rules):
                continue  # a running command could swap it for a link before the rule is made
            if folder in self._workspace:
                rules.append(_rule(folder, READ_FILE | WRITE))
            elif not self._is_hidden(folder):
                rules += self._allow(folder, READ_FILE | WRITE)
        return rules

    def _genuine(self, places: list[_Resolved]) -> list[str]:
        """Without those that lie behind a link which a confined command could have made."""
        return [
            place.real
            for place in places
            if not any(_holds(each, folder) for folder in place.linked_from for each in self._open_to_change)
        ]

    def _at_home(self, places: Iterable[str]) -> list[_Resolved]:
        """A first name matches in any letter case, as in `.Xauthority`."""
        parts, names = (place.partition("/") for place in places), self._names_at_home
        return _found(
            f"{self._home}/{names[first]}{slash}{rest}" for first, slash, rest in parts if first in names
        )

    def _is_hidden(self, path: str) -> bool:
        return any(_holds(each, path) for each in self._hidden)

    def _allow(self, path: str, rights: int) -> Iterator[Rule]:
        if path not in self._around_hidden:
            yield _rule(path, rights)
            return
        for entry in _entries(path):
            if entry.path in self._hidden or entry.is_symlink():
                continue
            if entry.path in self._around_hidden:
                yield from self._allow(entry.path, rights)
            else:
                yield Rule(entry.path, rights, entry.inode())


def _devices() -> list[Rule]:
    names = [name for name in os.listdir("/dev") if name.startswith(_DEVICES)]
    rules = [Rule(f"/dev/{name}", WRITE, 0) for name in names]
    needs_proc = "nvidiactl" in names and os.geteuid() != 0  # CUDA gives up if it cannot name its threads
    return [*rules, Rule("/proc", WRITE_FILE | TRUNCATE, 0)] if needs_proc else rules
