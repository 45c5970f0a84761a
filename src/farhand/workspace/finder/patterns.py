"""A regular expression in ripgrep's syntax, written again in Python's so that it matches the same lines.

Nothing is passed through: what is not understood here is refused. The result is for decoded text of
many lines, and no part of it can match a line's end or a byte that was not UTF-8.
"""

from __future__ import annotations

import re

from .alphabet import TURKISH_I, Alphabet
from .failures import RejectedError, UnsupportedError

_NOT_UTF8 = r"\udc80-\udcff"
_NEVER = rf"\n{_NOT_UTF8}"
_SPACE = r"\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_NOT_SPACE = (
    r"\x00-\x08\x0e-\x1f!-\x84\x86-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027"
    r"\u202a-\u202e\u2030-\u205e\u2060-\u2fff\u3001-\U0010ffff"
)
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v"))
_POSIX = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": "0-9A-Z_a-z",
    "xdigit": "0-9A-Fa-f",
}
_HEX = r"x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|[xuU]\{([\da-fA-F]{1,8})\}"
_MOST_REPEATS = 1000


def _invalid(why: str) -> RejectedError:
    return RejectedError(f"regex parse error: {why}")


class Translation:
    def __init__(self, pattern: str, alphabet: Alphabet) -> None:
        self._rest = pattern
        self._alphabet = alphabet
        self._ignoring_case = False
        self._names: set[str] = set()
        self._classes = {"d": r"\d", "D": r"\D", "s": _SPACE, "S": _NOT_SPACE}
        self._classes.update(w=alphabet.word, W=alphabet.not_word)
        self.regex, self.needle = self._alternatives()
        """`needle` is text that every match contains. It may be empty."""
        if self._rest:
            raise _invalid("unopened group")

    def _take(self, regex: str) -> re.Match[str] | None:
        found = re.match(regex, self._rest, re.DOTALL | re.ASCII)
        self._rest = self._rest[found.end() if found else 0 :]
        return found

    def _alternatives(self) -> tuple[str, str]:
        regex, runs, has_choice = "", [""], False
        while self._rest[:1] not in ("", ")"):
            if self._take(r"\|"):
                regex, has_choice = regex + "|", True
            elif flags := self._take(r"\(\?([-a-zA-Z]+)\)"):
                self._set_flags(flags[1])
            else:
                atom, literal = self._atom()
                repeated = self._repeated(atom)
                regex += repeated
                if literal and repeated == atom:
                    runs[-1] += literal
                else:
                    runs.append("")
        return regex, "" if has_choice else max(runs, key=len)

    def _set_flags(self, flags: str) -> None:
        """Within one line, and with only a yes or a no wanted, `m`, `s` and `U` change nothing."""
        if not re.fullmatch("[imsuU]*(-[isU]+)?", flags) or len(set(flags)) < len(flags):
            raise UnsupportedError(f"the flags (?{flags})")
        if "i" in flags:
            self._ignoring_case = "i" in flags.partition("-")[0]

    def _repeated(self, atom: str) -> str:
        if found := self._take(r"(?:[*+?]|\{(\d+)(?:,(\d*))?\})\??"):
            counts = [int(count) for count in found.groups() if count]
            if counts != sorted(counts):
                raise _invalid("invalid repetition count range, the start must be <= the end")
            if max(counts, default=0) > _MOST_REPEATS:
                raise UnsupportedError(f"the repetition {found[0]}")
            return self._repeated(f"(?:{atom}){found[0]}")
        if spaced := self._take(r"\{\s*\d+\s*(,\s*\d*\s*)?\}"):
            raise UnsupportedError(f"the repetition {spaced[0]}")
        if self._take(r"\{"):
            raise _invalid("repetition quantifier expects a valid decimal. To match a brace, write \\{")
        return atom

    def _atom(self) -> tuple[str, str]:
        """The next part, and the character that it is if it matches only one."""
        if self._take(r"[*+?{]"):
            raise _invalid("repetition operator missing expression")
        if self._take(r"\("):
            return self._group(), ""
        if self._take(r"\["):
            return self._class(), ""
        if self._take(r"\."):
            return f"[^{_NEVER}]", ""
        if found := self._take(r"\\[Az]|\\b\{[-a-zA-Z]"):
            raise UnsupportedError(f"the assertion {found[0]}")
        if found := self._take(r"[$^]|\\[bB<>]"):
            return self._assertion(found[0][-1]), ""
        if found := self._take(r"\\([dDsSwW])"):
            return self._set(self._classes[found[1]]), ""
        char = self._character()
        return self._only(char), "" if self._ignoring_case else char

    def _only(self, char: str) -> str:
        if char in "\n\0":
            raise RejectedError(f"the literal {char!r} is not allowed in a regex")
        return self._cased(re.escape(char))

    def _cased(self, one: str) -> str:
        if not self._ignoring_case:
            return one
        if not self._alphabet.has_turkish_i:
            return f"(?i:{one})"
        return f"(?:(?=[{TURKISH_I}]){one}|(?![{TURKISH_I}])(?i:{one}))"

    def _set(self, members: str, *, negated: bool = False) -> str:
        if negated:
            return self._cased(f"[^{_NEVER}{members}]")
        guard = f"(?![{_NEVER}])" if re.search(f"[{members}]", "\n\udc80") else ""
        return guard + self._cased(f"[{members}]")

    def _assertion(self, kind: str) -> str:
        word = f"[{self._alphabet.word}]"
        start, end = f"(?<!{word})(?={word})", f"(?<={word})(?!{word})"
        edge = r"\b" if self._alphabet.word == r"\w" else f"(?:{start}|{end})"
        inside = f"(?<![{_NOT_UTF8}])(?![{_NOT_UTF8}]|{edge})"
        return {"^": "^", "$": "$", "<": start, ">": end, "b": edge, "B": inside}[kind]

    def _group(self) -> str:
        outer = self._ignoring_case
        if self._take(r"\?<?[=!]"):
            raise _invalid("look-around, including look-ahead and look-behind, is not supported")
        if named := self._take(r"\?P?<([A-Za-z_]\w*)>"):
            if named[1] in self._names:
                raise _invalid("duplicate capture group name")
            self._names.add(named[1])
        elif flags := self._take(r"\?([-a-zA-Z]*):"):
            self._set_flags(flags[1])
        elif other := self._take(r"\?.?"):
            raise UnsupportedError(f"a group that opens with ({other[0]}")
        regex, _ = self._alternatives()
        if not self._take(r"\)"):
            raise _invalid("unclosed group")
        self._ignoring_case = outer
        return f"(?:{regex})"

    def _character(self) -> str:
        """One character, perhaps escaped."""
        if not self._take(r"\\"):
            char, self._rest = self._rest[0], self._rest[1:]
        elif found := self._take(_HEX):
            code = int(next(filter(None, found.groups())), 16)
            if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
                raise _invalid("hexadecimal literal is not a Unicode scalar value")
            char = chr(code)
        elif found := self._take(r"[afnrtv]|(?![0-9A-Za-z<>])[\0-\x7f]"):
            char = _CONTROLS.get(found[0], found[0])
        elif found := self._take(r"[pP](\{[^}]*\}|.)?"):
            raise UnsupportedError(f"the Unicode class \\{found[0]}")
        elif self._take(r"\d"):
            raise _invalid("backreferences are not supported")
        else:
            raise _invalid(f"unrecognized escape sequence \\{self._rest[:1]}")
        if self._ignoring_case and char in TURKISH_I:
            raise UnsupportedError(f"{char} in any case")
        return char

    def _class(self) -> str:
        negated = bool(self._take(r"\^"))
        members = ""
        if first := self._take(r"-+|\]"):
            members = re.escape(first[0][0])
        while not (members and self._take(r"\]")):
            if not self._rest:
                raise _invalid("unclosed character class")
            members += self._member()
        if not negated and re.fullmatch("(\\\\\n|\0)+", members):
            return self._only(members[-1])
        return self._set(members, negated=negated)

    def _member(self) -> str:
        if found := self._take(r"\[:({}):\]".format("|".join(_POSIX))):
            return _POSIX[found[1]]
        if found := self._take(r"\[|&&|--|~~"):
            if "]" not in self._rest:
                raise _invalid("unclosed character class")
            raise UnsupportedError(f"{found[0]} inside a class")
        dash = r"-(?![-\]]|\Z)"
        if found := self._take(r"\\([dDsSwW])"):
            if self._take(dash):
                raise _invalid("invalid range boundary, must be a literal")
            return self._classes[found[1]]
        low = self._character()
        if not self._take(dash):
            return re.escape(low)
        high = self._character()
        if high < low:
            raise _invalid("invalid character class range, the start must be <= the end")
        if self._ignoring_case and any(low <= char <= high for char in TURKISH_I):
            raise UnsupportedError(f"the range {low}-{high} in any case")
        return f"{re.escape(low)}-{re.escape(high)}"
