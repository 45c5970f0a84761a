"""`ssh_connections`: the model's view of the registry. It can set no policy and no password."""

from typing import Any, Literal

from pydantic import Field

from farhand.client.client import Client
from farhand.errors import InputError
from farhand.gate.redaction import redact
from farhand.servers.server import Server
from farhand.ssh.destination import split_login
from farhand.text import visible
from farhand.tools.tool import Arguments, Result, Tool


class SshConnections(Arguments):
    action: Literal["save", "list", "delete", "use"]
    label: str | None = Field(None, description="The server's alias. `use` without one resets the default.")
    host: str | None = Field(None, description="For save: a host name, an address or an ssh config alias.")
    port: int | None = None
    user: str | None = None
    key_path: str | None = Field(None, description="For save: a private key file on the local machine.")


async def _save(client: Client, arguments: SshConnections) -> Result:
    if not (arguments.label and arguments.host):
        raise InputError("save needs a label and a host.")
    user, host = split_login(arguments.host)
    route: dict[str, Any] = {
        "host": host,
        "port": arguments.port,
        "user": arguments.user or user,
        "identity": arguments.key_path,
    }
    server = Server.checked(alias=arguments.label, **route)
    if old := next((each for each in client.servers.list() if each.alias == server.alias), None):
        if old.is_hop:
            raise InputError(f"{old.alias} is no ssh login, and only a person can change it.")
        await client.servers.change(server.alias, **route)
    else:
        await client.servers.add(server)
    warnings = [redact(visible(f"Warning: {each}")) for each in await client.servers.cautions([server])]
    lines = [f"Saved {server.alias} ({server.address}).", *warnings]
    return Result("\n".join(lines), {"label": server.alias})


async def _delete(client: Client, arguments: SshConnections) -> Result:
    if not arguments.label:
        raise InputError("delete needs a label.")
    await client.servers.remove(arguments.label)
    return Result(f"Deleted {arguments.label}.", {"label": arguments.label})


async def _use(client: Client, arguments: SshConnections) -> Result:
    client.servers.use(alias := arguments.label or None)
    text = f"This workspace's default server is now {alias}." if alias else "The default server was reset."
    return Result(text, {"default": alias})


async def _list(client: Client, _: SshConnections) -> Result:
    default, servers = client.servers.default, client.servers.list()
    lines = [f"{each.alias}: {each.address}{' (default)' * (each.alias == default)}" for each in servers]
    saved = [
        {
            "label": each.alias,
            "host": each.host,
            "port": each.port,
            "user": each.user,
            "key_path": each.identity,
        }
        for each in servers
    ]
    return Result(
        redact("\n".join(lines)) or "No connection is saved.", {"connections": saved, "default": default}
    )


async def ssh_connections(client: Client, arguments: SshConnections) -> Result:
    handlers = {"save": _save, "delete": _delete, "use": _use, "list": _list}
    return await handlers[arguments.action](client, arguments)


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="ssh_connections",
        description="List, save or delete the registered servers, or `use` one as this workspace's "
        "default for ssh_exec. A person approves each save and delete. Never ask for a password: "
        "a person types it into `farhand server add --password` or the Servers page.",
        arguments=SshConnections,
        handler=ssh_connections,
    ),
)
