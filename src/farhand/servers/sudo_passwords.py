"""Which stored password answers which sudo.

A server's is that of its own account, for the sudo that runs there. A hop `--as` a user is the exception:
the one given with it is for the sudo that leads into it.
"""

from typing import NamedTuple

from farhand.servers.server import Server
from farhand.settings import Settings
from farhand.ssh import openssh, passwords
from farhand.ssh.passwords import Kept, Passwords


class Stored(NamedTuple):
    server: Server
    """The one that it was stored with."""
    kept: Kept


_held: dict[tuple[str, str], Kept] = {}
"""Those typed in the page. They end with this process, and every rule for a stored one applies to them."""


def _key(server: Server) -> tuple[str, str]:
    return server.alias, server.address


def of(server: Server) -> Stored | None:
    """The one that was stored with this server, at its present address. The keyring is not opened."""
    kept = Passwords.load().find("sudo", server.alias, server.address)
    return Stored(server, kept) if kept else None


def known_for(server: Server) -> Stored | None:
    """The one that is held for it, or else the one that is stored."""
    held = _held.get(_key(server))
    return Stored(server, held) if held else of(server)


def for_commands_on(server: Server) -> Stored | None:
    return None if server.as_user else known_for(server)


def for_entering(hop: Server) -> Stored | None:
    if not hop.as_user:
        return None
    return known_for(hop) or (for_commands_on(hop.parent) if hop.parent else None)


def is_used_on_the_way_to(server: Server) -> bool:
    return any(map(for_entering, server.route))


def route_now(server: Server, settings: Settings) -> str:
    """Where the ssh config leads. It blocks while ssh reads that."""
    return "" if server.route[0].is_hop else openssh.route(openssh.resolve(server.destination, settings))


def keep(server: Server, settings: Settings, password: str) -> None:
    place = Kept(address=server.address, route=route_now(server, settings))
    passwords.keep_as("sudo", server.alias, place, password)
    release(server.alias)


def hold(server: Server, settings: Settings, password: str) -> None:
    """In memory only."""
    _held[_key(server)] = Kept(address=server.address, route=route_now(server, settings), secret=password)


def is_held(server: Server) -> bool:
    return _key(server) in _held


def release(*aliases: str) -> None:
    for key in [key for key in list(_held) if key[0] in aliases]:
        _held.pop(key, None)


def drop(*aliases: str) -> None:
    release(*aliases)
    passwords.drop(*aliases, kind="sudo")


def mark_rejected(stored: Stored) -> None:
    if _held.get(_key(stored.server)) is stored.kept:
        release(stored.server.alias)
        return
    with Passwords.editing() as state:
        if state.sudo.get(stored.server.alias) == stored.kept:  # else a new one has been stored since
            state.sudo[stored.server.alias].is_rejected = True
