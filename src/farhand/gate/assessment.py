"""What a command's text shows about it. Nothing is run, and no server is asked."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from farhand.gate.allowlist import as_written, is_plain_use, starts_with_an_entry
from farhand.gate.credentials import is_login_credential
from farhand.gate.findings import ANOTHER_USER, CATEGORIES, DATA_LOSS, Findings, Unproved
from farhand.gate.grants import grant_for
from farhand.gate.paths import from_home, is_within, resolve
from farhand.gate.proof.dispatch import run
from farhand.gate.proof.scope import Scope, State
from farhand.gate.proof.walk import run_script
from farhand.gate.shell.model import TooComplexError
from farhand.gate.wildcards import HOME, literal
from farhand.limits import PROVED_COMMAND_CHARACTERS

UNCHECKED = "unchecked"
"""In place of a category, for a command past a limit: any risk could be in the part that was not read."""

_TOOL_CHAINS = """
    git python pip uv poetry mypy black node npm npx pnpm yarn bun deno eslint prettier cargo rustc rustup go
    mvn gradle dotnet ruby gem bundle php composer pyenv rbenv nodenv asdf terraform tofu
    ansible ansible-playbook flake8 vagrant nodejs
"""
_STEERED_BY_A_PROJECT = frozenset(_TOOL_CHAINS.split())
_OF_THE_SYSTEM = re.compile(r"/(etc|proc|sys|usr|run|boot|var/log|var/lib|dev(?!/shm))(/|$)")


class Assessment(NamedTuple):
    risk: str | None
    """The high-risk category, such as `recursive-delete`."""
    allowlisted: bool
    """Whether allowlist prefixes cover all of it that is not proved."""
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
    findings = _read(command, cwd, stdin, workspace, as_another_user)
    allowlisted, risks = False, dict(findings.risks)
    if UNCHECKED not in risks and len(command) <= PROVED_COMMAND_CHARACTERS:
        try:
            allowlisted = is_plain_use(command, allowlist) or _not_vouched_for(findings, allowlist) == []
        except TooComplexError as error:
            risks[UNCHECKED] = str(error)
    if risk := next((each for each in (*CATEGORIES, UNCHECKED) if each in risks), None):
        # A person who is asked about `sudo` must also hear what it would destroy.
        reasons = dict.fromkeys(risks[each] for each in (risk, DATA_LOSS) if each in risks)
        return Assessment(risk, allowlisted, False, ", and ".join(reasons))
    return Assessment(None, allowlisted, not findings.doubts, next(iter(findings.doubts), "it only reads"))


def grants_needed(command: str, cwd: str | None, stdin: str, allowlist: Sequence[str]) -> frozenset[str]:
    """What a person would have to have remembered for it to pass. Nothing, if no such thing would do."""
    parts = _not_vouched_for(_read(command, cwd, stdin, None), allowlist) or []
    grants = frozenset(map(grant_for, parts))
    return frozenset() if "" in grants else grants


def _not_vouched_for(findings: Findings, allowlist: Sequence[str]) -> list[Unproved] | None:
    """The unproved parts that the allowlist lacks. None if there are no parts, or other doubts too."""
    parts = findings.unproved
    if findings.risks or not parts or sum(part.doubts for part in parts) != len(findings.doubts):
        return None
    return [part for part in parts if not starts_with_an_entry([*map(as_written, part.words)], allowlist)]


def obeys_a_project(command: str) -> bool:
    """Whether it names a program that a project's files can make run anything, as `git status` is."""
    return not _STEERED_BY_A_PROJECT.isdisjoint(_read(command, None, "", None).programs)


def can_be_misled(command: str, cwd: str | None, workspace: str) -> bool:
    """The same, or whether it opens a file where a confined command could have put a link to a credential."""
    findings = _read(command, cwd, "", None)
    return not _STEERED_BY_A_PROJECT.isdisjoint(findings.programs) or any(
        is_within(path, workspace) or not (_OF_THE_SYSTEM.match(path) or is_login_credential(path))
        for path in findings.opened
    )


def reads_as(
    command: str, cwd: str | None = None, stdin: str = "", workspace: str | None = None
) -> frozenset[str]:
    """The users that its `sudo` becomes, if but for that it is proved to change nothing."""
    if _read(command, cwd, stdin, workspace).risks.keys() != {ANOTHER_USER}:
        return frozenset()
    behind = _read(command, cwd, stdin, None, follows_sudo=True)
    return frozenset(() if behind.doubts else behind.users)


def runs_sudo(command: str) -> bool:
    """Unlike `grep sudo auth.log`."""
    return "sudo" in command and "sudo" in _read(command, None, "", None).programs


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
    as_another_user: bool = False,
    follows_sudo: bool = False,
) -> Findings:
    """One call asks several questions about its command. They share the findings, so none may change them."""
    return _findings(command, cwd, stdin, workspace, as_another_user, follows_sudo)


@lru_cache(maxsize=8)
def _findings(
    command: str,
    cwd: str | None,
    stdin: str,
    workspace: str | None,
    as_another_user: bool,
    follows_sudo: bool,
) -> Findings:
    findings = Findings(follows_sudo=follows_sudo)
    folders = frozenset(resolve(from_home(literal(cwd or ".")), HOME))
    root = workspace and min(resolve(from_home(literal(workspace)), HOME))
    scope = Scope(findings, State(folders), root, set(folders), run, run_script, frozenset({literal(stdin)}))
    scope.is_another_user = as_another_user
    try:
        run_script(scope, literal(command), notes_unproved=not stdin)
    except TooComplexError as error:
        findings.risk(UNCHECKED, str(error))
    return findings
