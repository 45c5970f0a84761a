"""Reading one word: its quotes, escapes, variables and substitutions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from farhand.gate.findings import Findings
from farhand.gate.shell.model import (
    BRACKET,
    CLOSE,
    COMMA,
    OPEN,
    QUOTES,
    TILDE,
    Arithmetic,
    Part,
    Script,
    Substitution,
    Variable,
    Word,
)
from farhand.gate.wildcards import MANY, ONE, STAR, UNKNOWN, literal

_UNQUOTED = str.maketrans(
    {"*": STAR + MANY, "?": ONE + MANY, "[": BRACKET, "{": OPEN, ",": COMMA, "}": CLOSE, "~": TILDE}
)
_PLAIN = re.compile(r"""[^ \t\n;&|<>()'"\\$`]+""")
_PLAIN_IN = {
    '"': re.compile(r'[^"\\$`]+'),
    "}": re.compile(r"""[^}'"\\$`]+"""),
    ")": re.compile(r"[^()\\$`]+"),
    "": re.compile(r"[^\\$`]+"),
}
_VARIABLE = re.compile(r"\$([A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-])")
_BRACED = re.compile(
    r"\$\{(#?)([A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-])"
    r"(:?[-+?]|##?|%%?|//?|\^\^?|,,?|: ?-?[0-9]+(?::-?[0-9]+)?(?=\})|(?=\}))"
)
_ANSI = re.compile(r"\$'((?>[^'\\]|\\.)*+)'", re.DOTALL)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)", re.DOTALL)
_ESCAPES = dict(zip("abeEfnrtv\\'\"", "\a\b\x1b\x1b\f\n\r\t\v\\'\"", strict=True))
_BACKTICKS = re.compile(r"`((?>[^`\\]|\\.)*+)`?", re.DOTALL)


def unescape(text: str) -> str:
    """Backslash escapes, as `$'…'` and `printf` read them."""

    def character(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "01234567":
            return chr(int(code, 8) % 256).replace("\0", UNKNOWN)
        if len(code) > 1:
            return literal(chr(int(code[1:], 16))).replace("\0", UNKNOWN)
        return _ESCAPES.get(code, UNKNOWN if code in "cU" else match[0])

    return _ESCAPE.sub(character, text)


class WordReader(ABC):
    """It never gives up: what it cannot read is a doubt, and it goes on, so that risks are still found."""

    def __init__(self, text: str, findings: Findings) -> None:
        self.text = text
        self.at = 0
        self.findings = findings

    @abstractmethod
    def script(self, *, nested: bool = False) -> Script:
        """Read statements to the end, or if `nested` past the `)` that closes them."""

    def word(self) -> Word:
        text, start = self.text, self.at
        parts: list[Part] = []
        while self.at < len(text):
            if plain := _PLAIN.match(text, self.at):
                parts.append(plain[0].translate(_UNQUOTED))
                self.at = plain.end()
            elif text.startswith(("<(", ">("), self.at):
                self.at += 2
                parts.append(Substitution(self.script(nested=True), quoted=True, is_file=True))
            elif text[self.at] in "'\"\\$`":
                parts += self._special(quoted=False)
            else:
                break
        return Word(text[start : self.at], parts)

    def _special(self, *, quoted: bool) -> list[Part]:
        self.findings.spend()
        text, char = self.text, self.text[self.at]
        if char == "$":
            return self._dollar(quoted=quoted)
        if char == "`":
            return [self._backticks(quoted=quoted)]
        self.at += 1
        if char == '"':
            return [QUOTES, *self.enclosed('"')]
        if char == "'":
            end = text.find("'", self.at)
            if end < 0:
                self.findings.doubt("a quote is never closed")
                return []
            content, self.at = text[self.at : end], end + 1
            return [QUOTES, content]
        escaped = text[self.at : self.at + 1]
        self.at += len(escaped)
        if escaped == "\n":
            if text[self.at - 3 : self.at - 2].strip() and text[self.at : self.at + 1].strip():
                self.findings.doubt("a line is continued in the middle of a word")
            return []
        return ["\\" + escaped if quoted and escaped not in '$`"\\' else escaped]

    def enclosed(self, closer: str) -> list[Part]:
        """Text in which only `$`, backticks and backslashes act, up to `closer` or, without one, the end."""
        parts: list[Part] = []
        depth = 0
        with self.findings.nested():
            while self.at < len(self.text):
                char = self.text[self.at]
                if plain := _PLAIN_IN[closer].match(self.text, self.at):
                    parts.append(plain[0])
                    self.at = plain.end()
                elif char == closer and not depth:
                    self.at += 1
                    return parts
                elif char in "()":
                    depth += 1 if char == "(" else -1
                    parts.append(" ")
                    self.at += 1
                elif char == "'":  # shells disagree on whether it quotes
                    self.findings.doubt("it has a single quote inside `${…}`")
                    self.at += 1
                else:
                    parts += self._special(quoted=True)
        if closer:
            self.findings.doubt(f"a closing `{closer}` is missing")
        return parts

    def _dollar(self, *, quoted: bool) -> list[Part]:
        text = self.text
        if variable := _VARIABLE.match(text, self.at):
            self.at = variable.end()
            return [Variable(variable[1], quoted)]
        if text.startswith("$((", self.at):
            self.at += 3
            expression = Word("", self.enclosed(")"))
            if text.startswith(")", self.at):
                self.at += 1
            else:
                self.findings.doubt("`$((` does not begin arithmetic")
            return [Arithmetic(expression)]
        if text.startswith("$(", self.at):
            self.at += 2
            return [Substitution(self.script(nested=True), quoted)]
        if text.startswith("${", self.at):
            return [self._braced(quoted=quoted)]
        if not quoted and (ansi := _ANSI.match(text, self.at)):
            if "'" in ansi[1]:
                self.findings.doubt("bash and sh end its `$'…'` at different places")
            self.at = ansi.end()
            return [QUOTES, unescape(ansi[1])]
        self.at += 1
        if text.startswith(("[", "\\\n") if quoted else ("[", "\\\n", '"'), self.at):
            self.findings.doubt("it uses a form of `$` that the gate does not follow")
        return ["$"]

    def _braced(self, *, quoted: bool) -> Variable:
        head = _BRACED.match(self.text, self.at)
        start = self.at = head.end() if head else self.at + 2
        parts = self.enclosed("}")
        argument = Word(self.text[start : self.at - 1], parts)
        if not head or "<(" in argument.source or ">(" in argument.source:
            self.findings.doubt("it uses a form of `${…}` that can assign or run something")
            return Variable("", quoted, "other", argument)
        return Variable(head[2], quoted, "length" if head[1] else head[3], argument)

    def _backticks(self, *, quoted: bool) -> Substitution:
        match = _BACKTICKS.match(self.text, self.at)
        assert match
        self.at = match.end()
        if match.end(1) == match.end():
            self.findings.doubt("a backtick is never closed")
        if '\\"' in match[1]:
            self.findings.doubt("shells disagree on an escaped quote between backticks")
        with self._reading(re.sub(r"\\([$`\\])", r"\1", match[1])):
            return Substitution(self.script(), quoted)

    def document(self, body: str) -> Word:
        """The body of a here-document whose delimiter was not quoted."""
        with self._reading(body):
            return Word(body, [QUOTES, *self.enclosed("")])

    @contextmanager
    def _reading(self, text: str) -> Iterator[None]:
        outer = self.text, self.at
        self.text, self.at = text, 0
        yield
        self.text, self.at = outer
