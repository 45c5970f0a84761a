"""Reading a program's arguments against one of its usages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from farhand.gate.programs.sql import only_queries
from farhand.gate.programs.usage import Usage
from farhand.gate.wildcards import MANY, NUMBER, UNKNOWN, example_of, may_be_flag, shown

_COUNT = re.compile(f"-[0-9{NUMBER}]+")
_LIKE_A_FLAG = re.compile(r"--?[A-Za-z]")


@dataclass
class Arguments:
    flags: list[tuple[str, str]] = field(default_factory=list)
    """Each flag with its value, if any."""
    operands: list[str] = field(default_factory=list)
    typed: list[tuple[str, str]] = field(default_factory=list)
    """Each value and operand after its kind, such as `FILE`."""
    command: list[str] = field(default_factory=list)
    """The words that a wrapper runs."""
    problem: str | None = None
    """The first reason why they do not fit, to follow the program's name."""

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.flags)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.flags if name in names]

    def object_to(self, word: str, why: str = "is not known to be read-only") -> None:
        self.problem = self.problem or f"is given {shown(word)}, which {why}"

    def lacks(self, what: str) -> None:
        self.problem = self.problem or f"is not known to be read-only without {what}"


def read(words: Sequence[str], usage: Usage) -> Arguments:
    """Flags and operands, each checked against its kind."""
    in_order = "flags-first" in usage.marks or (usage.runs and "--" not in usage.marks)
    found = read_flags(words, usage, in_order=in_order)
    _check_operands(words, usage, found)
    if usage.forbidden_words:
        _check_words(words, usage, found)
    if usage.open and any("FILE" in kinds for kinds in usage.flags.values()):
        for word in words:
            if UNKNOWN in word and may_be_flag(word):
                found.object_to(word, "could expand to a flag that names a file")
    if usage.needed:
        # To `kill 1 -0` and `command rm -v`, a flag after an operand is no flag.
        counted = found if "flags-last" in usage.marks else read_flags(words, usage, in_order=True)
        # Nor is `--dry-run=false` the same as `--dry-run`.
        if not any(
            name in usage.needed and (usage.flags[name] or not value) for name, value in counted.flags
        ):
            found.lacks(f"`{min(usage.needed)}`")
    return found


def _check_words(words: Sequence[str], usage: Usage, found: Arguments) -> None:
    for word in words:
        if any(re.search(each, word.replace(MANY, "")) for each in usage.forbidden_words):
            found.object_to(word)
    for word in (*found.operands, *(value for name, value in found.flags if name not in usage.flags)):
        if UNKNOWN in word:
            found.object_to(word, "is not known until it runs")


def _check_operands(words: Sequence[str], usage: Usage, found: Arguments) -> None:
    kinds, operands = usage.operands, found.operands
    if usage.runs:
        kinds = kinds[:-1]
        operands, found.command = operands[: len(kinds)], operands[len(kinds) :]
        if "--" in usage.marks and list(words[-len(found.command) - 1 :]) != ["--", *found.command]:
            found.lacks("`--` right before its command")
    for index, operand in enumerate(operands):
        repeated = usage.repeats and index >= len(kinds) - 1
        if index >= len(kinds) and not repeated:
            found.object_to(operand)
            continue
        if MANY in operand and not repeated:
            found.object_to(operand, "could expand to several words")
        _add(found, kinds[-1 if repeated else index], operand)
    if len(operands) < usage.least_operands:
        found.lacks("more arguments")


def read_flags(words: Sequence[str], usage: Usage, *, in_order: bool = False) -> Arguments:
    """With `in_order`, the first operand ends the flags, as it does before a subcommand."""
    found, rest = Arguments(), list(reversed(words))
    while rest:
        word = rest.pop()
        if word == "--":
            if usage.lenient:  # a flag that is not listed may have taken the `--` as its value
                for each in rest:
                    _check_not_a_flag(each, usage, found)
            break
        if not usage.open and (may_be_flag(word) or (word.startswith("-") and UNKNOWN + MANY in word)):
            found.object_to(word, "could expand to a flag")
        if not word.startswith("-") or word == "-":
            found.operands.append(word)
            if in_order:
                break
            continue
        for name, attached in _split(word, usage, found):
            kinds = usage.flags.get(name, ())
            values = [] if attached is None else [attached]
            while rest and len(values) < len(kinds):
                values.append(rest.pop())
                _check_value(values[-1], usage, found, in_order=in_order)
            found.flags.append((name, values[-1] if values else ""))
            for kind, value in zip(kinds, values, strict=False):
                _add(found, kind, value)
    found.operands += reversed(rest)
    return found


def _add(found: Arguments, kind: str, word: str) -> None:
    found.typed.append((kind, word))
    if kind == "SQL" or kind.startswith("/"):
        text = example_of(word)
        if text is None or not (
            only_queries(text) if kind == "SQL" else re.fullmatch(kind[1:-1], text, re.S)
        ):
            found.object_to(word)


def _check_not_a_flag(word: str, usage: Usage, found: Arguments) -> None:
    if usage.forbidden and (may_be_flag(word) or mentions([word], usage.forbidden)):
        found.object_to(word, "could be a flag")


def _check_value(value: str, usage: Usage, found: Arguments, *, in_order: bool) -> None:
    # Were the data wrong about which flags take a value, a dangerous one would pass as the value.
    if _LIKE_A_FLAG.match(value):
        if usage.lenient:
            _check_not_a_flag(value, usage, found)
        elif value not in usage.flags:
            found.object_to(value, "could be a flag")
    if MANY in value:
        if in_order or (may_be_flag(value) and not usage.open):
            found.object_to(value, "could expand to several words")
        if not in_order:
            found.operands.append(value)


def _split(word: str, usage: Usage, found: Arguments) -> Iterator[tuple[str, str | None]]:
    """The flags in one word, each with the value attached to it."""
    if "-#" in usage.flags and _COUNT.fullmatch(word):
        return
    if word.startswith("--") or "single-dash" in usage.marks:
        name, equals, value = word.partition("=")
        if name not in usage.flags and usage.lenient and len(name) > 2:  # `--rec` is `--recursive`
            longer = [each for each in usage.flags if each.startswith(name)]
            name = min(longer, key=lambda each: each not in usage.forbidden, default=name)
        _check_name(name, usage, found)
        yield name, value if equals else None
        return
    for index, letter in enumerate(word[1:], 2):
        name = f"-{letter}"
        _check_name(name, usage, found)
        if usage.flags.get(name) or name in usage.optional:
            yield name, word[index:] or None
            return
        yield name, None


def _check_name(name: str, usage: Usage, found: Arguments) -> None:
    if usage.open:
        return
    if name in usage.forbidden or example_of(name) != name or not (usage.lenient or name in usage.flags):
        found.object_to(name)


def mentions(words: Iterable[str], names: Iterable[str]) -> bool:
    """Whether any of the flags `names` seems to be among `words`, in a cluster or abbreviated.

    It is a guess that errs towards yes.
    """
    for word in words:
        given = word.replace(MANY, "").partition("=")[0]
        for name in names:
            if name == given or (len(given) > 2 and given.startswith("--") and name.startswith(given)):
                return True
            if len(name) == 2 and given[:1] == "-" and given[1:2] != "-" and name[1] in given[1:]:
                return True
    return False
