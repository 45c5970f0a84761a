"""`remote_exec` and `ssh_exec`: one command, through the gate, on a server."""

from typing import Annotated, Any

from pydantic import Field

from farhand.errors import InputError
from farhand.gate.caller import Caller
from farhand.gate.clearance import Action, clear_command, refusing_unknown, require_person, servers_named
from farhand.servers import config, defaults
from farhand.servers.server import Server
from farhand.ssh import discovery
from farhand.ssh.destination import split_login
from farhand.tools.running import run_each, run_one
from farhand.tools.tool import Arguments, Context, Result, Tool
from farhand.workspace.access import home_of
from farhand.workspace.place import locate, unmirror

_GATE = (
    "A command that provably only reads runs at once; any other may wait for a person's approval, so keep "
    "reading and changing in separate calls. A non-zero exit code is an ordinary result."
)
_DAY_MS = 86_400_000

ShellCommand = Annotated[
    str, Field(min_length=1, description="Run by bash, or by sh where there is no bash.")
]
TimeoutMs = Annotated[
    int | None, Field(ge=1, le=_DAY_MS, description="Kill the command after this long. Default: two minutes.")
]


def folder_on(caller: Caller, alias: str | None, cwd: str | None) -> str | None:
    """The `cwd` argument as a path on that server. It starts at the caller's own folder, if that is there."""
    if named := locate(cwd or ""):
        if named.alias != alias:
            raise InputError(f"cwd is on {named.alias}, which is not where the command is to run.")
        return named.path
    here = locate(caller.cwd or "")
    if here is None or here.alias != alias or (cwd or "").startswith("~"):
        return cwd or None
    return here.at(cwd or ".").path


class RemoteExec(Arguments):
    server: str = Field(
        description="A registered server's alias, or tag:NAME for every server with that tag."
    )
    command: ShellCommand
    cwd: str | None = Field(
        None, description="Default: the workspace if it is on that server, else the home."
    )
    stdin: str = Field("", description="Text for the command's standard input.")
    timeout_ms: TimeoutMs = None


async def remote_exec(context: Context, arguments: RemoteExec) -> Result:
    servers = servers_named(context.caller, "remote_exec", arguments.server, arguments.command)
    alias = None if arguments.server.startswith("tag:") else servers[0].alias
    command = unmirror(arguments.command, alias) if alias else arguments.command
    cwd = folder_on(context.caller, alias, arguments.cwd)
    clearance = await clear_command(context.caller, "remote_exec", servers, command, cwd, arguments.stdin)
    if alias:
        return await run_one(context.fleet, clearance, servers[0], arguments.timeout_ms)
    return await run_each(context.fleet, clearance, servers, arguments.timeout_ms)


class SshExec(Arguments):
    command: ShellCommand
    host: str | None = Field(None, description="[USER@]HOST, or an alias from the user's ssh config.")
    connection: str | None = Field(None, description="A saved connection's label. Used if there is no host.")
    port: int | None = None
    key_path: str | None = Field(None, description="A private key file on the local machine.")
    timeout_ms: TimeoutMs = None


def _by_host(login: str, port: int | None) -> tuple[Server, bool]:
    """The server that `[USER@]HOST` means, and whether a person has set that destination up."""
    loaded = config.load()
    user, host = split_login(login)
    is_configured = user is None and host in discovery.host_names(loaded.settings)
    same_host = [server for server in loaded.servers.values() if server.host.lower() == host.lower()]
    if is_configured:
        matches = [server for server in same_host if server.destination.address == host]
    elif user is None and host in loaded.servers:
        matches = [loaded.servers[host]]
    else:
        matches = [
            each for each in same_host if user in (None, each.user) and port in (None, each.port or 22)
        ]
    if len({server.destination.address for server in matches}) == 1:
        return max(matches, key=lambda server: (bool(server.always_ask), not server.trusted)), True
    # Another name for a machine must not get round its always_ask.
    always_ask = any(server.always_ask for server in same_host) or None
    unsaved = Server.checked(alias="unsaved", host=host, user=user, always_ask=always_ask)
    return unsaved.model_copy(update={"alias": unsaved.destination.login}), is_configured


def _default_alias(caller: Caller) -> str:
    home = home_of(caller)
    if alias := defaults.of(caller.workspace or "") or (home and home.alias):
        return alias
    raise InputError("Give a host or a connection, or choose a default with ssh_connections (action: use).")


async def ssh_exec(context: Context, arguments: SshExec) -> Result:
    if arguments.host:
        server, is_known = _by_host(arguments.host, arguments.port)
    else:
        alias = arguments.connection or _default_alias(context.caller)
        with refusing_unknown(context.caller, "ssh_exec", alias, arguments.command):
            server, is_known = config.load().server(alias), True
    if arguments.port is not None and arguments.port != server.port:
        is_known &= arguments.port == 22 and server.port is None
        server = server.model_copy(update={"port": arguments.port})
    if arguments.key_path:
        server = server.model_copy(update={"identity": arguments.key_path})
    address = server.destination.address
    if is_known:
        clearance = await clear_command(context.caller, "ssh_exec", [server], arguments.command)
    else:
        server = server.model_copy(update={"alias": address})
        key = f", and the key {server.identity} would be offered to it" if server.identity else ""
        reason = f"this destination is neither registered nor in the ssh config{key}"
        clearance = await require_person(
            context.caller, Action("ssh_exec", [address], arguments.command), reason
        )
    return await run_one(context.fleet, clearance, server, arguments.timeout_ms)


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="remote_exec",
        description=f"Run a shell command on a registered server (remote_server_info lists them). {_GATE} "
        "For long work, use remote_job.",
        arguments=RemoteExec,
        handler=remote_exec,
    ),
    Tool(
        name="ssh_exec",
        description="Run a shell command over ssh on `host`, else on the saved `connection`, else on this "
        f"workspace's default server. A person approves any destination that they have not set up. {_GATE}",
        arguments=SshExec,
        handler=ssh_exec,
    ),
)
