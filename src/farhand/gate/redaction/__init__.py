"""Hiding secrets in text.

Each module here finds one kind of secret and gives its spans. No span holds a line break, so redacted text
keeps its lines. Every search is linear in the text: a pattern begins with fixed text or at the start of a
word, and never backtracks far. Patterns are kept as text, which `re` compiles at their first use.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from farhand.gate.redaction import formats, keys, searches, values
from farhand.gate.redaction.names import names_a_secret
from farhand.gate.redaction.shapes import HIDDEN, Span, is_random

__all__ = ["CONTEXT_BYTES", "HIDDEN", "names_a_secret", "redact", "redact_command", "redact_part"]

CONTEXT_BYTES = 16_384
"""How much `redact_part` should be given on either side. That holds the largest usual key, with prefixes."""

_COLOURS = r"(?>\x1b\[[0-9;:]{0,40}+[mK])++"
_INERT = r"(?a)[\w@%+][\w.,:@%+/=^!#-]*+"
_RIGHT_AFTER_A_NAME = r"""(?:=\\?["']?|["']: ?\\?["'])\Z"""


def redact(text: str) -> str:
    """Output or other prose with its secrets replaced."""
    return _replace(text, _in_output(text))


def redact_part(before: bytes, part: bytes, after: bytes = b"") -> str:
    """A part that was cut from longer output. What was around it tells of the secrets that the cuts split."""
    head, text, tail = (each.decode(errors="replace") for each in (before, part, after))
    spans = ((start - len(head), end - len(head)) for start, end in _in_output(head + text + tail))
    return _replace(text, ((max(start, 0), min(end, len(text))) for start, end in spans))


def redact_command(command: str) -> str:
    """A command without its secrets. A person approves it from this, so what it does stays legible."""
    spans = [*formats.find(command), *formats.find_in_arguments(command)]
    spans += [
        (start, end)
        for start, end in values.find(command)
        # After a space there may be the name of a program.
        if re.search(_RIGHT_AFTER_A_NAME, command[max(0, start - 5) : start])
        or is_random(command[start:end], 12)
    ]
    inert = (re.compile(_INERT).match(command, start, end) for start, end in spans)
    in_keys = [(start, end) for start, end in keys.find(command) if _is_no_word(command[start:end])]
    return _replace(command, [*in_keys, *(each.span() for each in inert if each)])


def _is_no_word(text: str) -> bool:
    """Whether a line of a supposed key is neither a program nor a path, and means nothing to a shell."""
    return bool(re.fullmatch(r"[A-Za-z0-9+/=]+", text) and re.search(r"[A-Z=]", text))


def _in_output(text: str) -> Iterator[Span]:
    """Colours, as of `grep --color`, may stand anywhere in a secret, so it is looked for without them."""
    plain = re.sub(_COLOURS, "", text)
    positions, skipped = [0], [0]
    for colour in re.finditer(_COLOURS, text):
        positions.append(colour.start() - skipped[-1])
        skipped.append(skipped[-1] + len(colour[0]))

    def in_text(position: int) -> int:
        return position + skipped[bisect_right(positions, position) - 1]

    for find in (keys.find, formats.find, formats.find_in_arguments, values.find, searches.find):
        yield from ((in_text(start), in_text(end - 1) + 1) for start, end in find(plain) if start < end)


def _replace(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if start > done or not pieces:
            pieces += [text[done:start], HIDDEN]
        done = max(done, end, start + len(HIDDEN) * text.startswith(HIDDEN, start))  # it may be masked twice
    return "".join([*pieces, text[done:]])
