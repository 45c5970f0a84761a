"""ripgrep's globs as regular expressions. They match a path's bytes, so `?` is one byte."""

from __future__ import annotations

import re

from .failures import RejectedError

ANY_FOLDERS = b"(?:/?|.*/)"
_ALL_BELOW = b"/.*"
_FOLDERS_BETWEEN = b"(?:/|/.*/)"
_STAR = b"[^/]*"

_TOKEN = re.compile(r"\*\*|\\.|\[[!^]?(?:(?<=[!^])|(?![!^])).[^]]*\]|.", re.DOTALL)


def _literal(text: str) -> bytes:
    return re.escape(text.encode("utf-8", "surrogateescape"))


def _class(body: str) -> bytes:
    negated = body[0] in "!^"
    ranges: list[list[str]] = []
    in_range = False
    for char in body[negated:]:
        if in_range:
            ranges[-1][1], in_range = char, False
            if char < ranges[-1][0]:
                raise RejectedError(f"invalid range; '{ranges[-1][0]}' > '{char}'")
        elif char == "-" and ranges:
            in_range = True
        else:
            ranges.append([char, char])
    members = [_literal(low) + (b"" if low == high else b"-" + _literal(high)) for low, high in ranges]
    return b"[" + b"^" * negated + b"".join(members) + _literal("-" * in_range) + b"]"


def _double_star(parts: list[bytes], before: str, after: str, *, in_braces: bool) -> bool:
    """Add `**`, which crosses folders only as a whole name. Returns whether it took the slash after it."""
    ends = after == "" or (in_braces and after in ",}")
    if not parts and after in ("", "/"):
        parts.append(ANY_FOLDERS)
    elif parts and before.endswith("/") and (ends or after == "/"):
        if parts[-1] not in (ANY_FOLDERS, _ALL_BELOW):
            parts[-1] = _ALL_BELOW if ends else _FOLDERS_BETWEEN
    else:
        parts.append(_STAR)
        return False
    return after == "/"


def translate(glob: str, *, lenient: bool) -> bytes:
    """With `lenient`, a `[` that is never closed stands for itself, as it does in an ignore file."""
    braces: list[list[list[bytes]]] = [[[]]]  # for each open brace, its alternatives so far
    position = 0
    while found := _TOKEN.match(glob, position):
        token, parts, position = found[0], braces[-1][-1], found.end()
        if token == "**":
            before, after = glob[: found.start()], glob[position : position + 1]
            position += _double_star(parts, before, after, in_braces=len(braces) > 1)
        elif token in ("*", "?"):
            parts.append(_STAR if token == "*" else b"[^/]")
        elif token == "{":
            braces.append([[]])
        elif token == "," and len(braces) > 1:
            braces[-1].append([])
        elif token == "}":
            if len(braces) == 1:
                raise RejectedError("unopened alternate group; missing '{'")
            choices = b"|".join(filter(None, map(b"".join, braces.pop())))
            braces[-1][-1].append(choices and b"(?:" + choices + b")")
        elif token == "\\":
            raise RejectedError("dangling '\\'")
        elif token == "[" and not lenient:
            raise RejectedError("unclosed character class; missing ']'")
        elif len(token) > 2:
            parts.append(_class(token[1:-1]))
        else:
            parts.append(_literal(token[-1]))
    if len(braces) > 1:
        raise RejectedError("unclosed alternate group; missing '}'")
    return b".*" if braces[0][0] == [ANY_FOLDERS] else b"".join(braces[0][0])
