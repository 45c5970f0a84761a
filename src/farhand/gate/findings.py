"""What reading a command turns up, and how much reading it may cost."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from farhand.gate.shell.model import TooComplexError, Word
from farhand.limits import GATE_DEPTH, GATE_STEPS

DATA_LOSS = "data-loss"
ANOTHER_USER = "privilege-escalation"
CATEGORIES = (
    "shutdown",
    "disk-write",
    "recursive-delete",
    "service-control",
    "user-permission",
    "package-change",
    "credential-read",
    "system-path-write",
    ANOTHER_USER,
    DATA_LOSS,
)
"""Of several, the earliest is reported: `sudo reboot` is a shutdown."""
_LOSSES = ("disk-write", "recursive-delete", DATA_LOSS)


class Unproved(NamedTuple):
    """A simple command that a person could vouch for: it is not fed or moved, and uses no variable."""

    words: list[Word]
    doubts: int
    """How many of the findings' doubts are about its program, and not its redirects or substitutions."""
    runs_another: bool
    changes_named_files: bool


class Findings:
    def __init__(self, *, follows_sudo: bool = False) -> None:
        self.follows_sudo = follows_sudo
        """Whether to prove what `sudo` runs, where it would otherwise be a risk in itself."""
        self.users: set[str] = set()
        """Whom those `sudo` commands become."""
        self.programs: list[str] = []
        self.opened: list[str] = []
        """The files that it reads, but for those that a container tool is given."""
        self.changes = 0
        """How often a path was seen to be changed."""
        self.unproved: list[Unproved] = []
        self.risks: dict[str, str] = {}
        """The first reason found for each category."""
        self.doubts: list[str] = []
        """Whatever stops the proof that the command only reads."""
        self._steps = 0
        self._depth = 0
        self._losses_only = False

    def risk(self, category: str, reason: str) -> None:
        if not self._losses_only:
            self.risks.setdefault(category, reason)
        elif category in _LOSSES:
            self.risks.setdefault(DATA_LOSS, reason)
        self.doubt(reason)

    def doubt(self, reason: str) -> None:
        self.doubts.append(reason)

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > GATE_STEPS:
            raise TooComplexError("it has too many parts to check")

    @contextmanager
    def losses_only(self) -> Iterator[None]:
        """For a command in a new container, where only what it destroys may outlast it; or for a script
        that is known by its name alone, where `node init` is no shutdown."""
        before, self._losses_only = self._losses_only, True
        try:
            yield
        finally:
            self._losses_only = before

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._depth == GATE_DEPTH:
            raise TooComplexError("it is nested too deeply to check")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
