"""Whether an action runs, asks a person or is refused. This is the only place that says so.

It is pure: it reads no file and asks no server. Each effect has a table, whose first row that applies
gives its verdict, and the strictest verdict holds for the whole action. docs/safety.md has the same tables.
"""

import shlex
from collections.abc import Iterable
from functools import singledispatch
from typing import Any, Literal, NamedTuple

from farhand.gate import effects, keystrokes
from farhand.gate.assessment import (
    Assessment,
    assess,
    can_be_misled,
    grants_needed,
    obeys_a_project,
    reads_as,
)
from farhand.gate.caller import Actor, Mode
from farhand.gate.credentials import reads_credentials
from farhand.gate.findings import ANOTHER_USER
from farhand.servers.confinement import Kind


class Verdict(NamedTuple):
    decision: Literal["auto", "ask", "refuse"]
    stage: str
    reason: str
    category: str | None = None
    grants: frozenset[str] = frozenset()
    """What a yes also gives the conversation on that server: users to read as, or `WITH_PASSWORD`."""
    remembers: frozenset[str] = frozenset()
    """Of a question, what the person may have remembered. Of a command that passes so, what they did."""
    sandbox: Literal["confined", "lifted"] | None = None
    """What becomes of a command for which the sandbox is set. A proved read may simply be left out of it."""


def _runs(stage: str, reason: str) -> Verdict:
    return Verdict("auto", stage, reason)


def _asks(stage: str, reason: str, category: str | None = None) -> Verdict:
    return Verdict("ask", stage, reason, category)


def _refused(stage: str, reason: str, category: str | None = None) -> Verdict:
    return Verdict("refuse", stage, reason, category)


PERSON = "person"
"""The stage of what only a person can allow, and of whatever one has allowed."""
OTHER_USER = "other-user"
"""The stage of a read that a person has allowed for the conversation."""
WITH_PASSWORD = ""
"""In place of a user: leave to enter a registered hop with the stored sudo password."""
_UNPROVED = "unproved"
OUTSIDE_THE_SANDBOX = "A yes runs it outside the sandbox"

UNKNOWN_SERVER = _refused("unknown-server", "no server has that name")
MOVED_WORKSPACE = _refused("changed-server", "the workspace was opened on another machine of that name")
CHANGED_SERVER = _refused("changed-server", "the server was changed or removed after this call was judged")

_ALWAYS_ASK = _asks("always-ask", "always_ask is set")
_ALLOWLISTED = _runs("allowlist", "it is on the read-only allowlist")
_FULL_ACCESS = _runs("trusted", "the conversation has full access")
_TRUSTED = _runs("trusted", "the server is marked trusted")
_AT_HOME = _runs("home", "it runs on the workspace's own server")
_CONFINED = _runs("sandbox", "the sandbox confines it")
_UNCONFINED = _asks("unconfined", "it asks to be unconfined")
_READS_AS_ANOTHER_USER = _runs(OTHER_USER, "it only reads, as a user that a person has let it read as")
_DESKTOP_ON = _runs("desktop", "desktop_enabled is set")
_DESKTOP_OFF = _refused("desktop", "desktop_enabled is not set")


def decide(
    what: Iterable[effects.Effect], actor: Actor, mode: Mode, wider_mode: Mode | None = None
) -> Verdict:
    if actor is Actor.PERSON:
        return _runs("direct", "a person ran it")
    judged = [(effect, _judge(effect, actor, wider_mode or mode)) for effect in what]
    # What is asked about anyway is allowed just once, and gives the conversation nothing more.
    others = [verdict for effect, verdict in judged if not isinstance(effect, effects.Enter)]
    is_free = all(verdict.decision == "auto" for verdict in others)
    verdict = strictest([verdict for _, verdict in judged] if is_free else others)
    if wider_mode and verdict.decision == "auto":
        verdict = _runs(PERSON, f"the person allowed {wider_mode} for this one call")
    fates = {each.sandbox for each in others}
    if "lifted" in fates and verdict.decision == "ask":
        return verdict._replace(reason=f"{verdict.reason}. {OUTSIDE_THE_SANDBOX}", sandbox="lifted")
    return verdict._replace(sandbox="confined" if "confined" in fates else None)


def strictest(verdicts: Iterable[Verdict]) -> Verdict:
    """One verdict for all. A question gives every reason that there is to ask."""
    ranked = sorted(verdicts, key=_leniency)
    if ranked[0].decision != "ask":
        return ranked[0]
    reasons = dict.fromkeys(each.reason for each in ranked if each.decision == "ask")
    grants = frozenset(grant for each in ranked for grant in each.grants)
    offers = {each.remembers for each in ranked if each.decision == "ask"}
    remembers = offers.pop() if len(offers) == 1 else frozenset()
    return ranked[0]._replace(reason="; ".join(reasons), grants=grants, remembers=remembers)


def _leniency(verdict: Verdict) -> tuple[int, bool, bool]:
    return ("refuse", "ask", "auto").index(verdict.decision), not verdict.category, verdict.stage == _UNPROVED


def sandbox_for(policy: effects.Policy, mode: Mode) -> Kind | None:
    """The one that is set for a model's commands on the server of its workspace."""
    if policy.sandbox == "off" or mode == "danger-full-access":
        return None
    return "read-only" if mode == "read-only" else policy.sandbox


def depends_on_the_sandbox(verdict: Verdict) -> bool:
    """Whether it could be another, had we known what the server enforces."""
    return verdict.sandbox == "confined" and verdict.decision != "refuse"


def approved(verdict: Verdict) -> Verdict:
    return verdict._replace(decision="auto", stage=PERSON)


def wider_mode_needed(mode: Mode) -> Verdict:
    return _asks(PERSON, f"it asks for {mode} for this one call")


def wider_mode_asked(what: Iterable[effects.Effect], actor: Actor, mode: Mode, wider_mode: Mode) -> Verdict:
    """The same with what stands in its way in `mode`, for the person who decides."""
    asked, usual = wider_mode_needed(wider_mode), decide(what, actor, mode)
    if usual.decision == "auto":
        return asked
    return asked._replace(reason=f"{usual.reason}; {asked.reason}", category=usual.category)


def classifier_may_clear(verdict: Verdict, mode: Mode) -> bool:
    return verdict.stage == _UNPROVED and mode != "read-only"


def runs_as_a_read(verdict: Verdict) -> bool:
    """Whether a command was let through only because it changes nothing."""
    return verdict.stage in ("read-only", "allowlist", "classifier")


def may_use_sudo_password(verdict: Verdict) -> bool:
    """Only by a person's say. Neither full access nor trust is one."""
    return verdict.stage in (PERSON, OTHER_USER, "direct") and verdict.sandbox != "confined"


def passed_as_another_users_read(verdict: Verdict) -> bool:
    """Then the programs that run must be those that were proved."""
    return verdict.stage == OTHER_USER or bool(verdict.grants)


def _asks_to_read_as(users: frozenset[str]) -> Verdict:
    names = " and ".join(sorted(users))
    reason = (
        f"it reads as {names}. A yes lets the agent read as {names} on this server for the rest of the "
        "conversation. Changes and credentials will still ask"
    )
    return Verdict("ask", "high-risk", reason, ANOTHER_USER, users)


def _asks_to_change_as(user: str | None, what: str) -> Verdict:
    return _asks(PERSON, f"it {what} as {user}", ANOTHER_USER)


def _first(*rows: tuple[object, Verdict], otherwise: Verdict) -> Verdict:
    return next((verdict for applies, verdict in rows if applies), otherwise)


@singledispatch
def _judge(effect: effects.Effect, actor: Actor, mode: Mode) -> Verdict:
    raise NotImplementedError(f"There is no table for {effect}.")


@_judge.register
def _run(run: effects.Run, actor: Actor, mode: Mode) -> Verdict:
    if run.policy.other_user:
        return _run_as_another_user(run)
    if run.sandbox:
        return _run_in_the_sandbox(run, actor, mode)
    if actor is Actor.HARNESS_MODEL and run.workspace:
        return _run_read_only(run) if mode == "read-only" else _run_on_the_workspace_server(run, mode)
    return _run_anywhere(run, mode)


def _run_anywhere(run: effects.Run, mode: Mode) -> Verdict:
    found = _assessed(run, allowlist=run.policy.allowlist)
    users = _users_read_as(run, found)
    verdict = _first(
        (users, _reads_through_sudo(run, found, users)),
        (found.risk, _asks("high-risk", found.reason, found.risk)),
        (run.policy.always_ask, _ALWAYS_ASK),
        (found.allowlisted, _ALLOWLISTED),
        (found.read_only, _runs("read-only", found.reason)),
        (mode == "read-only", _asks(_UNPROVED, found.reason)),
        (mode == "danger-full-access", _FULL_ACCESS),
        (run.policy.trusted, _TRUSTED),
        (run.on_a_terminal, _asks(PERSON, found.reason)),
        (run.classifier_cleared, _runs("classifier", "the classifier judged it read-only")),
        otherwise=_asks(_UNPROVED, found.reason),
    )
    if verdict.stage != _UNPROVED or mode == "read-only":
        return verdict
    needed = grants_needed(run.command, run.cwd, run.stdin, run.policy.allowlist)
    if needed and needed <= run.remembered:
        return _runs("remembered", "a person allowed it for this conversation")._replace(remembers=needed)
    return verdict._replace(remembers=needed)


def _run_in_the_sandbox(run: effects.Run, actor: Actor, mode: Mode) -> Verdict:
    """On the workspace's server. Only a yes to a high risk, or to `unconfined`, lifts the sandbox."""
    assert run.sandbox
    assert run.workspace
    workspace = None if mode == "read-only" else run.workspace
    found = _assessed(run, workspace=workspace, allowlist=run.policy.allowlist)
    is_strict = actor is Actor.HARNESS_MODEL and mode == "read-only"
    # A read is left out of the sandbox only if nothing that a confined command can write will steer it.
    if (users := _users_read_as(run, found, workspace)) and not obeys_a_project(run.command):
        return _reads_through_sudo(run, found, users)._replace(sandbox="lifted")
    if found.read_only and not can_be_misled(run.command, run.cwd, run.workspace):
        return _ALWAYS_ASK if run.policy.always_ask else _runs("read-only", found.reason)
    if is_strict and (found.risk or run.unconfined):
        return _refused_in_read_only_mode(found if found.risk else found._replace(reason=_UNCONFINED.reason))
    if found.risk or run.unconfined:
        asked = _asks("high-risk", found.reason, found.risk) if found.risk else _UNCONFINED
        return asked._replace(sandbox="lifted")
    if run.sandbox.holds or found.read_only:
        verdict = _first(
            (run.policy.always_ask, _ALWAYS_ASK),
            (found.allowlisted, _ALLOWLISTED),
            (found.read_only, _runs("read-only", found.reason)),
            otherwise=_CONFINED,
        )
    else:
        verdict = _run_read_only(run) if is_strict else _run_anywhere(run, mode)
    return verdict._replace(sandbox="confined")


def _assessed(run: effects.Run, **how: Any) -> Assessment:
    """No program on a terminal is known to only read: `less` has a shell."""
    found = assess(run.command, cwd=run.cwd, stdin=run.stdin, **how)
    if not run.on_a_terminal:
        return found
    unproved = "it opens a terminal, and the gate cannot follow all that is typed there"
    return Assessment(found.risk, False, False, found.reason if found.risk else unproved)


def _run_as_another_user(run: effects.Run) -> Verdict:
    """In any mode and any workspace. Until a person has allowed reading, an `Enter` stands beside this."""
    found = _assessed(run, as_another_user=True)
    user = run.policy.other_user
    return _first(
        (found.risk, _asks("high-risk", f"{found.reason}, as {user}", found.risk)),
        (not found.read_only, _asks(PERSON, f"it runs as {user}, and {found.reason}", ANOTHER_USER)),
        (run.policy.always_ask, _ALWAYS_ASK),
        otherwise=_READS_AS_ANOTHER_USER,
    )


def _users_read_as(run: effects.Run, found: Assessment, workspace: str | None = None) -> frozenset[str]:
    may_only_read = found.risk == ANOTHER_USER and not run.on_a_terminal
    return reads_as(run.command, run.cwd, run.stdin, workspace) if may_only_read else frozenset()


def _reads_through_sudo(run: effects.Run, found: Assessment, users: frozenset[str]) -> Verdict:
    return _first(
        (run.policy.always_ask, _asks("high-risk", found.reason, found.risk)),
        (users <= run.may_read_as, _READS_AS_ANOTHER_USER),
        otherwise=_asks_to_read_as(users),
    )


def _run_on_the_workspace_server(run: effects.Run, mode: Mode) -> Verdict:
    found = _assessed(run, workspace=run.workspace)
    users = _users_read_as(run, found, run.workspace)
    return _first(
        (users and users <= run.may_read_as, _reads_through_sudo(run, found, users)),
        (mode == "danger-full-access", _FULL_ACCESS._replace(stage="home")),
        (users, _reads_through_sudo(run, found, users)),
        (found.risk, _asks("high-risk", found.reason, found.risk)),
        (run.policy.always_ask, _ALWAYS_ASK),
        otherwise=_AT_HOME,
    )


def _run_read_only(run: effects.Run) -> Verdict:
    """On the workspace's server too, where the model can ask the harness for a wider mode."""
    found = _assessed(run, allowlist=run.policy.allowlist)
    users = _users_read_as(run, found)
    return _first(
        (users, _reads_through_sudo(run, found, users)),
        (found.risk or not (found.allowlisted or found.read_only), _refused_in_read_only_mode(found)),
        (run.policy.always_ask, _ALWAYS_ASK),
        (found.allowlisted, _ALLOWLISTED),
        otherwise=_runs("read-only", found.reason),
    )


def _refused_in_read_only_mode(found: Assessment) -> Verdict:
    why = f"read-only mode runs only commands proved read-only, and {found.reason}"
    return _refused("read-only-mode", why, found.risk)


@_judge.register
def _enter(entry: effects.Enter, actor: Actor, mode: Mode) -> Verdict:
    if entry.user:
        return _asks_to_read_as(frozenset({entry.user}))
    reason = (
        "the way to this server takes the stored sudo password. A yes allows that for the rest of the "
        "conversation, and the server's own settings then apply"
    )
    return Verdict("ask", PERSON, reason, ANOTHER_USER, frozenset({WITH_PASSWORD}))


@_judge.register
def _unseen_input(_: effects.UnseenInput, actor: Actor, mode: Mode) -> Verdict:
    return _asks(PERSON, "its input stays open, and the gate cannot see what will be written to it")


@_judge.register
def _start_job(job: effects.StartJob, actor: Actor, mode: Mode) -> Verdict:
    return _first(
        (
            mode == "read-only",
            _refused("read-only-mode", "read-only mode starts no job, since a job writes its log"),
        ),
        (job.policy.other_user, _asks_to_change_as(job.policy.other_user, "starts a job")),
        otherwise=_runs("job", "its command decides"),
    )


@_judge.register
def _change_job(job: effects.ChangeJob, actor: Actor, mode: Mode) -> Verdict:
    return _first(
        (mode == "read-only", _asks("read-only-mode", "the conversation is read-only")),
        (job.policy.other_user, _asks_to_change_as(job.policy.other_user, "stops or forgets a job")),
        (job.policy.always_ask, _ALWAYS_ASK),
        otherwise=_runs("job", "it touches only a job that Farhand started"),
    )


@_judge.register
def _open_terminal(_: effects.OpenTerminal, actor: Actor, mode: Mode) -> Verdict:
    return _refused("terminal", "a model cannot open a person's terminal. Use remote_job with `terminal`")


@_judge.register
def _type(typed: effects.Type, actor: Actor, mode: Mode) -> Verdict:
    is_free = actor is Actor.HARNESS_MODEL and typed.on_the_workspace_server and mode == "danger-full-access"
    found = None if is_free else keystrokes.risk_of(typed.pieces, typed.program, typed.confined_to)
    # A reason quotes the command, and goes into the record.
    reason = found.reason if found and not typed.is_secret else "the line is a high-risk command"
    return _first(
        (mode == "read-only", _refused("read-only-mode", "read-only mode types into no terminal")),
        (found, _asks("high-risk", reason, found and found.risk)),
        (typed.other_user, _asks_to_change_as(typed.other_user, "types into a terminal")),
        (
            typed.is_strangers,
            _asks(PERSON, "a person or another conversation opened this terminal, or typed last"),
        ),
        (typed.leaves_the_sandbox, _asks("unconfined", "this terminal is not in the conversation's sandbox")),
        (typed.policy.always_ask and not is_free, _ALWAYS_ASK),
        otherwise=_runs("terminal", "its terminal was allowed, and the line shows no high risk"),
    )


@_judge.register
def _forward(forward: effects.Forward, actor: Actor, mode: Mode) -> Verdict:
    """As a command that is not proved, and that no sandbox confines."""
    is_at_home = actor is Actor.HARNESS_MODEL and forward.on_the_workspace_server
    return _first(
        (mode == "read-only", _refused("read-only-mode", "read-only mode opens no port")),
        (forward.policy.other_user, _asks_to_change_as(forward.policy.other_user, "opens a port")),
        (is_at_home and mode == "danger-full-access", _FULL_ACCESS._replace(stage="home")),
        (forward.policy.always_ask, _ALWAYS_ASK),
        (is_at_home and forward.policy.sandbox == "off", _AT_HOME),
        (mode == "danger-full-access", _FULL_ACCESS),
        (forward.policy.trusted, _TRUSTED),
        otherwise=_asks(_UNPROVED, "any program on this machine can then reach that port"),
    )


@_judge.register
def _close_forward(_: effects.CloseForward, actor: Actor, mode: Mode) -> Verdict:
    return _runs("forward", "it closes a port that Farhand opened")


@_judge.register
def _reach_unknown(login: effects.ReachUnknown, actor: Actor, mode: Mode) -> Verdict:
    key = f", and the key {login.key} would be offered to it" if login.key else ""
    return _asks(PERSON, f"this destination is neither registered nor in the ssh config{key}")


@_judge.register
def _read(read: effects.Read, actor: Actor, mode: Mode) -> Verdict:
    # The login's own credentials are no part of a workspace, even of one that lies around them.
    reveals = any(
        reads_credentials(
            path, recursive=read.recursive, include=read.include, of_the_login=read.in_workspace
        )
        for path in read.paths
    )
    return _first(
        (reveals, _asks("high-risk", "it can reveal credentials", "credential-read")),
        otherwise=_runs("read-only", "it only reads"),
    )


@_judge.register
def _write(write: effects.Write, actor: Actor, mode: Mode) -> Verdict:
    why = (
        "it writes outside the workspace"
        if write.has_workspace
        else "it writes a file, and there is no workspace"
    )
    return _first(
        (mode == "read-only", _refused("read-only-mode", "read-only mode changes no file")),
        (write.other_user, _asks_to_change_as(write.other_user, "changes a file")),
        (write.in_workspace, _runs("workspace", "it is inside the workspace")),
        (mode == "danger-full-access", _FULL_ACCESS),
        (actor is Actor.HARNESS_MODEL and write.can_widen, _refused("fence", why)),
        otherwise=_asks(PERSON, why),
    )


@_judge.register
def _upload(upload: effects.Upload, actor: Actor, mode: Mode) -> Verdict:
    return _first(
        (upload.in_workspace, _runs("workspace", "it sends files of the workspace")),
        otherwise=_asks(PERSON, "it sends local files from outside the workspace"),
    )


@_judge.register
def _copy_to(copy: effects.CopyTo, actor: Actor, mode: Mode) -> Verdict:
    outside = () if copy.in_workspace else copy.paths
    as_cp = [assess(shlex.join(["cp", "-r", "copied", path])) for path in outside]
    on_credentials = any(reads_credentials(path, recursive=copy.is_folder) for path in outside)
    return _first(
        (mode == "read-only", _refused("read-only-mode", "read-only mode allows no copy")),
        (
            copy.reaches_our_state,
            _refused("own-state", "a copy may not reach the folder of Farhand's own state"),
        ),
        *((found.risk, _asks("high-risk", found.reason, found.risk)) for found in as_cp),
        (on_credentials, _asks("high-risk", "it can replace credentials", "credential-write")),
        (copy.other_user, _asks_to_change_as(copy.other_user, "writes")),
        (outside and mode != "danger-full-access", _asks(PERSON, "it writes outside the workspace")),
        (any(policy.always_ask for policy in copy.policies), _ALWAYS_ASK),
        (outside, _FULL_ACCESS),
        otherwise=_runs("workspace", "it writes inside the workspace"),
    )


@_judge.register
def _change_servers(change: effects.ChangeServers, actor: Actor, mode: Mode) -> Verdict:
    return _first(
        (change.sets_up_hop, _refused(PERSON, "only a person sets up a hop or stores a sudo password")),
        otherwise=_asks(PERSON, "it changes the registry"),
    )


@_judge.register
def _see_desktop(desktop: effects.SeeDesktop, actor: Actor, mode: Mode) -> Verdict:
    return _DESKTOP_ON if desktop.is_enabled else _DESKTOP_OFF


@_judge.register
def _input(desktop: effects.Input, actor: Actor, mode: Mode) -> Verdict:
    return _first(
        (not desktop.is_enabled, _DESKTOP_OFF),
        (
            mode == "read-only",
            _refused("desktop", "the conversation is read-only, so it may look but not give input"),
        ),
        otherwise=_DESKTOP_ON,
    )


@_judge.register
def _launch(launch: effects.Launch, actor: Actor, mode: Mode) -> Verdict:
    """No sandbox holds such a program, so not even full access lets it start unasked."""
    return _first(
        (not launch.is_enabled, _DESKTOP_OFF),
        (mode == "read-only", _refused("read-only-mode", "read-only mode starts no program")),
        otherwise=_asks(PERSON, "it runs a command on this computer, with your rights"),
    )


@_judge.register
def _visit_desktop(_: effects.VisitDesktop, actor: Actor, mode: Mode) -> Verdict:
    return _refused("desktop", "only a person can use the agent's desktop past its guards")
