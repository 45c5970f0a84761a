"""A literal edit that leaves every other byte alone: mixed line endings and a BOM survive."""

import re
from itertools import takewhile
from typing import NamedTuple

from farhand.errors import FileError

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
    old: str
    new: str
    replace_all: bool = False

    def apply(self, text: str, shown: str) -> str:
        return apply_edit(text, self.old, self.new, replace_all=self.replace_all, shown=shown)


def apply_edit(text: str, old: str, new: str, *, replace_all: bool, shown: str) -> str:
    """Replace `old` with `new`. In both, a line break stands for either kind."""
    if not old:
        raise FileError("old_string must be a non-empty string", "FS_EDIT_NOT_FOUND")
    old_lines, new_lines = _ENDING.split(old), _ENDING.split(new)
    pattern = _ENDING.pattern.join(map(re.escape, old_lines)) + (r"(?!\n)" if old.endswith("\r") else "")
    edited, count = re.subn(pattern, lambda found: _replacement(found, old_lines, new_lines), text)
    if count == 0:
        raise FileError(f'old_string was not found in "{shown}"', "FS_EDIT_NOT_FOUND")
    if count > 1 and not replace_all:
        raise FileError(
            f'old_string matched {count} times in "{shown}"; '
            "provide a more specific old_string or set replace_all to true",
            "FS_AMBIGUOUS_EDIT",
        )
    return edited
