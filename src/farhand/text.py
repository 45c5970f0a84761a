"""Showing other people's text without letting it act on a terminal or a prompt."""

import re
import unicodedata
from collections.abc import Sequence

_INVISIBLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def visible(text: str, *, keep: str = "") -> str:
    """Spell out control and direction characters (`\\n`, `\\x1b`, `\\u202e`), except those in `keep`."""
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode()
        if char not in keep and unicodedata.category(char) in _INVISIBLE
        else char
        for char in text
    )


def comma_separated(text: str) -> list[str]:
    """Parted by commas, semicolons or lines, as any keyboard writes them."""
    return [word.strip() for word in re.split("[,，、､;；\n]", text) if word.strip()]


def first_lines(lines: Sequence[str], most: int, more: str = "and {} more") -> list[str]:
    """With a last line that counts the rest, if there is any."""
    return [*lines[:most], more.format(len(lines) - most)] if len(lines) > most else [*lines]


def first_names(names: Sequence[str], most: int) -> str:
    """As in `a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def well_formed(text: str) -> str:
    """`text` without the lone surrogates that stand for bytes which were not UTF-8."""
    return text.encode(errors="replace").decode()
