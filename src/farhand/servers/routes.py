"""Which server each name stands on: the parents of hops, and `USER@ALIAS`."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from farhand.errors import InputError
from farhand.servers.server import Server

MOST_HOPS = 8


class RouteError(InputError):
    def __init__(self, alias: str) -> None:
        super().__init__(f"The way to {alias} leads round in a circle, or through over {MOST_HOPS} servers.")
        self.alias = alias


def find(name: str, registered: Callable[[str], Server | None]) -> Server | None:
    """A registered server, or else another user of one. Both parts may hold an `@`."""
    if server := registered(name):
        return server
    for index, char in enumerate(name):
        if char == "@" and (server := registered(name[index + 1 :])):
            with suppress(InputError):
                return server.as_another_user(name[:index])
    return None


def linked(servers: Mapping[str, Server]) -> dict[str, Server]:
    """The same servers, each hop with its parent. One whose parent was removed has none."""

    def link(alias: str, hops: int, start: str) -> Server | None:
        server = servers.get(alias)
        if server is None or server.via is None:
            return server
        if hops == MOST_HOPS:
            raise RouteError(start)
        return server.behind(find(server.via, lambda other: link(other, hops + 1, start)))

    return {alias: link(alias, 0, alias) or server for alias, server in servers.items()}


def behind(servers: Mapping[str, Server], *aliases: str) -> list[Server]:
    """The hops that are reached through those."""
    return [hop for hop in servers.values() if any(each.alias in aliases for each in hop.route[:-1])]
