"""Lists of globs in which the last match wins: an ignore file, or the `--glob` arguments."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from itertools import groupby
from typing import Iterable, NamedTuple

from .failures import RejectedError
from .globs import ANY_FOLDERS, translate


class Rule(NamedTuple):
    regex: bytes
    negated: bool
    only_folders: bool


def parse(line: str, *, lenient: bool) -> Rule | None:
    """None for a comment or a blank line."""
    if not line.endswith("\\ "):
        line = line.rstrip()
    if not line or line.startswith("#"):
        return None
    negated = line.startswith("!")
    anchored = line.startswith("/", negated)
    glob = line[negated + anchored :]
    only_folders = glob.endswith("/")
    glob = re.sub(r"\\?/\Z", "", glob)
    if not anchored and "/" not in glob and glob != "**":
        glob = f"**/{glob}"
    if glob.endswith("/**"):
        glob += "/*"
    try:
        return Rule(translate(glob, lenient=lenient), negated, only_folders)
    except RejectedError as error:
        raise RejectedError(f"error parsing glob '{line}': {error}") from None


def _any_of(rules: Iterable[Rule]) -> re.Pattern[bytes]:
    """One expression, which looks for the end of the folders once and not once for each rule."""
    regexes = [rule.regex for rule in rules]
    choices = [regex for regex in regexes if not regex.startswith(ANY_FOLDERS)]
    if names := [regex[len(ANY_FOLDERS) :] for regex in regexes if regex.startswith(ANY_FOLDERS)]:
        choices.append(ANY_FOLDERS + b"(?:" + b"|".join(names) + b")")
    return re.compile(b"|".join(choices), re.DOTALL)


class Rules:
    def __init__(self, rules: list[Rule]) -> None:
        self.has_plain_rule = any(not rule.negated for rule in rules)
        for_files = [rule for rule in rules if not rule.only_folders]
        self._runs = [
            [(_any_of(run), negated) for negated, run in groupby(reversed(each), lambda rule: rule.negated)]
            for each in (for_files, rules)
        ]

    def match(self, path: bytes, is_folder: bool) -> bool | None:
        """True if a plain rule has the last word, False if a negated one has, None if none matches."""
        for regex, negated in self._runs[is_folder]:
            if regex.fullmatch(path):
                return not negated
        return None


def read_rules(path: bytes) -> Rules | None:
    """An ignore file's rules. As in ripgrep, a bad glob is passed over, and a line not in UTF-8 ends it."""
    rules = []
    if os.path.isfile(path):
        with suppress(OSError, UnicodeDecodeError), open(path, "rb") as file:
            for number, line in enumerate(file):
                text = line.rstrip(b"\r\n").decode()
                with suppress(RejectedError):
                    if rule := parse(text if number else text.lstrip("\ufeff"), lenient=True):
                        rules.append(rule)
    return Rules(rules) if rules else None
