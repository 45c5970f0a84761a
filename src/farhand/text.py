"""Showing other people's text without letting it act on a terminal or a prompt."""

import unicodedata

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


def well_formed(text: str) -> str:
    """`text` without the lone surrogates that stand for bytes which were not UTF-8."""
    return text.encode(errors="replace").decode()
