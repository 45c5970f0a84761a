"""Matching a command line against one pattern of a high risk. data/risks.toml explains the notation."""

import re
from collections.abc import Iterable, Sequence
from itertools import product, starmap, takewhile

from farhand.gate.programs.arguments import mentions
from farhand.gate.programs.statements import LANGUAGES
from farhand.gate.wildcards import MANY, may_match

_SWITCHED_OFF = re.compile("=(false|none|no|0)?$", re.IGNORECASE)


def match(pattern: Iterable[str], words: Sequence[str], inputs: Iterable[str]) -> list[str] | None:
    """The words that make a program's arguments and input fit `pattern`, if they do."""
    matched = []
    start = 0  # of the words after the subcommands that were matched so far
    for part in pattern:
        if part[0] == "!":
            if _surely_given(part[1:], words):
                return None
            continue
        if part in LANGUAGES:
            word = LANGUAGES[part](words, inputs)
        elif part[0] == "/":
            word = _fitting(part, words[start:])
        elif part[0] == "-":
            word = next((each for each in words if mentions([each], part.split("|"))), None)
        elif (index := _subcommand(part, words, start)) is not None:
            word, start = words[index], index + 1
        else:
            word = None
        if word is None:
            return None
        matched.append(word)
    return matched


def _fitting(regex: str, words: Iterable[str]) -> str | None:
    fits = re.compile(regex[1:-1], re.IGNORECASE | re.DOTALL).fullmatch
    return next((each for each in words if fits(each.replace(MANY, ""))), None)


def _surely_given(part: str, words: Sequence[str]) -> bool:
    if part[0] == "/":
        return _fitting(part, words) is not None
    flags = takewhile(lambda each: each != "--", words)
    return any(each.partition("=")[0] in part.split("|") and not _SWITCHED_OFF.search(each) for each in flags)


def _subcommand(part: str, words: Sequence[str], start: int) -> int | None:
    """Where the first operand from `start` on is, if it is `part`."""
    for index in range(start, len(words)):
        if words[index].startswith(("-", "+")):
            continue
        pieces = re.split("[,/]", words[index].lower())  # `pods,secrets` and `secret/name`
        if part == "*" or any(starmap(may_match, product(pieces, part.lower().split("|")))):
            return index
        # What follows a flag may be its value, and then the subcommand is still to come.
        if index == 0 or not words[index - 1].startswith("-"):
            break
    return None
