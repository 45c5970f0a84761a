"""What a person has allowed one conversation, and what it has been shown. None of it is stored."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from farhand.gate import decision, effects
from farhand.jobs.reading import Reading
from farhand.servers import sudo_passwords
from farhand.servers.server import Server


@dataclass(frozen=True)
class Grant:
    """Leave is given for a machine, not for its name, so it has the address too."""

    kind: Literal["command", "user", "password"]
    what: str
    """The kind of command that may run, the user to read as, or `WITH_PASSWORD`."""
    alias: str
    address: str
    folder: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8), compare=False)


class Conversation:
    def __init__(self) -> None:
        self.entering = asyncio.Lock()
        """Held while a person is asked for leave, so that calls made at once share the one question."""
        self.name = secrets.token_hex(8)
        """By which a terminal knows it."""
        self.readings: defaultdict[str, Reading] = defaultdict(Reading)
        """Of each job's log, by its id."""
        self.grants: set[Grant] = set()
        self._said: set[Hashable] = set()

    def is_news(self, *subject: Hashable) -> bool:
        """True the first time only, for what is worth saying once."""
        is_new = subject not in self._said
        self._said.add(subject)
        return is_new

    def has_heard(self, *subject: Hashable) -> bool:
        return subject in self._said

    def remembered_in(self, server: Server, folder: str | None) -> frozenset[str]:
        return frozenset(
            each.what for each in self._on(server) if each.kind == "command" and each.folder == folder
        )

    def remember(self, server: Server, folder: str | None, commands: Iterable[str]) -> None:
        self.grants.update(Grant("command", each, server.alias, server.address, folder) for each in commands)

    def grants_on(self, server: Server) -> frozenset[str]:
        return frozenset(each.what for each in self._on(_registered(server)) if each.kind != "command")

    def grant(self, server: Server, users: Iterable[str]) -> None:
        on = _registered(server)
        self.grants.update(
            Grant("password" if each == decision.WITH_PASSWORD else "user", each, on.alias, on.address)
            for each in users
        )

    def entry(self, server: Server) -> effects.Enter | None:
        """What a person has still to allow before anything reaches that server."""
        if server.is_unregistered_user:
            return None if server.as_user in self.grants_on(server) else effects.Enter(server.as_user)
        if decision.WITH_PASSWORD in self.grants_on(server) or not sudo_passwords.is_used_on_the_way_to(
            server
        ):
            return None
        return effects.Enter(None)

    def _on(self, server: Server) -> Iterable[Grant]:
        return (each for each in self.grants if each.alias == server.alias and each.address == server.address)


def _registered(server: Server) -> Server:
    """`root@web`, and `sudo` on `web`, are one thing."""
    return server.parent if server.parent and server.is_unregistered_user else server
