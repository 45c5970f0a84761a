"""`config.toml`: reading it, and changing it without disturbing what a person wrote."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from farhand import store
from farhand.errors import ConfigError, InputError, UnknownServerError
from farhand.servers.server import Server, describe_problem
from farhand.settings import Settings

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

FILE_NAME = "config.toml"
VERSION = 1


@dataclass(frozen=True)
class Config:
    settings: Settings
    servers: dict[str, Server]

    def server(self, alias: str) -> Server:
        if alias not in self.servers:
            known = ", ".join(self.servers) or "none"
            raise UnknownServerError(
                f"No server is called {alias!r} (registered: {known}). Add it with `farhand server add`."
            )
        return self.servers[alias]

    def select(self, target: str) -> list[Server]:
        """The servers that `ALIAS` or `tag:NAME` stands for: at least one."""
        if not target.startswith("tag:"):
            return [self.server(target)]
        tag = target.removeprefix("tag:")
        if tagged := [server for server in self.servers.values() if tag in server.tags]:
            return tagged
        tags = ", ".join(sorted({tag for server in self.servers.values() for tag in server.tags})) or "none"
        raise UnknownServerError(f"No server has the tag {tag!r} (tags in use: {tags}).")


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return f"version = {VERSION}\n"
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


@lru_cache(maxsize=1)
def _parse(path: Path, text: str) -> Config:
    try:
        values: dict[str, Any] = tomllib.loads(text)
        if values.pop("version", VERSION) != VERSION:
            raise ConfigError(f"{path} was written by a newer Farhand. Upgrade Farhand.")
        tables = values.pop("servers", {})
        servers = {alias: Server.checked(alias=alias, **table) for alias, table in tables.items()}
        return Config(Settings(**values), servers)
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise ConfigError(f"{path}: {error}") from None
    except ValidationError as error:
        raise ConfigError(f"{path}: {describe_problem(error)}") from None


def load() -> Config:
    """The configuration as it is on disk now."""
    path = store.home() / FILE_NAME
    return _parse(path, _read(path))


@contextmanager
def editing() -> Iterator["TOMLDocument"]:
    """Yield the document, and store it if it is still valid when the block ends."""
    import tomlkit

    with store.locked(FILE_NAME) as path:
        text = _read(path)
        _parse(path, text)
        document = tomlkit.parse(text)
        yield document
        text = tomlkit.dumps(document)
        _parse(path, text)
        store.write_atomically(path, text.encode())
