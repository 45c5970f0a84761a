"""What a command's text shows about it. Nothing is run, and no server is asked."""

from collections.abc import Sequence
from typing import NamedTuple


class Assessment(NamedTuple):
    risk: str | None
    """The high-risk category, such as `recursive-delete`."""
    allowlisted: bool
    """Whether it is a plain use of an allowlist prefix."""
    read_only: bool
    """Whether it is proved to change nothing."""
    reason: str
    """One clause for a person: the risk, or what stopped the proof, or that it only reads."""


def assess(
    command: str,
    *,
    cwd: str | None = None,
    stdin: str = "",
    allowlist: Sequence[str] = (),
    workspace: str | None = None,
) -> Assessment:
    """Judge `command` as run in `cwd`. With `workspace`, what stays inside that folder is no high risk."""
    return Assessment(None, False, False, "it is not proved read-only")
