"""Programs that run other programs, with arguments or text that have to be put together first."""

import posixpath
import re
from dataclasses import replace

from farhand.gate.programs.arguments import mentions, read_flags
from farhand.gate.programs.catalogue import flags_of
from farhand.gate.programs.described import touch
from farhand.gate.programs.risks import find_credentials, find_listed
from farhand.gate.proof import variables
from farhand.gate.proof.scope import Scope
from farhand.gate.rules.common import arguments, follow_commands_in
from farhand.gate.shell.expansion import ANYTHING, Values, split_words
from farhand.gate.wildcards import MANY, UNKNOWN, shown

_PROVED_SHELLS = ("sh", "bash", "dash", "ash")
_DELETES_A_TREE = re.compile(r"""\b(rmtree|rm_rf|remove_tree)[ (]{1,3}(?:["']([^"']*+)["'] ?[,)])?""")


def shell(scope: Scope, program: str, words: list[str]) -> Values | None:
    found = arguments(scope, program, words, in_order=True)
    if program not in _PROVED_SHELLS:
        scope.doubt(f"{shown(program)} has a syntax of its own")
    script, *parameters = found.operands or ["-"]
    if found.has("-c"):
        return scope.run_script(_with_parameters(scope.new_shell(), parameters), script)
    if found.has("-s") or script in ("-", "/dev/stdin") or script.startswith("/dev/fd/"):
        scope.doubt(f"{shown(program)} runs whatever its input holds")
        _run_input(scope)
    elif found.has("-n") and not parameters:
        scope.read(script)
    else:
        scope.doubt(f"it runs the script {shown(script)}")
        scope.run(scope.child(), [script if "/" in script else f"./{script}", *parameters])
    return None


def _with_parameters(scope: Scope, parameters: list[str]) -> Scope:
    shifting = any(MANY in each for each in parameters)
    plain = [each.replace(MANY, "") for each in parameters]
    for index, each in enumerate(plain):
        scope.state = scope.state.assigning(str(index), frozenset(plain if shifting else [each]))
    if len(plain) == 2:
        scope.state = scope.state.assigning("@", frozenset(parameters[1:]))
    return scope


def _run_input(scope: Scope) -> None:
    for text in sorted(scope.input - ANYTHING):
        scope.run_script(replace(scope.new_shell(), input=ANYTHING), text)


def schedule(scope: Scope, program: str, _: list[str]) -> None:
    scope.doubt(f"{shown(program)} schedules commands")
    _run_input(scope)


def env(scope: Scope, program: str, words: list[str]) -> Values | None:
    found = arguments(scope, program, words, in_order=True)
    command = found.operands[found.operands[:1] == ["-"] :]
    for text in found.values("-S", "--split-string"):
        scope.doubt("`env -S` splits text into a command")
        command = [*text.split(), *command]
    while command and "=" in command[0]:
        variables.export(scope, command[0])
        scope.exported.append(command.pop(0))
    if not command:
        scope.doubt(variables.SHOWS_ENVIRONMENT)
        return None
    return scope.run(touch(scope, found).child(), command)


def xargs(scope: Scope, program: str, words: list[str]) -> None:
    found = arguments(scope, program, words, in_order=True)
    touch(scope, found)
    command = found.operands or ["echo"]
    marks = [each or "{}" for each in found.values("-I", "-i", "--replace")]
    by_lines = set(found.values("-d", "--delimiter")) <= {"\n", "\\n"}
    inputs = scope.input if by_lines and not found.has("-a", "--arg-file") else scope.input | ANYTHING
    inner = replace(scope.child(), input=ANYTHING)
    if marks:
        lines = {line.lstrip() for text in inputs for line in _unquoted(text).replace(MANY, "").split("\n")}
        for line in sorted(lines - {""} or ANYTHING):
            scope.run(inner.child(), [word.replace(marks[-1], line) for word in command])
        # Of flags that exclude each other, which one wins depends on the version.
        if len(marks) == 1 and not found.has("-L", "-l", "-n", "--max-args", "--max-lines"):
            return
    for text in sorted(inputs):
        items = [text] if MANY in text and found.has("-0", "--null") else _items(frozenset({text}))
        if any(each.startswith("-") for each in items):
            scope.doubt("`xargs` is fed a flag")
        scope.run(inner.child(), [*command, *(each + MANY for each in items)])


def _unquoted(text: str) -> str:
    return UNKNOWN if re.search(r"""['"\\]""", text) else text


def _items(texts: Values) -> list[str]:
    return [word for text in sorted(texts) for word in split_words(_unquoted(text)) if word]


def parallel(scope: Scope, program: str, words: list[str]) -> None:
    scope.doubt(f"{shown(program)} is not known to be read-only")
    operands = read_flags(words, flags_of(program), in_order=True).operands
    command, given, items = " ".join(operands).partition(":::")
    for item in items.split() if given else _items(scope.input) or [""]:
        script = command.replace("{}", item) if "{}" in command else f"{command} {item}"
        scope.run_script(scope.new_shell(), script)


def interpreter(scope: Scope, program: str, words: list[str]) -> Values | None:
    found = read_flags(words, flags_of("python"), in_order=True)
    if program == "python" and found.has("-m") and found.operands[:1] in (["pip"], ["json.tool"]):
        arguments(scope, program, words, in_order=True)
        return scope.run(scope, found.operands)
    scope.doubt(f"{shown(program)} runs code that the gate cannot read")
    for code in (*words, *sorted(scope.input)):
        follow_commands_in(scope, code)
        for function, path in _DELETES_A_TREE.findall(code):
            scope.delete_tree(path or UNKNOWN, function)
    if found.operands and not found.has("-c", "-e", "-r"):  # such as `manage.py flush` or `artisan db:wipe`
        with scope.findings.losses_only():
            find_listed(scope, posixpath.basename(found.operands[0]), found.operands[1:])
    if program in ("perl", "ruby") and mentions(words, ["-i"]):
        for path in read_flags(words, flags_of("perl")).operands:
            scope.write(path)
    find_credentials(scope, [word for word in words if not re.search(r"[(;]", word)])
    return None
