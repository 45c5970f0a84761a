"""Judging one program with its arguments."""

import posixpath
import re

from farhand.gate.programs import described, risks
from farhand.gate.programs.catalogue import catalogue
from farhand.gate.proof.scope import Scope
from farhand.gate.rules import RULES, users
from farhand.gate.shell.expansion import ANYTHING, Values
from farhand.gate.wildcards import MANY, ONE, STAR, is_known, may_match, shown

_SYSTEM_PROGRAMS = re.compile(r"(/usr(/local)?)?/s?bin|/snap/bin|/opt/homebrew/bin")
_VARIANT = re.compile(r"(python|pip|php|ruby|perl|lua|gcc|clang|php-fpm)-?[0-9.]+|(mkfs|fsck|newfs)[._]\w+")
_CONTAINER_TOOLS = ("docker", "docker-compose", "podman", "nerdctl", "kubectl", "oc", "helm")
_INIT_SCRIPTS = re.compile(r"(/usr/local)?/etc/(rc\.d/)?(init|rc)\.d")


def run(scope: Scope, words: list[str]) -> Values:
    """Judge it, and say what it may print."""
    scope.findings.spend(len(words))
    with scope.findings.nested():
        path, arguments = words[0], words[1:]
        folder, slash, program = path.replace(MANY, "").rpartition("/")
        if not is_known(path):
            scope.doubt(f"which program {shown(path)} is cannot be known until it runs")
        if arguments and re.match(r"\w+=|!$", path):  # as `sudo` and `time` accept
            scope.doubt(f"{shown(path)} can change what a program does")
            return run(scope, arguments)
        if slash:
            scope = scope.child()
            if not _SYSTEM_PROGRAMS.fullmatch(folder):
                scope.doubt(f"{shown(path)} is not one of the system's programs")
                scope.state = scope.state.assigning(risks.VENV, scope.resolve(posixpath.dirname(path)))
            if any(_INIT_SCRIPTS.fullmatch(posixpath.dirname(each)) for each in scope.resolve(path)):
                return _run(scope, "service", [program, *arguments])
        if (STAR in program or ONE in program) and program[0] not in (STAR, ONE):
            for each in sorted({*catalogue().risks, *RULES}):
                if may_match(program, each):
                    _run(scope.child(), each, arguments)
        variant = _VARIANT.fullmatch(program)
        return _run(scope, variant[1] or variant[2] if variant else program, arguments)


def _run(scope: Scope, program: str, words: list[str]) -> Values:
    scope.findings.programs.append(program)
    if program == "sudo" and scope.findings.follows_sudo:
        return users.sudo(scope, words)
    opened = len(scope.findings.opened)
    call = described.follow(scope, program, words)
    if scope.is_another_user:
        users.check_program(scope, call.name, words)
    if (printed := described.prove(call)) is not None:
        if program in _CONTAINER_TOOLS:
            del scope.findings.opened[opened:]
        return printed
    if rule := RULES.get(program):
        printed = rule(scope, program, words)
    else:
        described.give_up(call)
    risks.find_listed(scope, program, words)
    return printed or ANYTHING
