"""The one road that every operation takes.

target = road.resolver.alias("web")              resolve
action = road.propose(tool, summary, parts)      describe the effects, and decide
clearance = await road.clear(action)             pass, ask a person, or refuse
with road.acting(clearance, part) as attempt:    record the intent
    host = await attempt.host()                  act
                                                 record the outcome

For an action of one part, `async with road.doing(action) as attempt` is `clear` and `acting` together.
What an operation must see of a server before it can describe its effects, it gets from `road.files`.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from farhand.client.actions import Action, Part, Sandbox
from farhand.client.conversations import Conversation
from farhand.client.state import State
from farhand.client.targets import Resolver, Target
from farhand.errors import (
    ConfigError,
    ConnectError,
    FileError,
    InputError,
    LinkLostError,
    MovedError,
    NotApprovedError,
    RefusedError,
    UnknownServerError,
)
from farhand.gate import audit, decision
from farhand.gate.caller import Actor, Answer, Caller
from farhand.gate.decision import Verdict
from farhand.gate.effects import Effect, Enter
from farhand.gate.pending import awaiting_approval
from farhand.gate.redaction import redact, redact_command
from farhand.host.protocol import Host, from_home
from farhand.settings import Settings
from farhand.text import visible, well_formed
from farhand.workspace.files import Files
from farhand.workspace.guesses import Guess, WrongGuessError
from farhand.workspace.place import Place, locate

T = TypeVar("T")

_NOT_APPROVED = {"declined": "declined", "unavailable": "nobody-to-ask", None: "cancelled"}
"""The outcome for each other answer to a question, and for none."""


@dataclass(frozen=True)
class Clearance:
    """Leave to do one action. Only `Road.clear` gives one."""

    action: Action
    reached: dict[str, str]
    """For each part that was connected at the time, where ssh had led."""
    was_remembered: bool = False

    @property
    def was_approved(self) -> bool:
        return self.action.asks

    def verdict_of(self, part: Part) -> Verdict:
        """As the part's record gives it."""
        action, own = self.action, self.action.verdict_of[part.name]
        if not self.was_approved:
            return own
        remembers = own.remembers if self.was_remembered or own.decision == "auto" else frozenset()
        return decision.approved(action.verdict)._replace(remembers=remembers, sandbox=own.sandbox)

    def sandbox_of(self, part: Part) -> Sandbox | None:
        """The one that its command must run in."""
        return part.sandbox if self.verdict_of(part).sandbox == "confined" else None


class Attempt:
    """One part of a cleared action, while it is being done."""

    def __init__(self, road: "Road", part: Part, reached: str | None) -> None:
        self.outcome: str | None = None
        """Unless it is set, the record says `done`, or what kind of error ended the attempt."""
        self.exit_code: int | None = None
        self.recorded_as: str | None = None
        """For an action that learns only by being done what its record may say."""
        self._road = road
        self._part = part
        self._reached = reached

    async def files(self) -> Files:
        assert self._part.target
        files = await self._road.reach(self._part.target)
        if self._reached not in (None, files.host.login.address):
            raise _changed(self._part)
        return files

    async def host(self) -> Host:
        return (await self.files()).host


def _changed(part: Part) -> RefusedError:
    return RefusedError(f"Not run on {visible(part.name)}: {decision.CHANGED_SERVER.reason}. Call again.")


def _for_the_record(summary: str) -> str:
    return well_formed(redact_command(summary))


def _outcome_of(error: BaseException) -> str:
    match error:
        case asyncio.CancelledError() | KeyboardInterrupt() | GeneratorExit():
            return "cancelled"
        case LinkLostError():
            return "unknown"
        case RefusedError() | MovedError():
            return "refused"
    return "failed"


@dataclass(frozen=True)
class Road:
    state: State
    caller: Caller
    tool: str | None = None
    """What questions and records call the operations, in place of their own names."""
    guess: Guess | None = None
    """With it, files are taken to be as they were last seen, and only what needs no person is done."""

    @property
    def settings(self) -> Settings:
        return self.state.config.settings

    @property
    def is_a_person(self) -> bool:
        return self.caller.actor is Actor.PERSON

    @property
    def workspace(self) -> Place | None:
        """The caller's workspace, if it is on a server."""
        return locate(self.caller.workspace) if self.caller.workspace else None

    def workspace_on(self, alias: str) -> Place | None:
        workspace = self.workspace
        return workspace if workspace and workspace.alias == alias else None

    def alias_for(self, what: str, server: str | None) -> str:
        """The server that was named, or else the workspace's."""
        if not (alias := server or (self.workspace and self.workspace.alias)):
            raise InputError(f"{what} needs `server`, since there is no workspace on one.")
        return alias

    def own_workspace_on(self, target: Target) -> Place | None:
        """The one that gives rights there. A workspace as another user gives none."""
        return None if target.policy.other_user else self.workspace_on(target.name)

    @property
    def resolver(self) -> Resolver:
        return Resolver(self.state.config, self.workspace, self.state.workspace)

    @property
    def conversation(self) -> Conversation:
        return self.state.conversations[self.caller.conversation]

    def entry(self, target: Target | None) -> tuple[Enter, ...]:
        """The effect of reaching it at all, if that is yet to be allowed."""
        entry = None if self.is_a_person or not target else self.conversation.entry(target.server)
        return (entry,) if entry else ()

    async def enter(self, target: Target, purpose: str) -> None:
        """Get the person's leave to reach it, if that needs any."""
        if not self.entry(target):
            return
        async with nullcontext() if self.caller.may_drop_questions else self.conversation.entering:
            if self.entry(target):
                async with self.doing(self.propose("enter", purpose, [Part.on(target)])):
                    pass

    async def files(self, target: Target, path: str) -> Files:
        """For a look at `path`, before there is an action to clear."""
        await self.enter(target, path)
        return await self.reach(target)

    async def reach(self, target: Target) -> Files:
        files = await self.state.files(target)
        return self.guess.over(files) if self.guess else files

    async def guessing_first(self, work: Callable[["Road"], Awaitable[T]]) -> T:
        """Do a write or a search with no look before it. If that guess fails, nothing has happened."""
        guessing = replace(self, guess=Guess())
        try:
            return await work(guessing)
        except Exception as error:
            if not guessing._may_be_the_guess(error):
                raise
        self.state.forget_looks()
        return await work(self)

    def _may_be_the_guess(self, error: BaseException) -> bool:
        return bool(self.guess and not self.guess.is_confirmed) and isinstance(
            error, WrongGuessError | FileError
        )

    async def begin(self) -> None:
        """Start an operation that must see the servers as they are now, from the client's own workspace."""
        self.state.forget_looks()
        if not (folder := self.state.workspace):
            return
        if not folder.path.startswith("/"):
            try:
                host = (await self.files(self.resolver.alias(folder.alias), folder.path or "~")).host
            except ConnectError as error:
                advice = (
                    "To use other servers while this one is down, give the workspace as an absolute path."
                )
                raise ConnectError(f"{error}\n{advice}", error.kind, error.fix) from None
            folder.path = Place(folder.alias, "/").at(from_home(host, folder.path)).path
        self.caller.workspace = self.caller.cwd = folder.place.mirror

    @contextmanager
    def resolving(self, tool: str, name: str, summary: str) -> Iterator[None]:
        """Resolve targets inside this block, so that a model's call that leads nowhere is recorded."""
        try:
            yield
        except (UnknownServerError, MovedError) as error:
            if not self.is_a_person:
                verdict = (
                    decision.MOVED_WORKSPACE if isinstance(error, MovedError) else decision.UNKNOWN_SERVER
                )
                self._record_alone(
                    self._record(self.tool or tool, summary, Part(name, ()), verdict), "refused"
                )
            raise

    def judge(self, *effects: Effect) -> Verdict:
        return decision.decide(effects, self.caller.actor, self.caller.mode, self.caller.wider_mode)

    def propose(self, tool: str, summary: str, parts: Sequence[Part], stdin: str = "") -> Action:
        judge = cache(self.judge)  # the servers of a tag mostly have the same effects
        verdict_of = {part.name: judge(*part.effects, *self.entry(part.target)) for part in parts}
        verdict = decision.strictest(verdict_of.values())
        if self.guess and verdict.decision != "auto":
            raise WrongGuessError
        return Action(self.tool or tool, summary, parts, stdin, verdict, verdict_of)

    async def clear(self, action: Action) -> Clearance:
        """Pass, or ask a person. Whatever is not allowed is recorded, and raises `RefusedError`."""
        reached = {
            part.name: files.host.login.address
            for part in action.parts
            if (files := self.state.last_files(part.name)) and files.host.alive
        }
        if action.is_refused:
            self.record_undone(action, "refused")
            raise RefusedError(f"Not run on {action.servers}: {action.why}.")
        if not action.asks:
            return Clearance(action, reached)
        was_remembered = await self._ask(action) == "remembered" and bool(action.offer)
        for part in action.parts:
            verdict = action.verdict_of[part.name]
            if part.target:
                self.conversation.grant(part.target.server, verdict.grants)
            if part.target and was_remembered:
                self.conversation.remember(part.target.server, part.folder, verdict.remembers)
        return Clearance(action, reached, was_remembered)

    async def _ask(self, action: Action) -> Answer:
        caller, question, offer = self.caller, action.question(self.caller), action.offer
        answer: Answer | None = None
        try:
            with awaiting_approval():
                answer = await (caller.ask_or_remember(question, offer) if offer else caller.ask(question))
        finally:
            self.state.forget_looks()
            if answer in _NOT_APPROVED:
                self.record_undone(action, _NOT_APPROVED[answer])
        if answer == "declined":
            why = "the person declined it. Do not try to do it another way."
        elif answer == "unavailable":
            advice = self.caller.unavailable_advice
            why = f"it needs a person's approval ({action.why}), and nobody could be asked. {advice}"
        else:
            return answer
        raise NotApprovedError(f"Not run on {action.servers}: {why}")

    @contextmanager
    def acting(self, clearance: Clearance, part: Part) -> Iterator[Attempt]:
        """Do one part inside this block. However that ends, even by `kill -9`, it leaves one record."""
        action = clearance.action
        if part.target and not part.target.is_current(self.state.config):
            self._record_alone(
                self._record(action.tool, action.on_record, part, decision.CHANGED_SERVER), "refused"
            )
            raise _changed(part)
        attempt = Attempt(self, part, clearance.reached.get(part.name))
        if not (clearance.was_approved or any(effect.is_always_recorded for effect in part.effects)):
            yield attempt
            return
        verdict = clearance.verdict_of(part)
        record = self._record(action.tool, action.on_record, part, verdict)
        record.grant = _for_the_record(" and ".join(sorted(verdict.remembers))) or None
        if sandbox := clearance.sandbox_of(part):
            record.sandbox, record.enforcement = sandbox.confinement.mode, sandbox.confinement.enforcement
        elif verdict.sandbox:
            record.sandbox = verdict.sandbox
        with self._recording(record):
            record.outcome = "done"
            try:
                yield attempt
            except BaseException as error:
                record.outcome = audit.VOID if self._may_be_the_guess(error) else _outcome_of(error)
                raise
            finally:
                record.outcome, record.exit_code = attempt.outcome or record.outcome, attempt.exit_code
                if attempt.recorded_as:
                    record.command = _for_the_record(attempt.recorded_as)

    @asynccontextmanager
    async def doing(self, action: Action) -> AsyncIterator[Attempt]:
        [part] = action.parts
        with self.acting(await self.clear(action), part) as attempt:
            yield attempt

    @contextmanager
    def acting_on_all(self, clearance: Clearance) -> Iterator[list[Attempt]]:
        """For an action whose parts are done as one."""
        with ExitStack() as stack:
            yield [stack.enter_context(self.acting(clearance, part)) for part in clearance.action.parts]

    def record_undone(self, action: Action, outcome: str) -> None:
        for part in action.parts:
            self._record_alone(self._record(action.tool, action.on_record, part, action.verdict), outcome)

    def wider_mode_question(self, action: Action, justification: str) -> str | None:
        """The words in which the harness is to ask for `caller.wider_mode`, if the call wants one."""
        caller, [part] = self.caller, action.parts
        if not caller.wider_mode:
            return None
        verdict = decision.wider_mode_asked(part.effects, caller.actor, caller.mode, caller.wider_mode)
        return replace(action, verdict=verdict, justification=justification).question(caller)

    def record_wider_mode_withheld(self, summary: str, part: Part, answer: Answer | None) -> None:
        """The harness asked the person for `caller.wider_mode` itself, and did not get it."""
        assert self.tool
        assert self.caller.wider_mode
        verdict = decision.wider_mode_needed(self.caller.wider_mode)
        self._record_alone(self._record(self.tool, summary, part, verdict), _NOT_APPROVED[answer])

    def _record(self, tool: str, summary: str, part: Part, verdict: Verdict) -> audit.Record:
        route = part.target.server.route[::-1] if part.target else []
        return audit.Record(
            door=self.caller.door,
            tool=tool,
            server=well_formed(part.name),
            user=route[0].as_user if route else None,
            container=next((each.container for each in route if each.container), None),
            command=_for_the_record(summary),
            cwd=part.folder and well_formed(part.folder),
            stage=verdict.stage,
            category=verdict.category,
            reason=well_formed(redact(verdict.reason)),
        )

    def _record_alone(self, record: audit.Record, outcome: str) -> None:
        """Nothing was done, so a log that cannot be written must not hide the reason why."""
        record.outcome = outcome
        with suppress(ConfigError), self._recording(record):
            pass

    @contextmanager
    def _recording(self, record: audit.Record) -> Iterator[None]:
        has_begun = False
        try:
            with self.state.log.recording(record):
                has_begun = True
                yield
        finally:
            if has_begun and record.outcome != audit.VOID:
                self.caller.record(record.model_dump(mode="json", exclude_none=True))
