"""`sed`: a script is read-only if each of its commands is one that only prints."""

import re

from farhand.gate.proof.scope import Scope
from farhand.gate.rules.common import arguments
from farhand.gate.wildcards import MANY, example_of, shown

_BETWEEN = re.compile(r"[\s;{}]*+(?>#[^\n]*+[\s;{}]*+)*+")
_LINE_ADDRESS = re.compile(r"(?:[+~]?[0-9]+(?:~[0-9]+)?|\$)?")
_AFTER_ADDRESS = re.compile(r"[IM]*[ \t]*")
_NEGATION = re.compile(r"[! \t]*")
_END = r"[ \t]*(?=[;}\n#]|\Z)"
_PRINTS = re.compile(
    rf"\{{|(?:[=dDgGhHnNpPxzF]|[lqQ] ?[0-9]*){_END}|[:btT] ?[\w.-]*[ \t]*(?=[;}}\n]|\Z)"
    r"|[aic](?:\\\n)?(?>[^\n\\]|\\[^\n])*+(?=\n|\Z)"
)
_FLAGS_OF_S = re.compile(rf"[gpiImM0-9]*{_END}")
_WITH_A_FILE = re.compile(r"([rR]|[gpiImM0-9]*[wW])[ \t]*([^\n]*)")
_BRACKETS = re.compile(r"\[\^?\]?(?>\[:[a-z]+:\]|\[(?![:.=])|[^\[\]\n])*+\]")


class _UnprovedError(Exception):
    pass


def sed(scope: Scope, program: str, words: list[str]) -> None:
    found = arguments(scope, program, words)
    scripts, paths = found.values("-e", "--expression"), found.operands
    if not scripts and not found.has("-f", "--file"):
        scripts, paths = paths[:1], paths[1:]
    for path in paths:
        if found.has("-i", "-I", "--in-place"):
            scope.write(path)
        else:
            scope.read(path)
    # Each `-e` is judged alone, so that no text is taken to run on from one to the next.
    for script in scripts:
        text = example_of(script, names=False)
        try:
            if text is None or MANY in script:
                raise _UnprovedError
            _Script(scope, text).check()
        except _UnprovedError:
            scope.doubt(f"the `sed` script {shown(script)} is not known only to print")


class _Script:
    def __init__(self, scope: Scope, text: str) -> None:
        self.scope, self.text, self.at = scope, text, 0

    def check(self) -> None:
        while self._take(_BETWEEN) and self.at < len(self.text):
            self.scope.findings.spend()
            self._address()
            if self._next_is(","):
                self._take(_NEGATION)
                self._address()
            self._take(_NEGATION)
            self._command()

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def _next_is(self, char: str) -> bool:
        found = self.text.startswith(char, self.at)
        self.at += found
        return found

    def _delimiter(self) -> str:
        self.at += 1
        delimiter = self.text[self.at - 1 : self.at]
        if delimiter in "\\\n[]" or not delimiter.isascii():
            raise _UnprovedError
        return delimiter

    def _address(self) -> None:
        if self.text.startswith("/", self.at) or self._next_is("\\"):
            self._up_to(self._delimiter(), pattern=True)
        else:
            self._take(_LINE_ADDRESS)
        self._take(_AFTER_ADDRESS)

    def _command(self) -> None:
        substitutes = self._next_is("s")
        if substitutes or self._next_is("y"):
            delimiter = self._delimiter()
            self._up_to(delimiter, pattern=substitutes)
            self._up_to(delimiter, pattern=False)
            if self._take(_FLAGS_OF_S):
                return
        elif self._take(_PRINTS):
            return
        if file := self._take(_WITH_A_FILE):
            (self.scope.read if file[1] in "rR" else self.scope.write)(file[2])
            return
        if self._next_is("e"):
            self.scope.run_script(self.scope.new_shell(), self.text[self.at :].partition("\n")[0])
        raise _UnprovedError

    def _up_to(self, delimiter: str, *, pattern: bool) -> None:
        """Move past the next delimiter. In a pattern, one between brackets does not count."""
        while not self._next_is(delimiter):
            char = self.text[self.at : self.at + 1]
            if char in ("", "\n"):
                raise _UnprovedError
            if char == "[" and pattern:
                if not self._take(_BRACKETS):
                    raise _UnprovedError
            else:
                self.at += 2 if char == "\\" else 1
