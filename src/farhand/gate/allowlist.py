"""Whether a command starts with a prefix that a person has vouched for."""

from collections.abc import Sequence

from farhand.gate.findings import Findings
from farhand.gate.shell.model import QUOTES, Word
from farhand.gate.shell.scanner import Scanner
from farhand.gate.wildcards import UNKNOWN, literal


def as_written(word: Word) -> str:
    """Without its quotes. `UNKNOWN` if it holds a variable or a substitution."""
    texts = [part for part in word.parts if isinstance(part, str)]
    return "".join(texts).replace(QUOTES, "") if texts == word.parts else UNKNOWN


def _plain_words(text: str) -> list[str]:
    """Its words, if it is one command with no operator, redirect, variable or substitution."""
    findings = Findings()
    scanner = Scanner(literal(text).strip(" \t\n"), findings)
    words = []
    while scanner.at < len(scanner.text):
        word = scanner.word()
        words.append(as_written(word))
        if findings.doubts or not word.source or word.source.startswith("#") or words[-1] == UNKNOWN:
            return []
        while scanner.text.startswith((" ", "\t"), scanner.at):
            scanner.at += 1
    return words


def starts_with_an_entry(words: list[str], allowlist: Sequence[str]) -> bool:
    return any(prefix and words[: len(prefix)] == prefix for prefix in map(_plain_words, allowlist))


def is_plain_use(command: str, allowlist: Sequence[str]) -> bool:
    return bool(allowlist) and starts_with_an_entry(_plain_words(command), allowlist)
