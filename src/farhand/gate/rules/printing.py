"""Programs whose output is often another's arguments or script, so that it pays to know it."""

import posixpath
import re

from farhand.gate.proof import variables
from farhand.gate.proof.scope import Scope
from farhand.gate.rules.common import arguments
from farhand.gate.shell.expansion import ANYTHING, Values
from farhand.gate.shell.words import unescape
from farhand.gate.wildcards import DEEP, MANY, STAR, UNKNOWN, example_of, is_known

_ASSIGNS = re.compile(r"%[^a-zA-Z%]*+[hjlLtz]*+n")


def echo(_scope: Scope, _: str, words: list[str]) -> Values:
    flags = next((index for index, word in enumerate(words) if not re.fullmatch("-[neE]+", word)), len(words))
    text = " ".join(words[flags:])
    # Shells differ on flags and backslashes.
    return ANYTHING | {unescape(text)} if flags or "\\" in text else frozenset({text})


def printf(scope: Scope, _: str, words: list[str]) -> Values:
    template, *values = (words[1:] if words[:1] == ["--"] else words) or [""]
    if example_of(template) is None or template.startswith("-v") or _ASSIGNS.search(template):
        scope.doubt("`printf` may assign to a variable")
    pieces = unescape(template).split("%s")
    slots, text = len(pieces) - 1, ""
    for start in range(0, len(values) or 1, slots) if slots else [0]:
        scope.findings.spend(1 + len(template) // 100)
        filling = [*values[start : start + slots], *[""] * len(pieces)][:slots]
        text += "".join(piece + value for piece, value in zip(pieces, [*filling, ""], strict=True))
    return ANYTHING | {text} if "%" in "".join(pieces) else frozenset({text})


def pwd(scope: Scope, _: str, _words: list[str]) -> Values:
    return scope.state.folders


def cat(scope: Scope, program: str, words: list[str]) -> Values | None:
    for path in arguments(scope, program, words).operands:
        scope.read(path)
        if program != "cat" and path.startswith("+"):
            scope.doubt("a pager is given a command of its own")
    return None if words else scope.input


def path_part(scope: Scope, program: str, words: list[str]) -> Values | None:
    """`basename`, `dirname`, `realpath` and `readlink -f`, with links taken at their word."""
    if program == "readlink":
        words = words[1:] if words[:1] in (["-f"], ["-e"]) else []
    if len(words) != 1 or words[0].startswith("-") or UNKNOWN in words[0] or MANY in words[0]:
        return None
    path = words[0].rstrip("/") or "/"
    if program == "dirname":
        return frozenset({posixpath.dirname(path) or "."})
    return frozenset({posixpath.basename(path) or "/"}) if program == "basename" else scope.resolve(path)


def ls(_scope: Scope, _: str, words: list[str]) -> Values | None:
    paths = [word for word in words if not re.fullmatch("-[1drtS]+", word)]
    if any(path.startswith("-") or UNKNOWN in path or DEEP in path for path in paths):
        return None
    # A folder is listed by bare names, which are then looked for here. A pattern with a suffix is of files.
    only_files = paths and all(not is_known(path) and "." in posixpath.basename(path)[1:] for path in paths)
    return frozenset({"", *(path + MANY for path in paths), *([] if only_files else [STAR + MANY])})


def printenv(scope: Scope, _: str, words: list[str]) -> None:
    if not words or not all(word.isidentifier() for word in words):
        scope.doubt(variables.SHOWS_ENVIRONMENT)
    for name in words:
        variables.expand(scope, name, "", ANYTHING)
