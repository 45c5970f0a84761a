"""Finding the high risks of a command line that was not proved read-only. A guess here errs towards yes."""

import re
from itertools import pairwise

from farhand.gate.programs.arguments import mentions
from farhand.gate.programs.catalogue import Risk, catalogue
from farhand.gate.programs.patterns import match
from farhand.gate.programs.statements import LANGUAGES
from farhand.gate.proof.scope import Scope
from farhand.gate.wildcards import MANY, UNKNOWN, shown

VENV = "VIRTUAL_ENV"
"""The variable that holds the Python environment in use, once the command itself has chosen one."""

_NAMES_A_FOLDER = re.compile(
    r"--(prefix|cwd|dir|directory|project|working-dir|work-tree|git-dir|repository|target|root|python)"
    r"|GIT_(DIR|WORK_TREE|COMMON_DIR)"
)
_IS_NO_PATH = re.compile(r"-|[A-Za-z]+\s")
"""A flag, or a statement such as `DROP TABLE t`."""
_USES_WITHOUT_SHOWING = re.compile(
    r"-i|--(env-file|kubeconfig|identity|(private-|ssl-)?key(-?file)?|exclude)"
)


def find_listed(scope: Scope, program: str, words: list[str]) -> None:
    """The risks that the data files list for `program`."""
    for risk in catalogue().risks.get(program.partition("@")[0], ()):  # `npx prisma@latest`
        if LANGUAGES.keys() & risk.pattern:
            scope.findings.spend(sum(map(len, scope.input)) // 500)
        matched = match(risk.pattern, words, scope.input)
        if matched is not None and not _stays_inside(scope, risk, words):
            scope.findings.risk(risk.category, f"{shown(' '.join([program, *matched]))} {risk.does}")


def _flags_and_values(words: list[str]) -> list[tuple[str, str]]:
    """Each word after the word before it, and `--name=value` as the two."""
    pairs = []
    for previous, word in pairwise(["", *words]):
        name, equals, value = word.partition("=")
        pairs.append((name, value) if equals else (previous, word))
    return pairs


def _stays_inside(scope: Scope, risk: Risk, words: list[str]) -> bool:
    if risk.reach == "machine":
        return False
    paths = []
    for name, value in _flags_and_values([*scope.exported, *words]):
        if name == "-C":  # each starts from the one before
            if not (value and scope.in_workspace(value)):
                return False
            scope = scope.child(folders=scope.resolve(value))
        elif _NAMES_A_FOLDER.fullmatch(name):
            paths.append(value)
    if risk.reach == "venv":
        paths += [] if mentions(words, ["--target"]) else scope.state.variables.get(VENV, [UNKNOWN])
    else:
        paths.append(".")
    if risk.reach == "files":
        paths += [word.removeprefix("file:") for word in words if word and not _IS_NO_PATH.match(word)]
    return all(path and scope.in_workspace(path) for path in paths)


def find_credentials(scope: Scope, words: list[str]) -> None:
    """A program of which nothing is known may show or send any file that it is given."""
    for flag, value in _flags_and_values(words):
        path = value.replace(MANY, "").rpartition("@")[2].removeprefix("file://")
        looks_like_a_path = re.search(r"[/._]", path) and not re.search(r"\s|://", path)
        if looks_like_a_path and not _USES_WITHOUT_SHOWING.fullmatch(flag):
            scope.read(path)
