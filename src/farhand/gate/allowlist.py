"""Whether a command is a plain use of a prefix that a person has vouched for."""

from collections.abc import Sequence

from farhand.gate.findings import Findings
from farhand.gate.shell.model import QUOTES
from farhand.gate.shell.scanner import Scanner
from farhand.gate.wildcards import literal


def _plain_words(text: str) -> list[str]:
    """Its words, if it is one command with no operator, redirect, variable or substitution."""
    findings = Findings()
    scanner = Scanner(literal(text).strip(" \t\n"), findings)
    words = []
    while scanner.at < len(scanner.text):
        word = scanner.word()
        texts = [part for part in word.parts if isinstance(part, str)]
        if findings.doubts or not word.source or word.source.startswith("#") or texts != word.parts:
            return []
        words.append("".join(texts).replace(QUOTES, ""))
        while scanner.text.startswith((" ", "\t"), scanner.at):
            scanner.at += 1
    return words


def is_allowlisted(command: str, allowlist: Sequence[str]) -> bool:
    words = _plain_words(command) if allowlist else []
    return bool(words) and any(
        prefix and words[: len(prefix)] == prefix for prefix in map(_plain_words, allowlist)
    )
