"""Text of which only a part is known before a command runs.

Such text is an ordinary string in which private-use characters stand for the rest, so that it can be joined,
split and handed to an inner shell like any other.
"""

import re

UNKNOWN = "\uf8e0"
"""Any text at all."""
STAR = "\uf8e1"
"""Any part of one file name."""
ONE = "\uf8e2"
"""Any one character of a file name."""
DEEP = "\uf8e3"
"""Any number of folders, as one whole component of a path."""
NAME = "\uf8e4"
"""A name such as a user's or a container's: never a flag, never a path."""
NUMBER = "\uf8e5"
MANY = "\uf8e6"
"""No text: the word that carries it may become several words, or none."""
HOME = "/home/~"
"""The login's home, whose real place the gate does not know."""

_SHOWN = {UNKNOWN: "…", STAR: "*", ONE: "?", DEEP: "**", NAME: "…", NUMBER: "…", MANY: ""}
_WILD = re.compile(f"[{UNKNOWN}-{MANY}]")
_RESERVED = re.compile("[\uf8e0-\uf8ef]")


def literal(text: str) -> str:
    """Someone's text, with no character left in it that could pass for a wildcard."""
    return _RESERVED.sub("\ufffd", text)


def is_known(text: str) -> bool:
    return not _WILD.search(text)


def may_be_flag(word: str) -> bool:
    """Whether a word that does not begin with `-` could, or could bring one along, once it is expanded."""
    bare = word.replace(MANY, "")
    # `*.log` is let pass: only a file that was named to deceive would make a flag of it.
    return bare.startswith(UNKNOWN) or (UNKNOWN in word and MANY in word) or bare in (STAR, ONE + STAR)


def example_of(word: str, *, names: bool = True) -> str | None:
    """Text that stands for all that `word` may be, if no more than numbers and names in it are unknown."""
    text = word.replace(MANY, "").replace(NUMBER, "0")
    text = text.replace(NAME, "name") if names else text
    return text if is_known(text) else None


def shown(text: str) -> str:
    """Quoted for a reason that a person reads."""
    text = _WILD.sub(lambda match: _SHOWN[match[0]], text).replace(HOME, "~")
    # Half a secret would not be recognised by redaction, so a long word is left out whole.
    return f"`{text}`" if len(text) <= 200 else "a long word"


def from_glob(pattern: str) -> str:
    """A pattern such as `*.[ch]`, as a program that matches names itself would read it."""
    if (start := pattern.find("[")) >= 0 and (end := pattern.rfind("]")) > start + 1:
        simple = pattern.count("]") == 1
        pattern = pattern[:start] + (ONE if simple else STAR) + pattern[end + 1 :]
    return pattern.replace("*", STAR).replace("?", ONE)


def may_match(pattern: str, name: str) -> bool:
    """Whether `pattern` could expand to the known text `name`. It never backtracks."""
    reached = {0}
    for char in pattern:
        if char in (STAR, UNKNOWN, NAME, DEEP):
            reached = set(range(min(reached), len(name) + 1))
        elif char != MANY:
            accepted = "0123456789" if char == NUMBER else name if char == ONE else char
            reached = {index + 1 for index in reached if index < len(name) and name[index] in accepted}
            if not reached:
                return False
    return len(name) in reached
