"""What a person has allowed one conversation, and what it has been shown. None of it is stored."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Hashable, Iterable

from farhand.gate import decision, effects
from farhand.jobs.reading import Reading
from farhand.servers import sudo_passwords
from farhand.servers.server import Server


class Conversation:
    def __init__(self) -> None:
        self.entering = asyncio.Lock()
        """Held while a person is asked for leave, so that calls made at once share the one question."""
        self.name = secrets.token_hex(8)
        """By which a terminal knows it."""
        self.readings: defaultdict[str, Reading] = defaultdict(Reading)
        """Of each job's log, by its id."""
        self._grants: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self._remembered: defaultdict[tuple[str, str, str | None], set[str]] = defaultdict(set)
        self._said: set[Hashable] = set()

    def is_news(self, *subject: Hashable) -> bool:
        """True the first time only, for what is worth saying once."""
        is_new = subject not in self._said
        self._said.add(subject)
        return is_new

    def has_heard(self, *subject: Hashable) -> bool:
        return subject in self._said

    def remembered_in(self, server: Server, folder: str | None) -> frozenset[str]:
        return frozenset(self._remembered.get((server.alias, server.address, folder), ()))

    def remember(self, server: Server, folder: str | None, grants: Iterable[str]) -> None:
        self._remembered[server.alias, server.address, folder].update(grants)

    def grants_on(self, server: Server) -> frozenset[str]:
        return frozenset(self._grants.get(_key(server), ()))

    def grant(self, server: Server, grants: Iterable[str]) -> None:
        self._grants[_key(server)].update(grants)

    def entry(self, server: Server) -> effects.Enter | None:
        """What a person has still to allow before anything reaches that server."""
        if server.is_unregistered_user:
            return None if server.as_user in self.grants_on(server) else effects.Enter(server.as_user)
        if decision.WITH_PASSWORD in self.grants_on(server) or not sudo_passwords.is_used_on_the_way_to(
            server
        ):
            return None
        return effects.Enter(None)


def _key(server: Server) -> tuple[str, str]:
    """`root@web`, and `sudo` on `web`, are one thing. Leave is given for a machine, not for its name."""
    registered = server.parent if server.parent and server.is_unregistered_user else server
    return registered.alias, registered.address
