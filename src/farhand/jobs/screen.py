"""What a terminal's output looks like: as lines of text or, for a full-screen program, as its screen.

pyte is the emulator. It raises on sequences that real programs send, and lacks three of xterm's, so it is
handed each sequence separately, and only those that it knows.
"""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyte

ROWS, COLUMNS = 40, 120
"""As `pty/session.py` has them, except while a person is attached."""
_LARGEST = 500

_SEQUENCE = re.compile(
    r"\x1b\[(?P<parameters>[0-?]*)[ -/]*(?P<final>[@-~])"
    r"|\x1b\]5379;(?P<rows>\d{1,4});(?P<columns>\d{1,4})\x07"
    r"|\x1b[\]P^_X][^\x07\x1b]*(?:\x07|\x1b\\)?"
    r"|\x1b[ -/]*[0-~]?"
)
_INERT = re.compile(r"\x1b\[[0-?]*m|\x1b\[\?[\d;]*[hl]|\x1b\(B|\x1b[=>]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_ALTERNATE = re.compile(r"\x1b\[\?(?:47|1047|1049)([hl])")
_CLEARING = re.compile(r"\x1b\[2J|\x1b\[\?(?:47|1047|1049)[hl]")
_ADDRESSING = re.compile(r"\x1b\[[\d;]*[HfdA]")
_MOVING = re.compile(r"[\r\b\x1b]")
_UNPRINTABLE = re.compile(r"[\x00-\x07\x0e-\x1f\x7f-\x9f]")
_KNOWN = frozenset("@ABCDEFGHJKLMPX`adefr")


def is_full_screen(before: str, new: str) -> bool:
    """Whether `new`, which followed `before`, makes sense only as a screen."""
    *switches, rest = _ALTERNATE.split(before + new)
    if switches[-1:] == ["h"]:
        return True
    *earlier, since = _ADDRESSING.split(new[-len(rest) :] if rest else "")
    return bool(earlier) and since.count("\n") <= ROWS


def as_screen(output: str) -> str:
    start = max((found.start() for found in _CLEARING.finditer(output)), default=0)
    sizes = [found for found in _SEQUENCE.finditer(output, 0, start) if found["rows"]]
    rows = _rows_of(_drawn((sizes[-1][0] if sizes else "") + output[start:], ROWS))
    return "\n".join(row.rstrip() for row in rows).rstrip()


def as_lines(output: str) -> str:
    """Without colours, or what was overwritten, or what a full-screen program drew."""
    first, *switched = _ALTERNATE.split(output)
    states, parts = ["h" if switched[:1] == ["l"] else "l", *switched[::2]], [first, *switched[1::2]]
    shown = "".join(part for state, part in zip(states, parts, strict=True) if state == "l")
    return "\n".join(map(_line, _INERT.sub("", shown).split("\n")))


def _line(line: str) -> str:
    line = line.strip("\r")
    if not _MOVING.search(line):
        return _UNPRINTABLE.sub("", line)
    screen = _drawn(line[-COLUMNS * ROWS * 4 :], min(len(line) // COLUMNS + 2, ROWS * 4))
    text = "".join(_rows_of(screen))
    cursor = screen.cursor.y * COLUMNS + screen.cursor.x  # a prompt ends in a space
    return text[: max(len(text.rstrip()), cursor)]


def _drawn(output: str, rows: int) -> "pyte.Screen":
    import pyte

    screen, end = pyte.Screen(COLUMNS, rows), 0
    stream = pyte.Stream(screen)
    for found in _SEQUENCE.finditer(output):
        stream.feed(text := _UNPRINTABLE.sub("", output[end : found.start()]))
        end = found.end()
        with suppress(TypeError, ValueError, NameError):  # too many parameters, or ones that mean nothing
            _obey(found, screen, stream, text[-1:])
    stream.feed(_UNPRINTABLE.sub("", output[end:]))
    return screen


def _rows_of(screen: "pyte.Screen") -> list[str]:
    lines = (screen.buffer[row] for row in range(screen.lines))
    return [
        "".join(line[x].data for x in range(screen.columns)) if line else " " * screen.columns
        for line in lines
    ]


def _obey(sequence: re.Match[str], screen: "pyte.Screen", stream: "pyte.Stream", last_character: str) -> None:
    final, parameters = sequence["final"], sequence["parameters"]
    if sequence["rows"]:
        screen.resize(*(min(max(int(sequence[name]), 1), _LARGEST) for name in ("rows", "columns")))
    elif sequence[0] in ("\x1b7", "\x1b8", "\x1bD", "\x1bE", "\x1bM", "\x1bc"):
        stream.feed(sequence[0])
    elif not final or not re.fullmatch(r"[\d;]{0,20}", parameters):
        return
    elif final in _KNOWN or (final in "hl" and parameters == "4"):
        stream.feed(f"\x1b[{parameters}{final}")
    elif final == "b":
        screen.draw(last_character * min(int(parameters or 1), _LARGEST))
    elif final in "ST":
        _scroll(screen, min(int(parameters or 1), screen.lines), is_up=final == "S")


def _scroll(screen: "pyte.Screen", count: int, *, is_up: bool) -> None:
    row, (top, bottom) = screen.cursor.y, screen.margins or (0, screen.lines - 1)
    screen.cursor.y = bottom if is_up else top
    for _ in range(count):
        screen.index() if is_up else screen.reverse_index()
    screen.cursor.y = row
