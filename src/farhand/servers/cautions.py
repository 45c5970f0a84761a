"""What is allowed in a server's entry, but will not do what its owner expects. Nothing is contacted."""

import os
from collections.abc import Iterator
from contextlib import suppress

from farhand.errors import ConnectError
from farhand.servers.server import Server
from farhand.settings import Settings
from farhand.ssh import openssh


def about(server: Server, settings: Settings) -> list[str]:
    """In words for a person. It blocks while ssh reads its configuration."""
    if server.is_hop:
        return []
    return [*_about_key(server.identity), *_about_remote_command(server, settings)]


def _about_key(identity: str | None) -> Iterator[str]:
    if not identity or "%" in identity or "${" in identity:  # only ssh can expand those
        return
    if not os.path.isfile(os.path.expanduser(identity)):
        yield f"there is no key file {identity}."
    elif identity.endswith(".pub"):
        yield f"{identity} is a public key, which works only while ssh-agent holds its private half."


def _about_remote_command(server: Server, settings: Settings) -> Iterator[str]:
    with suppress(ConnectError):  # a login reports it
        resolved = openssh.resolve(server.destination, settings)
        if resolved.get("remotecommand", "none") != "none":
            yield (
                f"{server.alias} has the RemoteCommand `{resolved['remotecommand']}`, "
                "which Farhand does not run. "
                f"Its commands and files are those of {openssh.address(resolved)} itself. To work where that "
                f"command leads, run `farhand server add NAME --via {server.alias} --enter COMMAND`, "
                "or give --container NAME or --as USER."
            )
