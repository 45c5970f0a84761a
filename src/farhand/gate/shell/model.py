"""What shell text is read into."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# Unquoted characters that mean something only once the whole word is there. See also `wildcards`.
OPEN, COMMA, CLOSE, BRACKET, TILDE = "\uf8e8", "\uf8e9", "\uf8ea", "\uf8eb", "\uf8ec"
QUOTES = "\uf8ed"
"""No text: there were quotes here, so the word stays even if it is empty."""


class TooComplexError(Exception):
    """The text is past a limit, so a part of it was never looked at."""


class Variable(NamedTuple):
    name: str
    quoted: bool
    operator: str = ""
    """As in `${name:-argument}`, or `length` for `${#name}`."""
    argument: "Word | None" = None


class Substitution(NamedTuple):
    script: "Script"
    quoted: bool
    is_file: bool = False
    """`<(…)` or `>(…)`."""


class Arithmetic(NamedTuple):
    expression: "Word"


Part = str | Variable | Substitution | Arithmetic


class Word(NamedTuple):
    source: str
    parts: list[Part]


@dataclass
class Redirect:
    operator: str
    target: Word
    """For a here-document, its body."""
    descriptor: str = ""


@dataclass(eq=False)
class Statement:
    """A simple command, the head of a `for` or a `case`, or the redirects that follow a block."""

    start: int
    words: list[Word] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    piped: bool = False
    source: "Statement | None" = None
    """The simple command whose output is piped into this one."""
    detached: bool = False
    """It runs in a shell of its own: in a pipeline, or in the background."""
    follows_a_block: bool = False


class Script(NamedTuple):
    text: str
    offset: int
    """Where `text` begins, counted as its statements' `start` is."""
    statements: list[Statement]
    is_flat: bool = False
    """Whether it has only pipelines and lists: no group, subshell, branch, loop or `&`."""


class Block(NamedTuple):
    kind: Literal["sequence", "subshell", "and", "or", "branches", "loop"]
    children: "list[Block | Statement]"
