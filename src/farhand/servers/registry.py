"""Adding, changing and removing servers. Every front door goes through here."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from farhand.errors import InputError
from farhand.servers import config, defaults, origins, routes, status, sudo_passwords
from farhand.servers.server import Server, alias_key
from farhand.ssh import passwords, sign_in


def _fields(server: Server) -> dict[str, Any]:
    return server.model_dump(mode="json", exclude_defaults=True, exclude={"alias"})


def as_stored(server: Server) -> Server:
    """With an absolute key path, since ssh is started from many folders. It expands `~`, `%d` and `${X}`."""
    key = server.identity
    return (
        server.model_copy(update={"identity": os.path.abspath(key)})
        if key and key[0] not in "~%$"
        else server
    )


def check_unused(*aliases: str) -> None:
    taken = {alias_key(alias): alias for alias in config.load().servers}
    for alias in aliases:
        if other := taken.get(alias_key(alias)):
            raise InputError(f"There is already a server called {other!r}. Choose another alias, or edit it.")
        taken[alias_key(alias)] = alias


def check_new(*servers: Server) -> None:
    check_unused(*(server.alias for server in servers))
    loaded = config.load()
    for server in servers:
        loaded.check_host(server.host)
        if server.via:
            loaded.with_route(server)


def add(server: Server, password: str | None = None, sudo_password: str | None = None) -> None:
    if sudo_password:
        passwords.check(sudo_password)
    _check_takes_password(server, password)
    add_all([server], {server.alias: password} if password else {})
    if sudo_password:
        update(server.alias, sudo_password=sudo_password)


def _check_takes_password(server: Server, password: str | None) -> None:
    if password and server.is_hop:
        raise InputError(f"{server.alias} is not an ssh login. For sudo's password, give --sudo-password.")


def add_all(servers: Sequence[Server], secrets: Mapping[str, str]) -> None:
    """Register all of them or none. `secrets` holds the passwords, by alias."""
    with config.editing() as document:
        check_new(*servers)
        tables = document.setdefault("servers", tomlkit.table(is_super_table=True))
        for server in servers:
            tables[server.alias] = _fields(as_stored(server))
            if server.alias in secrets:
                passwords.keep(server.destination, config.load().settings, secrets[server.alias])
        # A server that was deleted by hand left its password and its origin behind.
        passwords.drop(*(server.alias for server in servers if server.alias not in secrets))
        _forget_machines(tables, *(server.alias for server in servers))
        origins.drop(*(server.alias for server in servers))


def changed(old: Server, changes: Mapping[str, Any]) -> Server:
    """`old` with these changes. Trust was given to a machine, not to its name, so it does not move."""
    new = Server.checked(**{**old.model_dump(), **changes})
    if new.host != old.host:
        config.load().check_host(new.host)
    new = as_stored(new) if "identity" in changes else new
    new = config.load().with_route(new) if new.via != old.via else new.behind(old.parent)
    has_moved = new.address != old.address
    return new.model_copy(update={"trusted": False}) if has_moved and "trusted" not in changes else new


def update(
    alias: str, /, *, password: str | None = None, sudo_password: str | None = None, **changes: Any
) -> Server:
    """Change some fields of a server. The others, and their comments, stay as they are.

    A `password` of None leaves the stored one, unless the address changes; an empty one drops it.
    The same goes for `sudo_password`.
    """
    with config.editing() as document:
        loaded = config.load()
        old = loaded.registered(alias)
        if changes.pop("alias", alias) != alias:
            raise InputError("An alias cannot change: workspaces are named by it. Add the server again.")
        new = changed(old, changes)
        _check_takes_password(new, password)
        passwords.check(sudo_password or "")
        stored: Any = document["servers"]
        fields = _fields(new)
        for name in [*changes, *["trusted"] * (new.trusted != old.trusted)]:
            if name not in fields:
                stored[alias].pop(name, None)
            elif getattr(old, name) != getattr(new, name):
                stored[alias][name] = fields[name]
        if password:
            passwords.keep(new.destination, loaded.settings, password)
        elif password == "" or new.address != old.address:
            passwords.drop(alias)
        if new.address != old.address:
            _forget_machines(stored, alias)
        if sudo_password:
            sudo_passwords.keep(new, loaded.settings, sudo_password)
        elif sudo_password == "":
            sudo_passwords.drop(alias)
    _sign_out_of(old)
    return new


def _sign_out_of(old: Server) -> None:
    """End the connection that a sign-in left open, if no server leads there any more."""
    loaded = config.load()
    remaining = [server.destination for server in loaded.servers.values() if not server.is_hop]
    if not old.is_hop and old.destination not in remaining:
        sign_in.sign_out_unless_shared(old.destination, remaining, loaded.settings)


def _forget_machines(tables: Any, *aliases: str) -> None:
    """These will lead elsewhere or nowhere, and so will the hops behind them."""
    hops = [hop.alias for hop in routes.behind(config.load().servers, *aliases)]
    sudo_passwords.drop(*aliases, *hops)
    for hop in hops:
        tables[hop].pop("trusted", None)


def remove(alias: str) -> None:
    """Forget a server, with its passwords, its sign-in, its facts and the defaults that name it."""
    with config.editing() as document:
        old = config.load().registered(alias)
        stored: Any = document["servers"]
        _forget_machines(stored, alias)
        del stored[alias]
        passwords.drop(alias)
        status.drop(alias)
        defaults.drop(alias)
        origins.drop(alias)
    _sign_out_of(old)


def has_password(server: Server | str) -> bool:
    """Whether a password is stored for the server at its present address. The keyring is not opened."""
    if isinstance(server, str):
        server = config.load().server(server)
    return passwords.Passwords.load().find("servers", server.alias, server.address) is not None
