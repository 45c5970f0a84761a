"""Getting an action through the gate, and recording what became of it."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from farhand.errors import LinkLostError, RefusedError, UnknownServerError
from farhand.gate import audit, classifier, policy
from farhand.gate.caller import Caller
from farhand.gate.pending import awaiting_approval
from farhand.gate.policy import Verdict
from farhand.gate.redaction import redact, redact_command
from farhand.host.protocol import Command, Exit
from farhand.servers import config
from farhand.servers.server import Server
from farhand.text import visible, well_formed

BY_A_PERSON = Verdict("auto", "direct", "a person ran it")


@dataclass(frozen=True)
class Action:
    tool: str
    servers: Sequence[str]
    command: str
    """The command; for another kind of action, a line that says all it does."""
    cwd: str | None = None
    stdin: str = ""


@dataclass
class Run:
    """What the audit record of a cleared action will say."""

    outcome: str = "done"
    exit_code: int | None = None

    def ended(self, exit: Exit, *, timed_out: bool = False) -> None:
        self.exit_code = exit.code
        self.outcome = "timed-out" if timed_out else "killed" if exit.code is None else "exited"


@dataclass(frozen=True)
class Clearance:
    caller: Caller
    action: Action
    verdict: Verdict

    def record(self, server: str, outcome: str, exit_code: int | None = None) -> None:
        record = audit.Record(
            door=self.caller.door,
            tool=self.action.tool,
            server=well_formed(server),
            command=well_formed(redact_command(self.action.command)),
            cwd=self.action.cwd and well_formed(self.action.cwd),
            stage=self.verdict.stage,
            category=self.verdict.category,
            reason=well_formed(redact(self.verdict.reason)),
            outcome=outcome,
            exit_code=exit_code,
        )
        audit.append(record)
        self.caller.record(record.model_dump(mode="json", exclude_none=True))

    @contextmanager
    def running(self, server: str) -> Iterator[Run]:
        """Do the action on one server inside this block. However it ends, one record is written."""
        audit.check_writable()
        run = Run()
        try:
            yield run
        except BaseException as error:
            stopped = isinstance(error, asyncio.CancelledError | KeyboardInterrupt)
            run = Run("cancelled" if stopped else "unknown" if isinstance(error, LinkLostError) else "failed")
            raise
        finally:
            self.record(server, run.outcome, run.exit_code)


def _why(verdict: Verdict) -> str:
    return visible(redact(f"{verdict.category}: {verdict.reason}" if verdict.category else verdict.reason))


def _question(caller: Caller, action: Action, verdict: Verdict) -> str:
    """The command comes after the facts, so that nothing in it can pass for one of them."""
    facts = [
        f"Server: {visible(', '.join(action.servers))}",
        *([f"Folder: {visible(action.cwd)}"] if action.cwd else []),
        f"Asked because: {_why(verdict)}",
    ]
    given = [f"Input: {visible(redact_command(action.stdin))}"] if action.stdin else []
    command = f"{action.tool}: {visible(redact_command(action.command))}"
    if caller.cuts_questions:  # Claude Code wraps one paragraph, but cuts each of several lines
        return " · ".join([*facts, command, *given])
    return " ·\n".join([*facts, *given, command])  # the harness's card joins lines


async def settle(caller: Caller, action: Action, verdict: Verdict) -> Clearance:
    """Act on a verdict: pass, ask a person, or record the refusal and raise it."""
    if verdict.decision == "auto":
        return Clearance(caller, action, verdict)
    outcome, message = "refused", f"{_why(verdict)}."
    if verdict.decision == "ask":
        outcome = "cancelled"
        try:
            with awaiting_approval():
                answer = await caller.ask(_question(caller, action, verdict))
        except asyncio.CancelledError:
            _record_refusal(Clearance(caller, action, verdict), outcome)
            raise
        if answer == "approved":
            approved = verdict._replace(decision="auto", stage="person")
            return Clearance(caller, action, approved)
        if answer == "declined":
            outcome, message = "declined", "the person declined it. Do not try to do it another way."
        else:
            outcome = "nobody-to-ask"
            message = (
                f"it needs a person's approval ({_why(verdict)}), and nobody could be asked. "
                f"{caller.unavailable_advice}"
            )
    _record_refusal(Clearance(caller, action, verdict), outcome)
    raise RefusedError(f"Not run on {visible(', '.join(action.servers))}: {message}")


def _record_refusal(clearance: Clearance, outcome: str) -> None:
    for server in clearance.action.servers:
        clearance.record(server, outcome)


async def require_person(
    caller: Caller, action: Action, reason: str, category: str | None = None
) -> Clearance:
    """For an action that only a person can allow."""
    return await settle(
        caller, action, Verdict("ask", "high-risk" if category else "person", reason, category)
    )


@contextmanager
def refusing_unknown(caller: Caller, tool: str, name: str, command: str) -> Iterator[None]:
    """Look a name up inside this block. One that no server has is a refusal, and is recorded."""
    try:
        yield
    except UnknownServerError:
        verdict = Verdict("refuse", "unknown-server", "no server has that name")
        _record_refusal(Clearance(caller, Action(tool, [name], command), verdict), "refused")
        raise


def servers_named(caller: Caller, tool: str, target: str, command: str) -> list[Server]:
    """The servers that `ALIAS` or `tag:NAME` stands for."""
    with refusing_unknown(caller, tool, target, command):
        return config.load().select(target)


async def clear_command(
    caller: Caller,
    tool: str,
    servers: Sequence[Server],
    command: str,
    cwd: str | None = None,
    stdin: str = "",
) -> Clearance:
    """Take a command through the whole gate. Several servers share one answer: the strictest."""
    Command(command, cwd)  # nobody is asked about what cannot run
    settings = config.load().settings
    by_policy = {
        (server.trusted, server.always_ask, server.read_only_allowlist): server for server in servers
    }
    verdicts = [
        policy.judge(command, settings, server, mode=caller.mode, cwd=cwd, stdin=stdin)
        for server in by_policy.values()
    ]
    verdict = max(verdicts, key=lambda each: (each.decision == "ask", each.stage != policy.UNPROVED))
    if verdict.stage == policy.UNPROVED and await classifier.clears(caller, settings, command, cwd, stdin):
        verdict = Verdict("auto", "classifier", "the classifier judged it read-only")
    return await settle(
        caller, Action(tool, [server.alias for server in servers], command, cwd, stdin), verdict
    )
