"""From the text of `config.toml` to settings and servers, or to a list of its faults by line."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from farhand.errors import ConfigError
from farhand.servers import routes, typos
from farhand.servers.server import Server, alias_key, describe
from farhand.settings import Settings
from farhand.ssh.pasted_keys import holds_key

VERSION = 1
_FAULTS_SHOWN = 10
_PASSWORD = "A password cannot be kept here. Delete this line and run `farhand server edit ALIAS --password`."

Keys = tuple[str | int, ...]
Fault = tuple[Keys, str]
M = TypeVar("M", bound=BaseModel)


def suggestion(name: str, known: list[str]) -> str:
    """A sentence that offers the known name most like `name`, with a space before it, or nothing."""
    from difflib import get_close_matches

    by_key = {each.casefold(): each for each in known}
    close = get_close_matches(name[:200].casefold(), by_key, n=1)
    return f" Did you mean {by_key[close[0]]!r}?" if close else ""


def _faults(error: ValidationError, model: type[BaseModel], under: Keys) -> Iterator[Fault]:
    for problem in error.errors():
        name, message = str(problem["loc"][-1] if problem["loc"] else ""), describe(problem)
        if problem["type"] == "extra_forbidden":
            if name.casefold() == "password":
                message = _PASSWORD
            elif under and name in Settings.model_fields:
                message = f"{name} is a setting for all servers. Move it above the first table."
            else:
                message += suggestion(name, [each for each in model.model_fields if each != "alias"])
        yield (*under, *problem["loc"]), message


def _validated(model: type[M], values: dict[str, Any], under: Keys, faults: list[Fault]) -> M | None:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults.extend(_faults(error, model, under))
        return None


def _without_keys(table: dict[str, Any]) -> dict[str, Any]:
    """A private key that was once stored in a server's entry stays in the file, and goes no further."""
    return {
        name: [item for item in value if not holds_key(item)] if isinstance(value, list) else value
        for name, value in table.items()
        if isinstance(value, list) or not holds_key(value)
    }


def _servers(tables: Any, faults: list[Fault]) -> dict[str, Server]:
    if not isinstance(tables, dict):
        faults.append((("servers",), "Write each server as a table of its own: [servers.ALIAS]."))
        return {}
    servers: dict[str, Server] = {}
    first_spelling: dict[str, str] = {}
    for alias, table in tables.items():
        keys = ("servers", alias)
        if (other := first_spelling.setdefault(alias_key(alias), alias)) != alias:
            faults.append((keys, f"There is already a server called {other!r}."))
        elif not isinstance(table, dict):
            faults.append((keys, f"Write this server as a table, [servers.{alias}], with a host under it."))
        elif "alias" in table:
            faults.append(((*keys, "alias"), "The alias is the table's name. Delete this line."))
        elif table and all(isinstance(value, dict) for value in table.values()):
            faults.append(
                (keys, f'Quote an alias that holds a dot: [servers."{alias}.{next(iter(table))}"].')
            )
        elif server := _validated(Server, {**_without_keys(table), "alias": alias}, keys, faults):
            servers[alias] = server
    try:
        return routes.linked(servers)
    except routes.RouteError as error:
        faults.append((("servers", error.alias, "via"), str(error)))
        return {}


def values_of(path: Path, text: str) -> dict[str, Any]:
    """The file's values, if it is TOML in a format that we know."""
    try:
        values = tomllib.loads(text)
    except ValueError as error:
        reason, _, where = str(error).partition(" (at ")
        line = int(found[1]) if (found := re.match(r"line (\d+)", where)) else len(text.splitlines())
        cause = typos.cause(text, line, typos.IN_TOML)
        raise ConfigError(f"{path}, line {line}: this is not valid TOML ({reason}).{cause}") from None
    except RecursionError:
        raise ConfigError(f"{path} is nested too deeply to be read.") from None
    if isinstance(version := values.get("version"), int) and version > VERSION:
        raise ConfigError(f"{path} was written by a newer Farhand. Upgrade Farhand.")
    return values


def parse(path: Path, text: str) -> tuple[Settings, dict[str, Server], list[str]]:
    """The settings, the servers, and the aliases of those whose entry holds a private key."""
    values = values_of(path, text)
    faults: list[Fault] = []
    if values.pop("version", VERSION) != VERSION:
        faults.append((("version",), f"version must be the number {VERSION}."))
    tables = values.pop("servers", {})
    settings = _validated(Settings, values, (), faults)
    servers = _servers(tables, faults)
    if settings and not faults:
        return settings, servers, [alias for alias in servers if holds_key([*tables[alias].values()])]

    from farhand.servers.lines import line_of

    located = sorted((line_of(text, keys), message) for keys, message in faults[:_FAULTS_SHOWN])
    report = [f"{path}, line {line}: {message}" for line, message in located]
    if len(faults) > _FAULTS_SHOWN:
        report.append(f"There are {len(faults) - _FAULTS_SHOWN} more.")
    raise ConfigError("\n".join(report))
