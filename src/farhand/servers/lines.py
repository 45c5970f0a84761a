"""Lines of TOML text, which its parsers keep no record of."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

_CLOSERS = ("]", "}", '"""', "'''")
_HEADED_TABLE = re.compile(r"(?m)^((?:[ \t]*(?:#.*)?\n)*)([ \t]*\[[^\n]*\n)?")
"""Blank lines and comments, and the table header under them if there is one."""


def _values_through(lines: list[str], last: int) -> dict[str, Any]:
    """What the text says up to the end of the statement that holds line `last`."""
    for end in range(last, len(lines)):
        if end == last or any(closer in lines[end] for closer in _CLOSERS):
            with suppress(tomllib.TOMLDecodeError):
                return tomllib.loads("\n".join([*lines[: end + 1], ""]))
    return {}


def _depth(values: Any, keys: Sequence[str | int]) -> int:
    """How many of `keys` can be followed down through the tables."""
    if keys and isinstance(values, dict) and keys[0] in values:
        return 1 + _depth(values[keys[0]], keys[1:])
    return 0


def line_of(text: str, keys: Sequence[str | int]) -> int:
    """The line, from 1, of valid TOML that sets `keys`, or opens the table they are missing from."""
    lines = text.split("\n")
    depth = _depth(tomllib.loads(text), keys)
    return 1 + bisect_left(range(len(lines)), depth, key=lambda n: _depth(_values_through(lines, n), keys))


def keep_headings(old: str, new: str) -> str:
    """`new`, with the comment above each table still there and still right above it.

    tomlkit counts such a comment as the end of the table before: it is deleted with that table, and
    a key added to that table goes after it.
    """
    for remarks, header in _HEADED_TABLE.findall(old):
        above, found, below = f"\n{new}".partition(f"\n{header}")
        above += "\n"
        if not (header and found) or above.endswith(f"\n{remarks}"):
            continue
        if (comment := remarks.strip()) and new.count(comment) == old.count(comment):
            before, _, after = above.rpartition(comment)
            above = f"{before.rstrip()}\n{after.strip()}".rstrip() + "\n"
        new = above[1:] + remarks + header + below
    return new
