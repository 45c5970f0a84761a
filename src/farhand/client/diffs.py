"""A file's change, as a person is shown it."""

import difflib
from itertools import islice

from farhand.gate.redaction import redact

_MOST_CHARACTERS = 40_000


def _lines(text: str) -> list[str]:
    """Masked as a whole, since a few lines from the middle of a key would not be known for one.

    Where it can be told, a masked line has its real text behind a NUL, so that a new secret still differs.
    """
    real, masked = (each.removesuffix("\n").split("\n") if text else [] for each in (text, redact(text)))
    if len(real) != len(masked):
        return masked
    return [
        line if line == secret else f"{line}\0{secret}" for line, secret in zip(masked, real, strict=True)
    ]


def shown(before: str | None, after: str) -> list[str]:
    """Each line starts with one of ` +-@[`. `before` is None for content that cannot be compared."""
    remarks = ["[it replaces content that is binary or very large]"] * (before is None)
    found = islice(difflib.unified_diff(_lines(before or ""), _lines(after), lineterm="", n=2), 2, None)
    whole = "\n".join(line.partition("\0")[0] for line in found)
    lines = (
        redact(whole[:_MOST_CHARACTERS]).split("\n")
        if whole
        else ["[no line changes]" if before == after else "[only a secret or the last line end changes]"]
    )
    if (hidden := len(whole) - _MOST_CHARACTERS) > 0:
        lines.append(f"[and {hidden} more characters, not shown]")
    return [*remarks, *(line if line[:1] in tuple(" +-@[") else f" {line}" for line in lines)]
