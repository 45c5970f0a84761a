"""What a command's text shows about it. Nothing is run, and no server is asked."""

from collections.abc import Sequence
from typing import NamedTuple

from farhand.gate.allowlist import is_allowlisted
from farhand.gate.findings import CATEGORIES, Findings
from farhand.gate.paths import from_home, resolve
from farhand.gate.proof.dispatch import run
from farhand.gate.proof.scope import Scope, State
from farhand.gate.proof.walk import run_script
from farhand.gate.shell.model import TooComplexError
from farhand.gate.wildcards import HOME, literal
from farhand.limits import PROVED_COMMAND_CHARACTERS

UNCHECKED = "unchecked"
"""In place of a category, for a command past a limit: any risk could be in the part that was not read."""


class Assessment(NamedTuple):
    risk: str | None
    """The high-risk category, such as `recursive-delete`."""
    allowlisted: bool
    """Whether it is a plain use of an allowlist prefix."""
    read_only: bool
    """Whether it is proved to change nothing."""
    reason: str
    """One clause for a person: the risk, or what stopped the proof, or that it only reads."""


def assess(
    command: str,
    *,
    cwd: str | None = None,
    stdin: str = "",
    allowlist: Sequence[str] = (),
    workspace: str | None = None,
) -> Assessment:
    """Judge `command` as run in `cwd`. With `workspace`, what stays inside that folder is no high risk."""
    findings = Findings()
    folders = frozenset(resolve(from_home(literal(cwd or ".")), HOME))
    root = workspace and min(resolve(from_home(literal(workspace)), HOME))
    scope = Scope(findings, State(folders), root, set(folders), run, run_script, frozenset({literal(stdin)}))
    try:
        run_script(scope, literal(command))
        allowlisted = len(command) <= PROVED_COMMAND_CHARACTERS and is_allowlisted(command, allowlist)
    except TooComplexError as error:
        findings.risk(UNCHECKED, str(error))
        allowlisted = False
    if risk := next((each for each in (*CATEGORIES, UNCHECKED) if each in findings.risks), None):
        return Assessment(risk, allowlisted, False, findings.risks[risk])
    return Assessment(None, allowlisted, not findings.doubts, next(iter(findings.doubts), "it only reads"))
