"""The sign-ins that wait for a person, as the web page shows and answers them.

`host/signing_in.py` does their work. An answer goes from the page straight to the sign-in that asked. The
call that waits for it never holds it, so neither a model nor a log can get it.
"""

import asyncio
import math
import secrets
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from farhand.errors import ConnectError, FailureKind, FarhandError, InputError
from farhand.servers.server import Server
from farhand.ssh import passwords, prompts

PAGE_GONE_SECONDS = 90.0
"""A browser lets a hidden tab look only once a minute."""
PATIENCE_SECONDS = 600.0


class Need(NamedTuple):
    """For sudo, `server` is the one that its password would be stored with."""

    of: Literal["ssh", "sudo"]
    server: Server


class Answer(NamedTuple):
    text: str
    store: Callable[[], Awaitable[object]] | None = None
    """Set if the person wants it stored. It is called once the server has accepted it."""


@dataclass
class Question:
    about: prompts.About | Literal["sudo", "retry"]
    text: str
    was_wrong: bool
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    answer: asyncio.Future[Answer] = field(default_factory=asyncio.Future)

    @property
    def may_be_stored(self) -> bool:
        return self.about in ("password", "sudo")


Work = Callable[["SignIn"], Awaitable[Answer | None]]
"""Returns the password that was accepted, if one was."""


class SignIn:
    """For one need, however many calls have it."""

    def __init__(self, server: Server, work: Callable[["SignIn"], Awaitable[None]]) -> None:
        self.server = server
        self.id = secrets.token_hex(8)
        self.question: Question | None = None
        self.has_asked = False
        self.callers = 0
        self.deadline = time.monotonic() + PATIENCE_SECONDS
        self._why_given_up = "was cancelled"
        self.task = asyncio.ensure_future(work(self))

    async def ask(self, question: Question) -> Answer:
        self.question, self.has_asked = question, True
        self.deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            return await question.answer
        finally:
            if self.question is question:
                self.question = None

    def give_up(self, why: str) -> None:
        if not self.task.cancelling():
            self._why_given_up = why
            self.task.cancel()

    def raise_unless_it_worked(self) -> None:
        if self.task.cancelled():
            alias = self.server.alias
            error = ConnectError(f"The sign-in to {alias} {self._why_given_up}.", FailureKind.NOT_SIGNED_IN)
            error.alias = alias
            raise error
        self.task.result()


class SignIns:
    def __init__(self, holding_others_back: Callable[[], AbstractContextManager[None]]) -> None:
        """Each sign-in runs inside `holding_others_back`."""
        self.open: dict[Need, SignIn] = {}
        self.futile: set[str] = set()
        """The failures after which ssh was allowed to ask, and asked nothing."""
        self.not_stored: FarhandError | None = None
        """Why a password that worked could not be stored, until the person has read that."""
        self._holding_others_back = holding_others_back
        self._turn = asyncio.Lock()
        self._looked_at = -math.inf

    @property
    def has_a_page(self) -> bool:
        return time.monotonic() < self._looked_at + PAGE_GONE_SECONDS

    def look(self) -> SignIn | None:
        """The one to show. Questions are asked only while a page keeps looking."""
        self._looked_at = time.monotonic()
        return next((each for each in self.open.values() if each.has_asked), None)

    def find(self, question: str) -> tuple[Server, Question]:
        for each in self.open.values():
            if each.question and each.question.id == question and not each.question.answer.done():
                return each.server, each.question
        raise InputError("That question is no longer open, so the answer was not sent.")

    def answer(self, question: str, answer: Answer) -> None:
        passwords.check(answer.text)
        self.find(question)[1].answer.set_result(answer)

    def cancel(self, sign_in: str | None) -> None:
        """That one, or all."""
        for each in self.open.values():
            if sign_in in (None, each.id):
                each.give_up("was cancelled")

    def begin(self, need: Need, work: Work) -> None:
        async def run(sign_in: SignIn) -> None:
            async with self._turn:  # a server waits only so long, so none is called before it can be answered
                with self._holding_others_back():
                    accepted = await work(sign_in)
                if accepted and accepted.store:
                    try:
                        await accepted.store()
                    except FarhandError as error:
                        self.not_stored = error

        self.open[need] = SignIn(need.server, run)
        self.open[need].task.add_done_callback(lambda _: self.open.pop(need))


@dataclass
class Attendance:
    """What one call may do when a login needs a person."""

    sign_ins: SignIns
    may_ask: bool
    """Without this, it only waits for a sign-in that another call has begun."""
    insists: bool = False
    """The person has asked to sign in, so that is tried even where it seems futile."""

    async def meet(self, need: Need, work: Work) -> bool:
        """False if there is no sign-in for that, and this call may not begin one."""
        if not self.may_ask:
            await asyncio.sleep(0)  # a call that may ask, and has just failed on the same login, goes first
        if need not in self.sign_ins.open:
            if not self.may_ask:
                return False
            self.sign_ins.begin(need, work)
        await self.wait_for(self.sign_ins.open[need])
        return True

    async def wait_for(self, sign_in: SignIn) -> None:
        """It is withdrawn once no call that may ask waits for it."""
        sign_in.callers += (counts := self.may_ask)
        try:
            while not (await asyncio.wait([sign_in.task], timeout=1))[0]:
                if not self.sign_ins.has_a_page or time.monotonic() > sign_in.deadline:
                    sign_in.give_up("got no answer in the web page")
        finally:
            sign_in.callers -= counts
            if counts and not sign_in.callers and not sign_in.task.done():
                sign_in.give_up("was no longer needed")
                await asyncio.wait([sign_in.task])
        sign_in.raise_unless_it_worked()


_attendance: ContextVar[Attendance | None] = ContextVar("attendance", default=None)


def attendance() -> Attendance | None:
    """That of the present call. None if there is no page to ask in."""
    present = _attendance.get()
    return present if present and present.sign_ins.has_a_page else None


@contextmanager
def attended(present: Attendance, *, outlasts: bool = False) -> Iterator[None]:
    """Tasks that the block leaves running, such as a forward, may not ask unless this `outlasts` it."""
    token = _attendance.set(present)
    try:
        yield
    finally:
        _attendance.reset(token)
        present.may_ask &= outlasts
