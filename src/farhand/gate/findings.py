"""What reading a command turns up, and how much reading it may cost."""

from collections.abc import Iterator
from contextlib import contextmanager

from farhand.gate.shell.model import TooComplexError
from farhand.limits import GATE_DEPTH, GATE_STEPS

CATEGORIES = (
    "shutdown",
    "disk-write",
    "recursive-delete",
    "service-control",
    "user-permission",
    "package-change",
    "credential-read",
    "system-path-write",
    "privilege-escalation",
)
"""Of several, the earliest is reported: `sudo reboot` is a shutdown."""


class Findings:
    def __init__(self) -> None:
        self.risks: dict[str, str] = {}
        """The first reason found for each category."""
        self.doubts: list[str] = []
        """Whatever stops the proof that the command only reads."""
        self._steps = 0
        self._depth = 0

    def risk(self, category: str, reason: str) -> None:
        self.risks.setdefault(category, reason)
        self.doubt(reason)

    def doubt(self, reason: str) -> None:
        self.doubts.append(reason)

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > GATE_STEPS:
            raise TooComplexError("it has too many parts to check")

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._depth == GATE_DEPTH:
            raise TooComplexError("it is nested too deeply to check")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
