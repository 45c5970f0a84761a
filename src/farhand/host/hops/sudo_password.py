"""One sudo password, which is tried only until it has been refused once."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Protocol

from filelock import FileLock, Timeout

from farhand import store
from farhand.errors import ConnectError, FailureKind
from farhand.host.hops.sudo_advice import about_password
from farhand.servers import config, sudo_passwords
from farhand.servers.server import Server
from farhand.ssh import passwords

Typist = Callable[[str], str | None]
"""Asks the person at the terminal for the sudo password of a place. It blocks."""


class Password(Protocol):
    def one_try(self) -> AbstractAsyncContextManager[str]:
        """Send it inside this block, and stay until sudo has judged it. Raises if it must not be sent."""

    def refused(self) -> ConnectError:
        """Take note that sudo did not accept it."""


class StoredPassword:
    def __init__(self, stored: sudo_passwords.Stored) -> None:
        self._stored = stored

    @asynccontextmanager
    async def one_try(self) -> AsyncIterator[str]:
        server = self._stored.server
        async with _turn(server):
            yield await asyncio.to_thread(self._reveal, server)

    def _reveal(self, server: Server) -> str:
        if (stored := sudo_passwords.known_for(server)) is None:
            raise about_password(server, "has just been deleted")
        self._stored = stored
        if stored.kept.is_rejected:
            raise about_password(server, "was refused before, and is not tried again")
        if stored.kept.route != sudo_passwords.route_now(server, config.load().settings):
            raise about_password(server, "was typed when the ssh config led elsewhere, and is not sent")
        if (text := stored.kept.reveal()) is None:
            raise about_password(server, "cannot be read: the keyring is locked, or has lost it")
        return text

    def refused(self) -> ConnectError:
        sudo_passwords.mark_rejected(self._stored)
        return about_password(
            self._stored.server, "is wrong, or sudo wants a second factor too. It will not be tried again"
        )


@asynccontextmanager
async def _turn(server: Server) -> AsyncIterator[None]:
    """One try at a time, across processes: three wrong ones at once can lock an account."""
    name = hashlib.sha256(server.alias.encode()).hexdigest()[:16]
    lock = FileLock(store.make_folder() / f".sudo-{name}.lock", timeout=0, thread_local=False)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            await asyncio.sleep(0.02)
    try:
        yield
    finally:
        lock.release()


class TypedPassword:
    """It is kept in memory only."""

    def __init__(self, site: str, text: str) -> None:
        passwords.check(text)
        self._site = site
        self._text: str | None = text

    @asynccontextmanager
    async def one_try(self) -> AsyncIterator[str]:
        if self._text is None:
            raise self.refused()
        yield self._text

    def refused(self) -> ConnectError:
        self._text = None
        return ConnectError(
            f"sudo on {self._site} did not accept that password. Try again.", FailureKind.SUDO
        )


class Typed:
    """The passwords that a person has typed for one client."""

    def __init__(self) -> None:
        self.typist: Typist | None = None
        self._by_site: dict[str, TypedPassword] = {}

    def known(self, site: str) -> TypedPassword | None:
        return self._by_site.get(site)

    def ask(self, site: str) -> TypedPassword | None:
        if self.typist and (text := self.typist(site)):
            self._by_site[site] = TypedPassword(site, text)
        return self.known(site)
