"""`ssh_connections`: the model's view of the registry. It can set no policy and no password."""

from typing import Any, Literal

from pydantic import Field

from farhand.errors import InputError
from farhand.gate.clearance import Action, require_person
from farhand.servers import config, defaults, registry
from farhand.servers.server import Server
from farhand.ssh.destination import split_login
from farhand.tools.tool import Arguments, Context, Result, Tool


class SshConnections(Arguments):
    action: Literal["save", "list", "delete", "use"]
    label: str | None = Field(None, description="The server's alias. `use` without one resets the default.")
    host: str | None = Field(None, description="For save: a host name, an address or an ssh config alias.")
    port: int | None = None
    user: str | None = None
    key_path: str | None = Field(None, description="For save: a private key file on the local machine.")


async def _save(context: Context, arguments: SshConnections) -> Result:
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
    old = config.load().servers.get(server.alias)
    what = f"save {server.alias} as {server.destination.address}"
    what += f" with the key {server.identity}" if server.identity else ""
    what += f", in place of {old.destination.address}" if old else ""
    action = Action("ssh_connections", [server.alias], what)
    with (await require_person(context.caller, action, "it changes the registry")).running(server.alias):
        if old:  # trust was given to a machine, not to its name
            same_machine = old.destination.address == server.destination.address
            registry.update(server.alias, **route, trusted=old.trusted and same_machine)
        else:
            registry.add(server)
    return Result(f"Saved {server.alias} ({server.destination.address}).", {"label": server.alias})


async def _delete(context: Context, arguments: SshConnections) -> Result:
    if not arguments.label:
        raise InputError("delete needs a label.")
    server = config.load().server(arguments.label)
    action = Action(
        "ssh_connections", [server.alias], f"delete {server.alias} ({server.destination.address})"
    )
    with (await require_person(context.caller, action, "it changes the registry")).running(server.alias):
        registry.remove(server.alias)
    return Result(f"Deleted {server.alias}.", {"label": server.alias})


async def _use(context: Context, arguments: SshConnections) -> Result:
    alias = config.load().server(arguments.label).alias if arguments.label else None
    defaults.choose(context.caller.workspace or "", alias)
    text = f"This workspace's default server is now {alias}." if alias else "The default server was reset."
    return Result(text, {"default": alias})


async def _list(context: Context, _: SshConnections) -> Result:
    default = defaults.of(context.caller.workspace or "")
    servers = config.load().servers.values()
    lines = [
        f"{each.alias}: {each.destination.address}{' (default)' * (each.alias == default)}"
        for each in servers
    ]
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
    return Result("\n".join(lines) or "No connection is saved.", {"connections": saved, "default": default})


async def ssh_connections(context: Context, arguments: SshConnections) -> Result:
    handlers = {"save": _save, "delete": _delete, "use": _use, "list": _list}
    return await handlers[arguments.action](context, arguments)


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
