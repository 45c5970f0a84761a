"""`config.toml`: reading it, and changing it without disturbing what a person wrote."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from farhand import store
from farhand.errors import ConfigError, InputError, UnknownServerError
from farhand.servers import parsing, routes
from farhand.servers.server import Server, describe_problem
from farhand.settings import VARIABLES, Settings, overrides
from farhand.ssh import discovery, pasted_keys
from farhand.ssh.destination import only_an_alias
from farhand.text import first_names

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

FILE_NAME = "config.toml"
_NAMES_SHOWN = 30


def _some(names: Iterable[str]) -> str:
    return first_names(list(names), _NAMES_SHOWN) or "none"


@dataclass(frozen=True)
class Config:
    settings: Settings
    servers: dict[str, Server]
    with_pasted_keys: Sequence[str] = ()

    @property
    def warnings(self) -> list[str]:
        """What is allowed but dangerous, in words for a person."""
        return self.settings.warnings + [
            f"The entry of {alias} in {path()} holds a private key itself, which is ignored. "
            f"Delete it there. {pasted_keys.ADVICE}"
            for alias in self.with_pasted_keys
        ]

    def check_host(self, host: str) -> None:
        if (problem := only_an_alias(host)) and host not in discovery.host_names(self.settings):
            raise InputError(problem)

    def find(self, name: str) -> Server | None:
        """A registered server, or `USER@ALIAS`."""
        return routes.find(name, self.servers.get)

    def registered(self, alias: str) -> Server:
        server = self.server(alias)
        if server.is_unregistered_user:
            raise InputError(
                f"{alias} has no entry of its own. Name {server.via}, or register the user with "
                f"`farhand server add NAME --via {server.via} --as {server.as_user}`."
            )
        return server

    def with_route(self, server: Server) -> Server:
        """As it would be once it is stored. Raises if its parent is unknown, or is behind it."""
        if server.via:
            self.server(server.via)
        return routes.linked(self.servers | {server.alias: server})[server.alias]

    def server(self, alias: str) -> Server:
        if server := self.find(alias):
            return server
        hosts = self.unregistered_hosts()
        if alias in hosts:
            raise UnknownServerError(
                f"{alias!r} is in the ssh config but is not a registered server. "
                f"Register it with `farhand server import --only {alias}`."
            )
        raise UnknownServerError(
            f"No server is called {alias!r}.{parsing.suggestion(alias, [*self.servers, *hosts])} "
            f"Registered: {_some(self.servers)}. Add one with `farhand server add`"
            + (f", or `farhand server import` one from the ssh config: {_some(hosts)}." if hosts else ".")
        )

    def unregistered_hosts(self) -> list[str]:
        """The ssh config's hosts whose names no server has."""
        return [name for name in discovery.host_names(self.settings) if name not in self.servers]

    def server_or_host(self, name: str) -> Server:
        """A registered server, or else a host of the ssh config as a server with nothing set."""
        if not self.find(name) and name in self.unregistered_hosts():
            return Server.unregistered(name, host=name)
        return self.server(name)

    def is_group(self, target: str) -> bool:
        """Whether it is a tag or a list. An alias may hold a comma too."""
        return target.startswith("tag:") or ("," in target and not self.find(target))

    def select(self, target: str) -> list[Server]:
        """The servers that `ALIAS`, `tag:NAME` or a list of those stands for: at least one, and each once."""
        if not self.is_group(target):
            return [self.server(target)]
        is_a_tag = any(f"tag:{tag}" == target for server in self.servers.values() for tag in server.tags)
        if "," in target and not is_a_tag:
            names = [name for each in target.split(",") if (name := each.strip())] or [""]
            return [*{server.alias: server for name in names for server in self.select(name)}.values()]
        tag = target.removeprefix("tag:")
        if tagged := [server for server in self.servers.values() if tag in server.tags]:
            return tagged
        tags = sorted({tag for server in self.servers.values() for tag in server.tags})
        raise UnknownServerError(f"No server has the tag {tag!r} (tags in use: {_some(tags)}).")


def path() -> Path:
    return store.folder() / FILE_NAME


def _read(file: Path) -> bytes:
    return store.read(file) or f"version = {parsing.VERSION}\n".encode()


@lru_cache(maxsize=1)
def _in_force(file: Path, content: bytes, _variables: tuple[str | None, ...]) -> Config:
    settings, servers, with_pasted_keys = parsing.parse(file, store.decode(file, content))
    changes = {}
    for name, variable in overrides().items():
        try:
            changes[name] = getattr(Settings.model_validate({name: os.environ[variable]}), name)
        except ValidationError as error:
            problem = describe_problem(error).removeprefix(f"{name}: ")
            raise ConfigError(f"The environment variable {variable} cannot be used: {problem}") from None
    return Config(settings.model_copy(update=changes), servers, with_pasted_keys)


def load() -> Config:
    """The configuration as it is on disk and in the environment now. It is parsed only after a change."""
    file = path()
    return _in_force(file, _read(file), tuple(map(os.environ.get, VARIABLES)))


def sources() -> dict[str, str]:
    """Where each setting's value comes from: a variable's name, `config.toml` or `default`."""
    written = load().settings.model_fields_set
    return {name: FILE_NAME if name in written else "default" for name in Settings.model_fields} | overrides()


def _says(text: str, values: dict[str, Any]) -> bool:
    no_servers: dict[str, Any] = {"servers": {}}  # tomlkit writes no line for it
    try:
        return no_servers | tomllib.loads(text) == no_servers | values
    except tomllib.TOMLDecodeError:
        return False


@contextmanager
def editing() -> Iterator["TOMLDocument"]:
    """Yield the document, and store it if it is valid when the block ends."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    from farhand.servers.lines import keep_headings

    with store.locked(FILE_NAME) as file:
        content = _read(file)
        old = store.decode(file, content).replace("\r\n", "\n")
        parsing.values_of(file, old)
        try:
            document = tomlkit.parse(old)
            yield document
            new = keep_headings(old, tomlkit.dumps(document))
            if not _says(new, document.unwrap()):
                raise TOMLKitError  # among dotted keys, it can put a table where it means something else
            parsing.parse(file, new)
        except (ConfigError, TOMLKitError) as error:
            parsing.parse(file, old)  # a fault that was there before is reported by the line it is on now
            if isinstance(error, ConfigError):
                raise
            raise ConfigError(
                f"{file} is laid out in a way that Farhand cannot change. "
                "Give each server a [servers.ALIAS] table, or make this change by hand."
            ) from None
        store.write_atomically(file, (new.replace("\n", "\r\n") if b"\r\n" in content else new).encode())


def check_name(name: str) -> None:
    if name not in Settings.model_fields:
        hint = parsing.suggestion(name, list(Settings.model_fields))
        raise InputError(f"There is no setting called {name!r}.{hint}")


def set_setting(name: str, value: Any) -> None:
    """Store a setting, given as its own type or as text. None unsets it. A variable still overrides it."""
    if value is None:
        unset_setting(name)
        return
    check_name(name)
    try:
        checked = Settings.model_validate({name: value}).model_dump(mode="json")[name]
    except ValidationError as error:
        raise InputError(describe_problem(error)) from None
    with editing() as document:
        if isinstance(checked, dict) and name not in document:
            import tomlkit

            # Under a table's heading, the next setting that a person adds would belong to that table.
            document[name] = tomlkit.inline_table()
            document[name].update(checked)
        else:
            document[name] = checked


def unset_setting(name: str) -> None:
    """Return a setting to its default."""
    check_name(name)
    with editing() as document:
        document.pop(name, None)
