"""What is known at one point of a command, and the judging of the paths it reads and writes there."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from farhand.gate.credentials import is_credential, is_login_credential
from farhand.gate.findings import DATA_LOSS, Findings
from farhand.gate.paths import is_within, resolve
from farhand.gate.shell.expansion import ANYTHING, Values
from farhand.gate.wildcards import DEEP, UNKNOWN, is_known, may_match, shown

_HARMLESS_SINK = re.compile(r"/dev/(null|stdout|stderr|fd/[12]|tty)")
_NOT_A_SYSTEM_FILE = re.compile(r"/dev/(shm|fd|tcp|udp|pts)/.*|/dev/zero|/proc/self/fd/.*|/usr/home/.*")
_DISK = re.compile(r"/dev/([shv]d|xvd|nvme|mmcblk|md|dm-|loop|nbd|mapper/|r?disk|a?da[0-9]|vg|zvol/|root).*")
_THROUGH_A_PROCESS = re.compile(r"/proc/.+/(cwd|root|fd)/|/dev/fd/(?!63/).+/")
_RECORDS = re.compile(
    r"(?!/tmp/|/var/tmp/).*(/(logs?|backups?)/.+|\.(db|sqlite3?|rdb|aof|tfstate|qcow2)|/\.\w+_history)"
)
_SYSTEM_FOLDERS = """
    etc boot usr bin sbin lib lib32 lib64 sys proc dev var/lib var/spool run/systemd
    System Library private/etc
"""
_SYSTEM = [folder.split("/") for folder in _SYSTEM_FOLDERS.split()]
_MOST_FOLDERS = 32


@dataclass(frozen=True)
class State:
    folders: Values
    """Where the shell may be, if each `cd` worked."""
    variables: dict[str, Values] = field(default_factory=dict)

    def assigning(self, name: str, values: Values) -> "State":
        return replace(self, variables={**self.variables, name: values})

    def __or__(self, other: "State") -> "State":
        if other is self:
            return self
        # Unassigned on one of the two ways, a variable is empty.
        empty = frozenset({""})
        names = self.variables.keys() | other.variables.keys()
        merged = {name: self.variables.get(name, empty) | other.variables.get(name, empty) for name in names}
        return State(self.folders | other.folders, merged)


@dataclass
class Scope:
    findings: Findings
    state: State
    workspace: str | None
    visited: set[str]
    """Every folder the shell has been in, and so may still be in if a `cd` failed."""
    run: Callable[["Scope", list[str]], Values]
    """Judge a program with its arguments, and say what it may print."""
    run_script: Callable[["Scope", str], Values]
    input: Values = ANYTHING
    exported: list[str] = field(default_factory=list)
    """Each `NAME=value` that has gone into any program's environment so far. All scopes share it."""
    arrived: Values = frozenset()
    """Where the shell may be if the latest `cd` worked, whatever became of the earlier ones."""
    is_another_user: bool = False
    """Whether it runs behind sudo, and so with rights that the login lacks."""

    def go_to(self, folders: Values, arrived: Iterable[str]) -> None:
        self.state = replace(self.state, folders=folders)
        self.arrived = folders.union(arrived)
        self.visited = self.visited | self.arrived
        if len(self.visited) > _MOST_FOLDERS:
            self.visited = {*folders, UNKNOWN}

    def child(self, *, folders: Values | None = None) -> "Scope":
        """The scope of another process, whose `cd` and variables do not come back."""
        state = State(folders, self.state.variables) if folders else self.state
        return replace(self, state=state, visited=set(folders or self.visited))

    def new_shell(self) -> "Scope":
        """The scope of another shell, which may or may not have been handed this one's variables."""
        return replace(self.child(), state=State(self.state.folders))

    def elsewhere(self) -> "Scope":
        """The scope of a command in a container or on another machine, where no path is the workspace's."""
        return replace(self.child(folders=frozenset({"/", "/root"})), workspace=self.workspace and UNKNOWN)

    def doubt(self, reason: str) -> None:
        self.findings.doubt(reason)

    def resolve(self, path: str, folders: Iterable[str] | None = None) -> Values:
        found = frozenset(each for folder in folders or self.state.folders for each in resolve(path, folder))
        self.findings.spend(
            sum(1 + len(each) // 100 if is_known(each) else 10 + len(each) for each in found) // 4
        )
        return found

    def _owns(self, resolved: str) -> bool:
        return self.workspace is not None and is_within(resolved, self.workspace)

    def in_workspace(self, path: str, *, strictly: bool = False) -> bool:
        """Whether `path` surely is the workspace or in it; with `strictly`, in it."""
        return all(
            self._owns(each) and not (strictly and each == self.workspace) for each in self.resolve(path)
        )

    def read(self, path: str, *, hidden: bool = True) -> None:
        """The command shows or copies what is in `path`."""
        if path in ("", "-"):
            return
        for each in sorted(self.resolve(path, self.visited | self.state.folders)):
            self.findings.opened.append(each)
            if is_credential(each, hidden=hidden) and (not self._owns(each) or is_login_credential(each)):
                what = (
                    f"the files below {shown(path.partition(DEEP)[0] or '.')}"
                    if DEEP in path
                    else shown(path)
                )
                self.findings.risk("credential-read", f"it reads {what}, where credentials are kept")
            elif UNKNOWN in each or _THROUGH_A_PROCESS.match(each):
                self.doubt("it reads a file whose name is not known until it runs")
            elif each.startswith(("/dev/tcp/", "/dev/udp/")) or _DISK.fullmatch(each):
                self.doubt(f"it opens the device {shown(each)}")

    def write(self, path: str) -> None:
        """The command sends output to `path`."""
        if not _HARMLESS_SINK.fullmatch(path):
            self.change(path)

    def change(self, path: str) -> None:
        """The command creates, changes or removes `path`."""
        for each in sorted(self.resolve(path)) if path else ():
            if _DISK.fullmatch(each):
                self.findings.risk("disk-write", f"it writes to the disk {shown(each)}")
            elif "/.ssh/" in f"{each}/" and (not self._owns(each) or is_login_credential(each)):
                self.findings.risk("user-permission", f"it changes {shown(path)}, which controls signing in")
            elif _is_system(each) and not self._owns(each):
                self.findings.risk("system-path-write", f"it changes the system path {shown(each)}")
        self.findings.changes += 1
        self.doubt(f"it writes to {shown(path)}")

    def discard(self, path: str) -> None:
        """The command removes or empties the one file `path`."""
        if path and any(_RECORDS.fullmatch(each) and not self._owns(each) for each in self.resolve(path)):
            self.findings.risk(
                DATA_LOSS, f"it discards {shown(path)}, which looks like a log, a backup or a database"
            )

    def delete_tree(self, path: str, program: str) -> None:
        if path and not self.in_workspace(path, strictly=True):
            where = ", which may be beyond the workspace" if self.workspace else ""
            self.findings.risk("recursive-delete", f"`{program}` deletes {shown(path)} recursively{where}")


def _is_system(path: str) -> bool:
    if not path.startswith("/") or _NOT_A_SYSTEM_FILE.fullmatch(path):
        return False
    parts = path.split("/")[1:]
    if len(parts) == 1 and parts[0] in ("", "var"):
        return True
    return any(len(parts) >= len(folder) and all(map(may_match, parts, folder)) for folder in _SYSTEM)
