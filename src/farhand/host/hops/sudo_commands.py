"""A command that says `sudo`, on the login itself: its password, and advice where it fails."""

import asyncio
from collections.abc import AsyncIterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from farhand.errors import FarhandError
from farhand.host.capture import Tail, capture
from farhand.host.hops import sudo, sudo_advice
from farhand.host.hops.sudo_password import Password, StoredPassword, Typed
from farhand.host.protocol import Command, Exit, Host, Sink, Stream, discard
from farhand.servers import sudo_passwords
from farhand.servers.server import Server

SYSTEM_PROGRAMS_FIRST = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:$PATH"
"""A prelude. After it, `sudo` and what it runs are not look-alikes that the login has put on its PATH."""
_COMPLAINT_BYTES = 2048
_PROBE_MS = 10_000


async def password_for(host: Host, server: Server, typed: Typed) -> Password | None:
    if stored := sudo_passwords.for_commands_on(server):
        return StoredPassword(stored)
    return typed.ask(server.alias) if typed.typist and await _wants_a_password(host) else None


async def _wants_a_password(host: Host) -> bool:
    """Listing needs none if any command does without, and then the person is not troubled."""
    probe = Command(sudo.script("probe", "fh_find_sudo && fh_run_sudo -n -k -l"), "/", posix=True)
    listed = await capture(host, probe, timeout_ms=_PROBE_MS, max_bytes=_COMPLAINT_BYTES)
    return sudo_advice.shows_need_of_password(listed.stderr.text)


async def lacks_a_password(host: Host, server: Server) -> bool:
    """Whether sudo wants one there, and none that is known may be sent."""
    if stored := sudo_passwords.for_commands_on(server):
        with suppress(sudo_advice.NeedsPasswordError):
            async with StoredPassword(stored).one_try():
                return False
    return not server.as_user and await _wants_a_password(host)


async def try_the_password(host: Host, server: Server) -> None:
    """Raises unless sudo accepts the one that is known. It leaves no ticket."""
    password = await password_for(host, server, Typed())
    dialogue = sudo.Dialogue(host, password, partial(sudo_advice.no_ticket, server))
    await dialogue.run(Command(sudo.script(dialogue.mark, "fh_take_ticket"), "/", posix=True), discard)


class WithSudo:
    """A host for one command. With a password, sudo gives that command's shell a ticket first."""

    def __init__(self, host: Host, server: Server, password: Password | None) -> None:
        self.login = host.login
        self._host = host
        self._server = server
        self._password = password

    async def run(
        self,
        command: Command,
        sink: Sink,
        *,
        stdin: bytes | AsyncIterable[bytes] = b"",
        stop: asyncio.Event | None = None,
        then_look: Sequence[str] = (),
    ) -> Exit:
        ends = {stream: Tail(_COMPLAINT_BYTES) for stream in ("stdout", "stderr")}

        async def watch(stream: Stream, data: bytes) -> None:
            ends[stream].add(data[-_COMPLAINT_BYTES:])
            await sink(stream, data)

        was_answered = False
        if self._password:
            dialogue = sudo.Dialogue(self._host, self._password, partial(sudo_advice.no_ticket, self._server))
            ticket = sudo.script(dialogue.mark, "fh_take_ticket")
            command = replace(command, prelude="\n".join(filter(None, [ticket, command.prelude])))
            ended = await dialogue.run(command, watch, stdin=stdin, stop=stop, then_look=then_look)
            if was_answered := dialogue.was_answered:
                await self._drop_ticket()
        else:
            ended = await self._host.run(command, watch, stdin=stdin, stop=stop, then_look=then_look)
        said = "\n".join(
            ends[stream].text for stream in ends if stream == "stderr" or "2>&1" in command.script
        )
        if "sudo" in said or "Sorry, user" in said:
            await self._advise(sink, said, was_answered)
        return ended

    async def _drop_ticket(self) -> None:
        """The shell does so as it exits, unless it is killed. Some servers give one ticket to all shells."""
        with suppress(FarhandError):
            dropping = sudo.script("drop", "fh_find_sudo && fh_run_sudo -k")
            await self._host.run(Command(dropping, "/", posix=True), discard)

    async def _advise(self, sink: Sink, said: str, was_answered: bool) -> None:
        has_password = sudo_passwords.for_commands_on(self._server) is not None
        if advice := sudo_advice.after_a_command(
            self._server, said, has_password=has_password, was_answered=was_answered
        ):
            await sink("stderr", f"farhand: {advice}\n".encode())
