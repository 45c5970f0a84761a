"""`awk`: a program is read-only if it starts no command, redirects nothing and opens no file of its own."""

import re

from farhand.gate.proof.scope import Scope
from farhand.gate.rules.common import arguments, follow_commands_in
from farhand.gate.wildcards import MANY, example_of

_TOKEN = re.compile(
    r'"(?>[^"\\\n]|\\.)*+"|#[^\n]*+|[A-Za-z_]\w*+|[0-9.]++|\|\||&&|\+\+|--|>>|[^ \t]', re.ASCII
)
_REGEX = re.compile(r"/(?>[^/\\\[\n]|\\.|\[\^?+\]?+(?>\[:[a-z]+:\]|\\[^\]\n]|[^\]\\\n])*+\])*+/")
# Looked for even in strings, in case one is misread. A number may run straight into a name: `1system(…)`.
_REACHES_OUT = re.compile(r"system\s*\(|ARG[VC]|ENVIRON|SYMTAB|extension\s*\(|\\\r?\n")
_HARMLESS_TARGET = re.compile(r'[ \t]*"/dev/(?:stderr|stdout|null)"[ \t]*(?=[;}\n])')
_TARGET = re.compile(r'[ \t]*"([^"\\]*)"')
_KEYWORDS = {"print", "printf", "return", "else", "do", "in", "exit", "case"}
_EITHER_WAY = {"++", "--", "length", "getline", "condition)"}
"""After these, one awk reads `/` as a division and another as the start of a pattern."""


def awk(scope: Scope, program: str, words: list[str]) -> None:
    found = arguments(scope, program, words, in_order=True)
    text, *paths = found.operands or [""]
    for path in paths:
        if "inplace" in found.values("-i", "--include"):
            scope.write(path)
        elif path.startswith(("-", "/inet")):
            if path != "-":
                scope.doubt("`awk` is given a flag after its program, or a socket")
        elif not re.match(r"\w+=", path):
            scope.read(path)
    code = example_of(text, names=False)
    problem = "is not known until it runs" if code is None or MANY in text else _problem(scope, code)
    if problem:
        scope.doubt(f"the `awk` program {problem}")
        follow_commands_in(scope, text)


def _ends_a_value(token: str) -> bool:
    return token not in _KEYWORDS and bool(re.match(r'[\w.")\]]|/.', token))


def _problem(scope: Scope, code: str) -> str | None:
    if _REACHES_OUT.search(code):
        return "can run commands or reach other files"
    at, previous = 0, ""
    opened: list[str] = []  # the token before each open parenthesis
    printing_at: int | None = None  # how many were open where the current `print` began
    getting_a_line = False
    while match := _TOKEN.search(code, at):
        token = match[0]
        if token == "/" and previous in _EITHER_WAY:
            return "can be read in two ways"
        if token == "/" and not _ends_a_value(previous):
            match = _REGEX.match(code, match.start())
            if not match:
                return "does not parse"
            token = match[0]
        at = match.end()
        if token in ("|", "@", '"', "\\"):
            return "can run commands" if token in "|@" else "does not parse"
        if token == "<" and getting_a_line:
            if source := _TARGET.match(code, at):
                scope.read(source[1])
            return "reads another file"
        if token in (">", ">>") and printing_at == len(opened) and not _HARMLESS_TARGET.match(code, at):
            if target := _TARGET.match(code, at):
                scope.write(target[1])
            return "writes to a file"
        if token == "(":
            opened.append(previous)
        elif token == ")" and opened and opened.pop() in ("if", "while", "for"):
            token = "condition)"
        elif token in ("print", "printf"):
            printing_at = len(opened)
        elif token.endswith("getline"):
            getting_a_line = True
        elif token in (";", "}") or (token == "\n" and _ends_a_value(previous)):
            printing_at, getting_a_line = None, False
        if not token.startswith("#"):
            previous = token
    return None
