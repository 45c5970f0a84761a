"""One way to call a program, in the notation that docs/gate.md describes: `-cd -f= --count FILE`."""

import re
from dataclasses import dataclass, field
from functools import cache

RUNNING_KINDS = ("COMMAND", "SCRIPT")
"""An operand of these kinds takes all the words that are left."""
_KINDS = {"TEXT", "FILE", "TREE", "MEASURED", "PATHSPEC", "TARGET", "FOLDER", "SQL", *RUNNING_KINDS}
_MARKS = {"*", "--", "single-dash", "flags-first", "flags-last", "elsewhere", "losses-only", "sends"}
_FLAG = re.compile(r"([+!]?)(-[^=?]+|-\?)(\?|=.*|)")


@dataclass
class Usage:
    flags: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Each flag, with the kinds of the values that it takes."""
    optional: set[str] = field(default_factory=set)
    """The flags that take a value only if it is attached."""
    needed: set[str] = field(default_factory=set)
    forbidden: set[str] = field(default_factory=set)
    forbidden_words: list[str] = field(default_factory=list)
    """Regular expressions that no word may hold."""
    operands: list[str] = field(default_factory=list)
    least_operands: int = 0
    repeats: bool = False
    """The last kind of operand may be given any number of times."""
    marks: set[str] = field(default_factory=set)
    prints: str = ""

    @property
    def lenient(self) -> bool:
        """Whether a flag that is not listed is harmless."""
        return "*" in self.marks

    @property
    def open(self) -> bool:
        """Whether no flag at all does harm."""
        return self.lenient and not self.forbidden

    @property
    def is_one_flag(self) -> bool:
        return bool(self.needed) and self.needed == set(self.flags) and not self.operands

    @property
    def runs(self) -> bool:
        return bool(self.operands) and self.operands[-1] in RUNNING_KINDS


@cache
def parse(notation: str) -> Usage:
    tokens = notation.split()
    usage = Usage(marks=_MARKS.intersection(tokens))
    for token in tokens:
        if token in usage.marks:
            continue
        if token.startswith(">"):
            usage.prints = token[1:]
        elif token.startswith("!/"):
            usage.forbidden_words.append(token[2:-1])
        elif flag := _FLAG.fullmatch(token):
            _add_flags(usage, *flag.groups())
        else:
            usage.operands.append(_kind(token.removeprefix("+").removesuffix("...")))
            usage.least_operands = len(usage.operands) if token[0] == "+" else usage.least_operands
            usage.repeats = token.endswith("...")
    return usage


def _add_flags(usage: Usage, sign: str, name: str, value: str) -> None:
    whole = name.startswith("--") or "single-dash" in usage.marks
    names = [name] if whole else [f"-{letter}" for letter in name[1:]]
    kinds: tuple[str, ...] = ()
    if value.startswith("=/"):
        kinds = (_kind(value[1:]),)
    elif value.startswith("="):
        kinds = tuple(_kind(each or "TEXT") for each in value[1:].split(","))
    usage.flags |= dict.fromkeys(names, kinds)
    if value == "?":
        usage.optional.update(names)
    if sign:
        (usage.needed if sign == "+" else usage.forbidden).update(names)


def _kind(token: str) -> str:
    if token not in _KINDS and not (token.startswith("/") and token.endswith("/")):
        raise ValueError(f"{token!r} is neither a flag nor a kind of operand")
    return token
