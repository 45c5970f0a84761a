"""What a command's text shows about it. Nothing is run, and no server is asked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from farhand.gate.allowlist import is_allowlisted
from farhand.gate.findings import ANOTHER_USER, CATEGORIES, DATA_LOSS, Findings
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
    as_another_user: bool = False,
) -> Assessment:
    """Judge `command` as run in `cwd`. With `workspace`, what stays inside that folder is no high risk."""
    findings = _read(command, cwd, stdin, workspace, Findings(), as_another_user)
    allowlisted = False
    if UNCHECKED not in findings.risks and len(command) <= PROVED_COMMAND_CHARACTERS:
        with _within_limits(findings):
            allowlisted = is_allowlisted(command, allowlist)
    if risk := next((each for each in (*CATEGORIES, UNCHECKED) if each in findings.risks), None):
        # A person who is asked about `sudo` must also hear what it would destroy.
        reasons = dict.fromkeys(findings.risks[each] for each in (risk, DATA_LOSS) if each in findings.risks)
        return Assessment(risk, allowlisted, False, ", and ".join(reasons))
    return Assessment(None, allowlisted, not findings.doubts, next(iter(findings.doubts), "it only reads"))


def reads_as(
    command: str, cwd: str | None = None, stdin: str = "", workspace: str | None = None
) -> frozenset[str]:
    """The users that its `sudo` becomes, if but for that it is proved to change nothing."""
    if _read(command, cwd, stdin, workspace, Findings()).risks.keys() != {ANOTHER_USER}:
        return frozenset()
    behind = _read(command, cwd, stdin, None, Findings(follows_sudo=True))
    return frozenset(() if behind.doubts else behind.users)


def runs_sudo(command: str) -> bool:
    """Unlike `grep sudo auth.log`."""
    return "sudo" in command and "sudo" in _read(command, None, "", None, Findings()).programs


def why_never_allowlisted(entry: str) -> str | None:
    """Why no command that starts with this entry of an allowlist can pass by it, if so."""
    found = assess(entry, allowlist=[entry])
    if found.risk:
        return f"a high risk always asks, and {found.reason}"
    if not found.allowlisted:
        return "an entry is the plain words that a command starts with: no operator, redirect or variable"
    return None


def _read(
    command: str,
    cwd: str | None,
    stdin: str,
    workspace: str | None,
    findings: Findings,
    as_another_user: bool = False,
) -> Findings:
    folders = frozenset(resolve(from_home(literal(cwd or ".")), HOME))
    root = workspace and min(resolve(from_home(literal(workspace)), HOME))
    scope = Scope(findings, State(folders), root, set(folders), run, run_script, frozenset({literal(stdin)}))
    scope.is_another_user = as_another_user
    with _within_limits(findings):
        run_script(scope, literal(command))
    return findings


@contextmanager
def _within_limits(findings: Findings) -> Iterator[None]:
    try:
        yield
    except TooComplexError as error:
        findings.risk(UNCHECKED, str(error))
