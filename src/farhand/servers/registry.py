"""Adding, changing and removing servers. Every front door goes through here."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from farhand.errors import InputError
from farhand.servers import config, defaults, status
from farhand.servers.server import Server, alias_key
from farhand.ssh import passwords


def _fields(server: Server) -> dict[str, Any]:
    return server.model_dump(mode="json", exclude_defaults=True, exclude={"alias"})


def check_unused(*aliases: str) -> None:
    taken = {alias_key(alias): alias for alias in config.load().servers}
    for alias in aliases:
        if other := taken.get(alias_key(alias)):
            raise InputError(f"There is already a server called {other!r}. Choose another alias, or edit it.")
        taken[alias_key(alias)] = alias


def add(server: Server, password: str | None = None) -> None:
    add_all([server], {server.alias: password} if password else {})


def add_all(servers: Sequence[Server], secrets: Mapping[str, str]) -> None:
    """Register all of them or none. `secrets` holds the passwords, by alias."""
    with config.editing() as document:
        check_unused(*(server.alias for server in servers))
        tables = document.setdefault("servers", tomlkit.table(is_super_table=True))
        for server in servers:
            tables[server.alias] = _fields(server)
            if server.alias in secrets:
                passwords.keep(server.destination, config.load().settings, secrets[server.alias])
        # A server that was deleted by hand left its password behind.
        passwords.drop(*(server.alias for server in servers if server.alias not in secrets))


def update(alias: str, /, *, password: str | None = None, **changes: Any) -> Server:
    """Change some fields of a server. The others, and their comments, stay as they are.

    A `password` of None leaves the stored one, unless the address changes; an empty one drops it.
    """
    with config.editing() as document:
        loaded = config.load()
        old = loaded.server(alias)
        if changes.pop("alias", alias) != alias:
            raise InputError("An alias cannot change: workspaces are named by it. Add the server again.")
        new = Server.checked(**{**old.model_dump(), **changes})
        stored: Any = document["servers"]
        fields = _fields(new)
        for name in changes:
            if name not in fields:
                stored[alias].pop(name, None)
            elif getattr(old, name) != getattr(new, name):
                stored[alias][name] = fields[name]
        if password:
            passwords.keep(new.destination, loaded.settings, password)
        elif password == "" or new.destination.address != old.destination.address:
            passwords.drop(alias)
    return new


def remove(alias: str) -> None:
    """Forget a server, with its password, its facts and the defaults that name it."""
    with config.editing() as document:
        config.load().server(alias)
        stored: Any = document["servers"]
        del stored[alias]
        passwords.drop(alias)
        status.drop(alias)
        defaults.drop(alias)


def has_password(server: Server | str) -> bool:
    """Whether a password is stored for the server at its present address. The keyring is not opened."""
    if isinstance(server, str):
        server = config.load().server(server)
    return passwords.Passwords.load().of(server.destination) is not None
