"""Finding the high risks of a command line that was not proved read-only. A guess here errs towards yes."""

import re
from itertools import pairwise, product, starmap

from farhand.gate.programs.arguments import mentions
from farhand.gate.programs.catalogue import Risk, catalogue
from farhand.gate.proof.scope import Scope
from farhand.gate.wildcards import MANY, UNKNOWN, may_match, shown

VENV = "VIRTUAL_ENV"
"""The variable that holds the Python environment in use, once the command itself has chosen one."""

_NAMES_A_FOLDER = re.compile(
    r"-C|--(prefix|cwd|dir|directory|project|working-dir|work-tree|target|root|python)"
)
_USES_WITHOUT_SHOWING = re.compile(
    r"-i|--(env-file|kubeconfig|identity|(private-|ssl-)?key(-?file)?|exclude)"
)


def find_listed(scope: Scope, program: str, words: list[str]) -> None:
    """The risks that the data files list for `program`."""
    for risk in catalogue().risks.get(program, ()):
        matched = _match(risk, words)
        if matched is not None and not _stays_inside(scope, risk, words):
            scope.findings.risk(risk.category, f"{shown(' '.join([program, *matched]))} {risk.does}")


def _match(risk: Risk, words: list[str]) -> list[str] | None:
    """The words that make it this risk, if it is."""
    matched = []
    rest = iter(pairwise(["", *words]))
    for choices in risk.words:
        if choices[0].startswith("-"):
            word = next((each for each in words if mentions([each], choices)), None)
        else:
            word = None
            for previous, each in rest:
                if each.startswith(("-", "+")):
                    continue
                parts = re.split("[,/]", each)  # `pods,secrets` and `secret/name`
                if choices == ["*"] or any(starmap(may_match, product(parts, choices))):
                    word = each
                # What follows a flag may be its value, and then the subcommand is still to come.
                if word is not None or not previous.startswith("-"):
                    break
        if word is None:
            return None
        matched.append(word)
    return matched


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
    folders = [value for flag, value in _flags_and_values(words) if _NAMES_A_FOLDER.fullmatch(flag)]
    if risk.reach == "project":
        folders.append(".")
    elif not mentions(words, ["--target"]):
        folders += scope.state.variables.get(VENV, [UNKNOWN])
    return all(folder and scope.in_workspace(folder) for folder in folders)


def find_credentials(scope: Scope, words: list[str]) -> None:
    """A program of which nothing is known may show or send any file that it is given."""
    for flag, value in _flags_and_values(words):
        path = value.replace(MANY, "").rpartition("@")[2].removeprefix("file://")
        looks_like_a_path = re.search(r"[/._]", path) and not re.search(r"\s|://", path)
        if looks_like_a_path and not _USES_WITHOUT_SHOWING.fullmatch(flag):
            scope.read(path)
