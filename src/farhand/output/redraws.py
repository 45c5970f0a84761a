"""Output without its colour codes, and with only the last state of each progress bar.

This is less than a terminal does, on purpose: a line has no width, and what is drawn over one replaces all
of it. Text that never moves the cursor passes unchanged, CRLF included.
"""

import re

REACH = 100
"""How many lines up a display of several bars may go."""
_LONGEST_LINE = 65_536
_LONGEST_SEQUENCE = 4096

_INERT = re.compile(
    r"\x1b(?!\[\d{0,3}[ABEF]|\[[01]?G)"
    r"(?:\[[0-?]*+[ -/]*+[@-~]|[\]P^_X][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[ -/]*+[0-Z\\`-~])"
)
_MOVE = re.compile(r"(?<!\r)\r++(?!\n)|\x1b\[[01]?G|(?P<back>\x08+)|\x1b\[(?P<rows>\d{0,3})(?P<way>[ABEF])")
_UNFINISHED = re.compile(r"\r?(?:\x1b(?:\[[0-?]*+[ -/]*+|[\]P^_X][^\x07\x1b\n]*+\x1b?|[ -/]*+))?\Z")


class Redraws:
    """Takes text in any pieces. It holds the lines that may yet be drawn over, until they are taken."""

    def __init__(self) -> None:
        self.highest_climb = 0
        """The most lines that the cursor has been above the last one."""
        self._lines = [""]
        self._row = 0
        self._drawn = ""
        """Since the cursor was at the start of its line."""
        self._unfinished = ""
        """The start of a sequence, or a CR that an LF may follow."""
        self._was_taken_unfinished = False

    @property
    def holds_text(self) -> bool:
        return self._lines != [""]

    def add(self, text: str) -> None:
        text = self._unfinished + text
        if "\x1b" in text:
            text = _INERT.sub("", text)
        unfinished = _UNFINISHED.search(text, max(len(text) - _LONGEST_SEQUENCE, 0))
        assert unfinished
        text, self._unfinished, done = text[: unfinished.start()], unfinished[0], 0
        for move in _MOVE.finditer(text) if any(char in text for char in "\r\b\x1b") else ():
            self._draw(text[done : move.start()])
            self._move(move)
            done = move.end()
        self._draw(text[done:])

    def take_above(self, reach: int) -> str:
        """The lines that are more than `reach` above the last one, and above the cursor."""
        if sum(map(len, self._lines[-reach - 1 :])) > _LONGEST_LINE * 2:
            return self.take_all()
        count = max(min(len(self._lines) - 1 - reach, self._row), 0)
        taken, self._lines, self._row = self._lines[:count], self._lines[count:], self._row - count
        return "\n".join([*taken, ""])

    def take_all(self) -> str:
        """What is drawn after this starts on a new line if it would have replaced any of it."""
        taken = "\n".join(self._lines)
        self._was_taken_unfinished = not taken.endswith("\n") if taken else self._was_taken_unfinished
        self._lines, self._row, self._drawn = [""], 0, ""
        return taken

    def _draw(self, text: str) -> None:
        first, newline, rest = text.partition("\n")
        self._continue_line(first)
        for line in rest.rsplit("\n", REACH + 1) if newline else ():  # those out of reach stay one piece
            self._go_to(self._row + 1)
            self._continue_line(line)

    def _continue_line(self, text: str) -> None:
        """Blanks that wipe a bar do not count as its last state."""
        self._drawn += text
        if self._drawn.strip() or (text and not self._lines[self._row].strip()):
            self._lines[self._row] = self._drawn

    def _move(self, move: re.Match[str]) -> None:
        if move["back"]:
            self._drawn = self._drawn[: -len(move["back"])]
            return
        if self._was_taken_unfinished:
            self._go_to(self._row + 1)
        rows = min(int(move["rows"] or 1), REACH) if move["way"] else 0
        is_up = move["way"] in ("A", "F")
        if is_up:
            self.highest_climb = min(max(self.highest_climb, len(self._lines) - 1 - self._row + rows), REACH)
        last = len(self._lines) - 1
        self._go_to(max(self._row - rows, last - REACH, 0) if is_up else min(self._row + rows, last))

    def _go_to(self, row: int) -> None:
        self._row, self._drawn, self._was_taken_unfinished = row, "", False
        if row == len(self._lines):
            self._lines.append("")


def as_last_drawn(output: str) -> str:
    redraws = Redraws()
    redraws.add(output)
    return redraws.take_all()
