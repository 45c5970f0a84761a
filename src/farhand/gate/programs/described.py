"""Judging a command line by the usages that the data files give its program."""

from contextlib import nullcontext
from typing import NamedTuple

from farhand.gate.programs.arguments import Arguments, read, read_flags
from farhand.gate.programs.catalogue import Name, catalogue
from farhand.gate.programs.risks import find_credentials
from farhand.gate.programs.usage import Usage
from farhand.gate.proof.scope import Scope
from farhand.gate.shell.expansion import ANYTHING, Values
from farhand.gate.wildcards import DEEP, MANY, NAME, NUMBER, STAR, UNKNOWN, is_known, shown

_PRINTED = {
    "NAME": NAME,
    "NAMES": NAME + MANY,
    "NUMBER": NUMBER,
    "NUMBERS": NUMBER + MANY,
    "FILES": f"./{STAR}{MANY}",
    "PROGRAM": f"/usr/bin/{NAME}",
}


class Call(NamedTuple):
    """A command line, followed down to its last known subcommand."""

    scope: Scope
    name: Name
    words: list[str]
    problem: str | None
    """What was wrong with the flags on the way."""


def follow(scope: Scope, program: str, words: list[str]) -> Call:
    known, call = catalogue(), Call(scope, (program,), words, None)
    while call.name in known.parents:
        found = read_flags(call.words, known.before_subcommand(call.name), in_order=True)
        name = (*call.name, *found.operands[:1])
        if name == call.name or name not in known.names:
            break
        call = Call(touch(call.scope, found), name, found.operands[1:], call.problem or found.problem)
    return call


def prove(call: Call) -> Values | None:
    """If a read-only usage fits, judge what it reads and runs, and say what it may print."""
    if call.problem:
        return None
    for usage in catalogue().usages("reads", call.name):
        found = read(call.words, usage)
        if not found.problem:
            _apply(call.scope, usage, found)
            return _printed(call.scope, usage)
    return None


def give_up(call: Call) -> None:
    """Say why there is no proof, and judge what the command may still be seen to do."""
    scope, known = call.scope, catalogue()
    reads, changes = (list(known.usages(section, call.name)) for section in ("reads", "changes"))
    scope.doubt(_why_not(call, reads))
    for usage in changes or reads:
        found = read(call.words, usage)
        if usage.runs and not found.command:
            found.command = ["sh"]  # as `sudo -s` and `ssh host` start, to run their input
        _apply(scope, usage, found)
    if not changes or any("sends" in usage.marks for usage in changes):
        find_credentials(scope, call.words)


def _why_not(call: Call, reads: list[Usage]) -> str:
    name = " ".join(call.name)
    if call.name in catalogue().parents and not call.problem:
        before = read_flags(call.words, catalogue().before_subcommand(call.name), in_order=True)
        if before.operands and not before.problem:
            return f"{shown(f'{name} {before.operands[0]}')} is not known to be read-only"
    # A usage such as `--version` alone would explain nothing.
    problems = [read(call.words, usage).problem for usage in reads if not usage.is_one_flag]
    return f"{shown(name)} {call.problem or (problems[-1] if problems else 'is not known to be read-only')}"


def touch(scope: Scope, found: Arguments) -> Scope:
    """Judge the paths among the arguments. The result is the scope in which the program works."""
    for kind, word in found.typed:
        if kind == "FOLDER":
            scope = scope.child(folders=scope.resolve(word))
    for kind, word in found.typed:
        if kind in ("FILE", "TREE") or (kind == "MEASURED" and is_known(word)):
            scope.read(word)
        if kind == "TREE" and word:
            scope.read(f"{word}/{DEEP}/{STAR}")
        elif kind == "PATHSPEC":
            scope.read(path := word.rpartition(":")[2])
            scope.read(f"{path or '.'}/{STAR}")
        elif kind == "TARGET":
            scope.write(word)
        elif kind == "SCRIPT":
            scope.run_script(scope.new_shell(), word)
    return scope


def _apply(scope: Scope, usage: Usage, found: Arguments) -> None:
    scope = touch(scope.elsewhere() if "elsewhere" in usage.marks else scope, found)
    if not found.command:
        return
    with scope.findings.losses_only() if "losses-only" in usage.marks else nullcontext():
        if usage.operands[-1] == "SCRIPT":
            scope.run_script(scope.new_shell(), " ".join(found.command))
        else:
            scope.run(scope.child(), ["sh", *found.command] if found.command[0] == "-c" else found.command)


def _printed(scope: Scope, usage: Usage) -> Values:
    """Any program may fail, and print nothing."""
    if usage.prints == "LINES":
        return some_lines(scope.input)
    return frozenset({_PRINTED[usage.prints], ""}) if usage.prints else ANYTHING


def some_lines(texts: Values) -> Values:
    """What is left of `texts` after a filter that keeps or drops whole lines."""
    return frozenset({"", *(UNKNOWN if "\n" in each.rstrip("\n") else each for each in texts)})
