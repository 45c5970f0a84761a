"""The shell's own commands that move it, set its variables or run text."""

from itertools import pairwise

from farhand.gate.programs.risks import VENV
from farhand.gate.proof import variables
from farhand.gate.proof.scope import Scope
from farhand.gate.rules.common import arguments
from farhand.gate.shell.expansion import ANYTHING, Values
from farhand.gate.wildcards import HOME, MANY, UNKNOWN, shown

_COMPARES_NUMBERS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}


def change_folder(scope: Scope, program: str, words: list[str]) -> None:
    operands = arguments(scope, program, words).operands
    target = operands[0] if operands else HOME if program == "cd" else "-"
    if target == "-" or target.startswith("+"):
        scope.go_to(frozenset(scope.visited), scope.visited)
    else:
        scope.go_to(scope.resolve(target), scope.resolve(target, scope.visited))


def read_line(scope: Scope, program: str, words: list[str]) -> None:
    found = arguments(scope, program, words)
    names = found.operands or ["REPLY"]
    # A line of `find` or `ls` is a path. Any other text may be cut up in too many ways to follow.
    whole_lines = len(names) == 1 and not found.has("-n") and not any(found.values("-d"))
    lines = frozenset(each.replace(MANY, "") if MANY in each or not each else UNKNOWN for each in scope.input)
    for name in names:
        variables.assign(scope, name, lines if whole_lines else ANYTHING)


def declare(scope: Scope, program: str, words: list[str]) -> None:
    if program != "export" or not words:
        scope.doubt(f"{shown(program)} is not known to be read-only")
    for word in words:
        variables.export(scope, word)
        if "=" in word:
            variables.assign_all(scope, [word])
        name = word.partition("=")[0]
        scope.exported += [f"{name}={value}" for value in scope.state.variables.get(name, ())]


def test(scope: Scope, program: str, words: list[str]) -> None:
    """bash runs the command in `-v 'a[$(command)]'`, and in a side of `[[ … -eq … ]]`."""
    for word, following in pairwise([*words, ""]):
        may_be_v = word == "-v" or (program != "[[" and UNKNOWN in word)
        if (may_be_v and ("[" in following or UNKNOWN in following)) or UNKNOWN + MANY in word:
            scope.doubt(f"{shown(program)} is given text that bash could evaluate")
        if program == "[[" and _COMPARES_NUMBERS & {word, following}:
            variables.check_arithmetic(scope, following if word in _COMPARES_NUMBERS else word)


def run_in_place(scope: Scope, program: str, words: list[str]) -> Values | None:
    found = arguments(scope, program, words, in_order=True)
    return scope.run(scope, found.operands) if found.operands else None


def evaluate(scope: Scope, program: str, words: list[str]) -> None:
    if program != "alias" or any("=" in word or UNKNOWN in word for word in words):
        scope.doubt(f"{shown(program)} turns text into commands")
    if program == "eval":
        scope.run_script(scope, " ".join(words))
        return
    for word in words:
        scope.run_script(scope.child(), word.partition("=")[2] if program == "alias" else word)


def source(scope: Scope, _: str, words: list[str]) -> None:
    script = words[0] if words else ""
    scope.doubt(f"it runs the script {shown(script)}")
    if script.endswith("/bin/activate"):
        scope.state = scope.state.assigning(VENV, scope.resolve(script))
    elif script.startswith("/dev/"):
        scope.run(scope, ["sh", script])
    else:
        scope.read(script)
