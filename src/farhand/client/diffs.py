"""A file's change, as a person is shown it."""

import difflib
from itertools import islice

from farhand.gate.redaction import redact

_MOST_CHARACTERS = 40_000


def shown(before: str | None, after: str) -> list[str]:
    """Each line starts with one of ` +-@[`. `before` is None for content that cannot be compared."""
    remarks = ["[it replaces content that is binary or very large]"] * (before is None)
    old, new = (text.split("\n") if text else [] for text in (before, after))
    whole = "\n".join(islice(difflib.unified_diff(old, new, lineterm="", n=2), 2, None))
    lines = redact(whole[:_MOST_CHARACTERS]).split("\n") if whole else ["[no line changes]"]
    if (hidden := len(whole) - _MOST_CHARACTERS) > 0:
        lines.append(f"[and {hidden} more characters, not shown]")
    return [*remarks, *(line if line[:1] in tuple(" +-@[") else f" {line}" for line in lines)]
