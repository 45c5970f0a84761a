"""Adding, changing and removing servers. Every front door goes through here."""

from typing import Any

import tomlkit

from farhand.errors import InputError
from farhand.servers import config, defaults
from farhand.servers.server import Server


def _fields(server: Server) -> dict[str, Any]:
    return server.model_dump(mode="json", exclude_defaults=True, exclude={"alias"})


def add(server: Server) -> None:
    with config.editing() as document:
        tables = document.setdefault("servers", tomlkit.table(is_super_table=True))
        # Aliases name folders, and some file systems ignore case.
        for alias in tables:
            if alias.casefold() == server.alias.casefold():
                raise InputError(f"There is already a server called {alias!r}.")
        tables[server.alias] = _fields(server)


def update(alias: str, **changes: Any) -> Server:
    """Change some fields of a server. The others, and their comments, stay as they are."""
    with config.editing() as document:
        old = config.load().server(alias)
        new = Server.checked(**{**old.model_dump(), **changes, "alias": alias})
        table, fields = document.unwrap()["servers"][alias], _fields(new)
        stored: Any = document["servers"]
        for name in changes:
            if name not in fields:
                stored[alias].pop(name, None)
            elif table.get(name) != fields[name]:
                stored[alias][name] = fields[name]
    return new


def remove(alias: str) -> None:
    with config.editing() as document:
        config.load().server(alias)
        stored: Any = document["servers"]
        del stored[alias]
        defaults.drop(alias)
