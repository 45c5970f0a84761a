"""The ALIAS argument, which a shell can complete."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.errors import FarhandError

if TYPE_CHECKING:
    from farhand.servers.server import Server


def _servers() -> list["Server"]:
    from farhand.servers import config

    try:
        return list(config.load().servers.values())
    except FarhandError:
        return []  # the command itself will say what is wrong


def _offered(words: list[str], incomplete: str) -> list[str]:
    """A shell puts what it is offered on the command line unquoted."""
    return [word for word in words if word.startswith(incomplete) and re.fullmatch(r"[\w.@+:-]+", word)]


def complete_alias(incomplete: str) -> list[str]:
    """After `USER@`, each alias as that user."""
    aliases, (user, at, _) = [server.alias for server in _servers()], incomplete.partition("@")
    return _offered([*aliases, *(f"{user}@{alias}" for alias in aliases if at and user)], incomplete)


def complete_container(context: typer.Context, incomplete: str) -> list[str]:
    """Those that run on the server given as --via. This logs in."""
    from farhand.cli.running import with_client

    edited = (each.via for each in _servers() if each.alias == context.params.get("alias"))
    via = context.params.get("via") or next(edited, None)
    try:
        return _offered([*with_client(lambda client: client.servers.containers(via))], incomplete)
    except FarhandError:
        return []


def complete_target(incomplete: str) -> list[str]:
    """An alias or tag:NAME."""
    tags = sorted({f"tag:{tag}" for server in _servers() for tag in server.tags})
    return complete_alias(incomplete) + _offered(tags, incomplete)


Alias = Annotated[str, typer.Argument(metavar="ALIAS", autocompletion=complete_alias, show_default=False)]
