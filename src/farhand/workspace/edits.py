"""A literal edit that leaves every other byte alone: mixed line endings and a BOM survive."""

import re
from itertools import takewhile
from typing import NamedTuple

from farhand.errors import FileError
from farhand.workspace.refusals import as_bytes, refusal

_ENDING = re.compile(r"\r?\n")


def normalised(text: str) -> str:
    return text.replace("\r\n", "\n")


def _ending_near(text: str, position: int) -> str:
    """The ending of the line at `position`, or of the one before if it has none."""
    newline = text.find("\n", position)
    if newline < 0:
        newline = text.rfind("\n")
    return "\r\n" if newline > 0 and text[newline - 1] == "\r" else "\n"


def _replacement(found: re.Match[str], old: list[str], new: list[str]) -> str:
    """Lines keep the endings of those they replace, and added lines take their neighbour's."""
    if len(new) == 1:
        return new[0]
    endings = _ENDING.findall(found[0])
    same_last_lines = sum(takewhile(bool, map(str.__eq__, reversed(old), reversed(new))))
    unchanged_tail = max(same_last_lines - 1, 0)  # the very last has no ending
    split = len(endings) - unchanged_tail
    wanted = len(new) - 1 - unchanged_tail
    head = (endings[:split] + [_ending_near(found.string, found.start())] * wanted)[:wanted]
    return "".join(line + ending for line, ending in zip(new, [*head, *endings[split:], ""], strict=True))


class Edit(NamedTuple):
    """In `old` and in `new`, a line break stands for either kind."""

    old: str
    new: str
    replace_all: bool = False

    def apply(self, text: str, shown: str) -> str:
        return "".join(piece for kept, _, new in self._steps(text, shown) for piece in (kept, new))

    def splice(self, data: bytes, text: str, shown: str, encoding: str) -> bytes:
        """The same for the `data` that `text` was decoded from.

        Some encodings have two spellings of a character, so what is kept is copied, not encoded again.
        """
        pieces, position = [], 0
        for step in self._steps(text, shown):
            kept, old, new = (as_bytes(each, "edit", shown, encoding) for each in step)
            pieces += [data[position : position + len(kept)], new]
            position += len(kept) + len(old)
        spliced = b"".join(pieces)
        if position != len(data) or spliced.decode(encoding, "replace") != self.apply(text, shown):
            raise refusal(
                "edit", shown, f"in the `encoding` {encoding}, other bytes would change", "FS_NOT_TEXT"
            )
        return spliced

    def _steps(self, text: str, shown: str) -> list[tuple[str, str, str]]:
        """All of the text, as runs of what is kept, what follows that, and what takes its place."""
        if not self.old:
            raise FileError("old_string must be a non-empty string", "FS_EDIT_NOT_FOUND")
        old, new = _ENDING.split(self.old), _ENDING.split(self.new)
        pattern = _ENDING.pattern.join(map(re.escape, old)) + r"(?!\n)" * self.old.endswith("\r")
        steps, done = [], 0
        for found in re.finditer(pattern, text):
            steps.append((text[done : found.start()], found[0], _replacement(found, old, new)))
            done = found.end()
        if not steps:
            raise FileError(f'old_string was not found in "{shown}"', "FS_EDIT_NOT_FOUND")
        if len(steps) > 1 and not self.replace_all:
            raise FileError(
                f'old_string matched {len(steps)} times in "{shown}"; '
                "provide a more specific old_string or set replace_all to true",
                "FS_AMBIGUOUS_EDIT",
            )
        return [*steps, (text[done:], "", "")]
