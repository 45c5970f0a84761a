"""The connections of one client: opened on first use, shared, and opened again after a loss."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Self

from farhand.errors import ConnectError
from farhand.host import bootstrap, retries, signing_in
from farhand.host.connection import Connection
from farhand.host.hops import entering
from farhand.host.hops.sudo_password import Typed
from farhand.host.hops.this_machine import ThisMachine
from farhand.host.pipes import Pipes
from farhand.host.protocol import Host, Login
from farhand.host.python_driver import PythonHost
from farhand.host.resuming import LogIn
from farhand.host.sessions import Session, Sessions
from farhand.host.shell_driver import ShellHost
from farhand.host.tasks import shielded
from farhand.servers import config
from farhand.servers.server import THIS_MACHINE, Server


@dataclass(frozen=True)
class _Key:
    """Equal for two servers that one connection can serve."""

    way: tuple[object, ...]
    server: Server = field(compare=False)


class Fleet:
    def __init__(self, *, resumes: bool = False) -> None:
        """With `resumes`, a write, and a command that has `on_cut`, outlive a lost link."""
        self._resumes = resumes
        self.typed = Typed()
        self._sessions = Sessions()
        self._hosts: dict[_Key, Connection] = {}
        self._connecting: dict[_Key, asyncio.Task[Host]] = {}
        self._ahead: dict[_Key, asyncio.Task[Host]] = {}
        self._failures: dict[_Key, retries.Failure] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        for task in self._connecting.values():
            task.cancel()
        await asyncio.gather(*self._connecting.values(), *self._ahead.values(), return_exceptions=True)
        for length in sorted({len(key.way) for key in self._hosts}, reverse=True):  # hops before parents
            await asyncio.gather(
                *(host.close() for key, host in self._hosts.items() if len(key.way) == length)
            )
        await self._sessions.close_all()

    async def host(self, server: Server | str) -> Host:
        """The connection to a server, or to the one now registered under an alias."""
        if isinstance(server, str):
            server = config.load().server(server)
        if self.logged_in(server):
            return await self._host(server)
        return await signing_in.attend(server, self._host)

    async def _host(self, server: Server) -> Host:
        key = _key(server)
        if ahead := self._ahead.pop(key, None):  # even if it has failed: a rejected login is not tried twice
            return await shielded(ahead)
        return self.logged_in(server) or await self._log_in(key)

    def logged_in(self, server: Server) -> Host | None:
        """The connection, if using it takes no new login."""
        host = self._hosts.get(_key(server))
        return host if host and host.alive and not host.session.is_retired else None

    def log_in_ahead(self, server: Server) -> None:
        """Begin the ssh login on the way to it. The next call that needs that gets its outcome."""
        if not (first := server.route[0]).is_hop:
            key = _key(first)
            self._ahead[key] = self._connecting[key] = asyncio.create_task(self._connect(key))

    async def refresh(self, server: Server) -> Host:
        """Log in anew, so that the next calls have what the login scripts set up now.

        Running commands finish on the old login. If the new one fails, the old one stays in use.
        """
        return await signing_in.attend(server, self._refresh)

    async def _refresh(self, server: Server) -> Host:
        if earlier := self._connecting.get(key := _key(server)):
            await asyncio.wait([earlier])  # it may have read the scripts already
        return await self._log_in(key)

    def is_connected(self, server: Server) -> bool:
        return (host := self._hosts.get(_key(server))) is not None and host.alive

    def failures(self, server: Server) -> list[tuple[Server, retries.Failure]]:
        """The logins on the way to it that are needed and have failed."""
        needed = [*takewhile(lambda each: not self.logged_in(each), reversed(server.route))]
        return [(each, failure) for each in needed[::-1] if (failure := self._failures.get(_key(each)))]

    def check_may_retry(self, server: Server) -> None:
        """Before a login that nobody asked for: raise the last failure, if it is too soon for another."""
        for each, failure in self.failures(server):
            if failure.stands(each):
                raise failure.error.with_traceback(None)

    def check_not_just_rejected(self, server: Server) -> None:
        """Before each of the many calls of one click or one step, so that they make one attempt."""
        fresh = [each for each, failure in self.failures(server) if failure.is_fresh_rejection]
        is_under_way = all(_key(each) in self._connecting for each in fresh)  # joining it is no new attempt
        if not (is_under_way or signing_in.is_expected(server)):
            self.check_may_retry(server)

    async def _log_in(self, key: _Key) -> Host:
        if key not in self._connecting:
            self._connecting[key] = asyncio.create_task(self._connect(key))
        # One caller's cancellation must not end the login that the others wait for.
        return await shielded(self._connecting[key])

    async def _connect(self, key: _Key) -> Host:
        try:
            previous = self._hosts.get(key)
            if previous and not previous.alive:
                self._sessions.retire(previous.session)
            if key.server.is_hop:
                session = await self._enter(key.server)
            else:
                session = await self._ssh(key.server, shared=self._may_share(key))
            if not (previous and previous.move_to(session)):
                self._hosts[key] = Connection(self._sessions, session, partial(self._log_in, key))
            self._failures.pop(key, None)
            retries.note_login(key.server)
            return self._hosts[key]
        except ConnectError as error:
            error.alias = error.alias or key.server.alias
            if all(error is not known.error for known in self._failures.values()):  # else it is a parent's
                self._failures[key] = retries.Failure(key.server, error, self._failures.get(key))
            raise
        finally:
            del self._connecting[key]

    def _may_share(self, key: _Key) -> bool:
        """A master may be the link that went silent. But where ssh needs a person, it is the only way in."""
        previous, failure = self._hosts.get(key), self._failures.get(key)
        needs_a_person = failure is not None and failure.error.kind in signing_in.ANSWERABLE
        return needs_a_person or not (previous and previous.went_silent)

    async def _ssh(self, server: Server, *, shared: bool) -> Session:
        settings = config.load().settings
        async with self._sessions.room():
            return await self._open(
                server,
                lambda driver: bootstrap.open_channel(
                    server.destination, settings, driver=driver, shared=shared
                ),
                partial(bootstrap.run_script, server.destination, settings) if self._resumes else None,
            )

    async def _enter(self, hop: Server) -> Session:
        hop.check_route()
        parent = await self._host(hop.parent) if hop.parent else None
        runner, reached = (parent, parent.login.address) if parent else (ThisMachine(), THIS_MACHINE)
        return await self._open(
            hop, partial(entering.open_channel, hop, runner, reached, config.load().settings, self.typed)
        )

    async def _open(
        self,
        server: Server,
        boot: Callable[[str], Awaitable[tuple[Pipes, Login]]],
        again: LogIn | None = None,
    ) -> Session:
        """`boot` is given the driver that is wanted."""
        channel, login = await boot(server.driver)
        channels = [channel]

        async def another_worker() -> Pipes:
            worker, _ = await boot("shell")
            channels[:] = [*(each for each in channels if not each.is_closed), worker]
            return worker

        is_python, connect = login.driver == "python", retries.heeding_rejections(server, another_worker)
        driver = PythonHost(channel, login, again) if is_python else ShellHost(channel, login, connect)
        session = Session(driver, [] if server.parent else channels)
        self._sessions.add(session)
        return session


def _key(server: Server) -> _Key:
    way = (
        (each.alias, each.address, each.driver) if each.is_hop else (each.destination, each.driver)
        for each in server.route
    )
    return _Key(tuple(way), server)
