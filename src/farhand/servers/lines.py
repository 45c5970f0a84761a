"""Lines of TOML text, which its parsers keep no record of."""

import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

_CLOSERS = ("]", "}", '"""', "'''")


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


def _is_remark(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _common(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def keep_headings(old: str, new: str) -> str:
    """`new`, with the comment above each table still there and still right above it.

    tomlkit counts such a comment as the end of the table before: it is deleted with that table, and
    a key added to that table goes after it.
    """
    before, after = old.split("\n"), new.split("\n")
    start = _common(before, after)
    end = _common(before[start:][::-1], after[start:][::-1])
    head, tail = after[:start], after[len(after) - end :]
    removed, added = before[start : len(before) - end], after[start : len(after) - end]
    if not "".join(added).strip():
        remarks = list(takewhile(_is_remark, reversed(removed)))[::-1]
        return "\n".join(head + remarks + tail) if "".join(remarks).strip() else new
    if not "".join(removed).strip() and "".join(tail).lstrip().startswith("["):
        cut = start - len(list(takewhile(_is_remark, reversed(head))))
        if cut and "".join(head[cut:]).strip():
            return "\n".join(head[:cut] + "\n".join(added).rstrip().split("\n") + head[cut:] + removed + tail)
    return new
