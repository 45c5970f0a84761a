"""One server in another tool's file."""

from typing import Any, NamedTuple


class Entry(NamedTuple):
    label: str
    fields: dict[str, Any]
    """Those of `Server`, not yet checked."""
    password: str | None = None
    problem: str | None = None
    """Why it cannot be imported."""
    remarks: tuple[str, ...] = ()
    """What of it is changed or left out."""
