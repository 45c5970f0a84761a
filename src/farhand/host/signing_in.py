"""Asking the person in the web page for what a login lacks: answers to ssh's prompts, or sudo's password.

Every login is first tried unattended. With no page open, that is all that happens.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial

from farhand.errors import ConnectError, FailureKind
from farhand.host import retries
from farhand.host.hops import sudo_commands
from farhand.host.hops.sudo_advice import NeedsPasswordError
from farhand.host.protocol import Host
from farhand.servers import config, sudo_passwords
from farhand.servers.server import Server
from farhand.servers.sign_ins import Answer, Attendance, Need, Question, SignIn, Work, attendance
from farhand.ssh.passwords import Passwords
from farhand.ssh.prompts import Prompt
from farhand.ssh.sign_in import sign_in_asking

ANSWERABLE = {FailureKind.KEY_REJECTED, FailureKind.SECOND_FACTOR, FailureKind.PASSWORD, FailureKind.JUMP}
"""The failures of ssh that a person's answer may get past."""

LogIn = Callable[[Server], Awaitable[Host]]


def is_expected(server: Server) -> bool:
    """Whether a failed login to it would lead to a sign-in, or to waiting for one."""
    present = attendance()
    return present is not None and bool(present.may_ask or _under_way(present, server))


async def attend(server: Server, log_in: LogIn) -> Host:
    """Log in, with one sign-in for each step of the way that needs it."""
    if not (present := attendance()):
        return await log_in(server)
    met: set[Need] = set()
    for earlier in _under_way(present, server):  # a login now would only be one more rejection
        await present.wait_for(earlier)
    while True:
        try:
            return await log_in(server)
        except ConnectError as error:
            need, work = _remedy(error, server, log_in, present) or (None, None)
            if not (need and work) or need in met or not await present.meet(need, work):
                raise
            met.add(need)


async def before_sudo(host: Host, server: Server) -> None:
    """For a command that may use sudo's password: ask for that, if it will be missed."""
    present = attendance()
    if (
        present
        and present.may_ask
        and _is_registered(server)
        and await sudo_commands.lacks_a_password(host, server)
    ):
        try_it = partial(sudo_commands.try_the_password, host, server)
        await present.meet(Need("sudo", server), partial(_ask_for_sudo, try_it))


def _under_way(present: Attendance, server: Server) -> list[SignIn]:
    """A server's own sudo is not on the way to it."""
    needs = [Need("ssh", server.route[0])]
    needs += [
        Need("sudo", owner) for hop in server.route if hop.as_user for owner in (hop.parent, hop) if owner
    ]
    return [sign_in for need in needs if (sign_in := present.sign_ins.open.get(need))]


def _remedy(
    error: ConnectError, server: Server, log_in: LogIn, present: Attendance
) -> tuple[Need, Work] | None:
    if isinstance(error, NeedsPasswordError) and _is_registered(error.owner):
        hop = next(
            each for each in server.route if each.as_user and error.owner.alias in (each.alias, each.via)
        )
        return Need("sudo", error.owner), partial(_ask_for_sudo, partial(log_in, hop))
    if present.insists:
        may_help = error.kind in {*ANSWERABLE, FailureKind.HOST_KEY_UNKNOWN}
    else:
        may_help = error.kind in ANSWERABLE and str(error) not in present.sign_ins.futile
    if may_help and _is_registered(server.route[0]) and os.name != "nt":  # whose ssh keeps no connection open
        return Need("ssh", server.route[0]), partial(_ask_for_ssh, error, present.sign_ins.futile)
    return None


def _is_registered(server: Server) -> bool:
    """A model can name any host to `ssh_exec`, and must not have that one ask the person for a password."""
    return config.load().find(server.alias) == server


async def _ask_for_sudo(try_it: Callable[[], Awaitable[object]], sign_in: SignIn) -> Answer:
    owner, was_wrong = sign_in.server, False
    while True:
        answer = await sign_in.ask(Question("sudo", "", was_wrong))
        try:
            await asyncio.to_thread(sudo_passwords.hold, owner, config.load().settings, answer.text)
            await try_it()
            return answer
        except BaseException as error:
            sudo_passwords.release(owner.alias)
            if not (was_wrong := isinstance(error, NeedsPasswordError)):
                raise


async def _ask_for_ssh(failure: ConnectError, futile: set[str], sign_in: SignIn) -> Answer | None:
    """Returns the login's password, if that was typed."""
    server = sign_in.server
    attempt = _Attempt(sign_in, may_use_stored=failure.kind != FailureKind.PASSWORD)
    while True:
        try:
            await sign_in_asking(server.destination, config.load().settings, attempt.answer)
        except ConnectError as error:
            if not sign_in.has_asked:
                futile.add(str(failure))
                raise failure from None
            # Only the person reads this error: a server may have put what they typed in it.
            await sign_in.ask(Question("retry", str(error), was_wrong=error.kind in ANSWERABLE))
            attempt = _Attempt(sign_in, may_use_stored=False)
        else:
            retries.note_login(server)
            return attempt.password


class _Attempt:
    """One run of ssh, which repeats a prompt after a wrong answer."""

    def __init__(self, sign_in: SignIn, *, may_use_stored: bool) -> None:
        self.password: Answer | None = None
        self._sign_in = sign_in
        self._may_use_stored = may_use_stored
        self._answered: set[Prompt] = set()

    async def answer(self, prompt: Prompt) -> str:
        if was_wrong := prompt in self._answered and prompt.about != "notice":
            self._answered.clear()  # the prompts that follow it come again too
        self._answered.add(prompt)
        if prompt.about == "password" and self._may_use_stored:
            self._may_use_stored = False
            if stored := await asyncio.to_thread(_stored_password, self._sign_in.server):
                return stored
        answer = await self._sign_in.ask(Question(*prompt, was_wrong))
        if prompt.about == "password":
            self.password = answer
        return answer.text


def _stored_password(server: Server) -> str | None:
    kept = Passwords.load().of(server.destination)
    is_for_here = kept and kept.route == sudo_passwords.route_now(server, config.load().settings)
    return kept.reveal() if kept and is_for_here else None
