"""`remote_exec` and `ssh_exec`: one command, through the gate, on a server."""

from typing import Annotated, Any

from pydantic import Field

from farhand.client.client import Client
from farhand.tools import outcomes
from farhand.tools.tool import Arguments, Encoding, Result, Tool

_GATE = (
    "A command that provably only reads runs at once; any other may wait for a person's approval, so keep "
    "reading and changing in separate calls. A non-zero exit code is an ordinary result."
)
_DAY_MS = 86_400_000

ShellCommand = Annotated[
    str, Field(min_length=1, description="Run by bash, or by sh where there is no bash.")
]
Unconfined = Annotated[
    bool, Field(description="Only after the sandbox has denied it: ask the person to run it outside, once.")
]
TimeoutMs = Annotated[
    int | None, Field(ge=1, le=_DAY_MS, description="Kill the command after this long. Default: two minutes.")
]


class RemoteExec(Arguments):
    server: str | None = Field(
        None,
        description="A registered server's alias; USER@ALIAS, such as root@web, for another user there; "
        "tag:NAME for every server with that tag; or a list, as in a,b. Default: the workspace's server.",
    )
    command: ShellCommand
    cwd: str | None = Field(
        None, description="Default: the workspace if it is on that server, else the login's home."
    )
    stdin: str = Field("", description="Text for the command's standard input.")
    timeout_ms: TimeoutMs = None
    unconfined: Unconfined = False
    encoding: Encoding = None
    parallel: int | None = Field(
        None,
        ge=1,
        description="On several servers: how many at once. Default: all, or 1 with stop_on_failure.",
    )
    stop_on_failure: bool = Field(False, description="On several servers: begin no more once one has failed.")


async def remote_exec(client: Client, arguments: RemoteExec) -> Result:
    server = client.commands.server_or_the_workspaces(arguments.server)
    if client.config.is_group(server):
        return outcomes.of_each(
            client, await client.run_each(server, **arguments.model_dump(exclude={"server"}))
        )
    options = arguments.model_dump(exclude={"server", "parallel", "stop_on_failure"})
    return outcomes.of_one(client, await client.run(server, **options))


class SshExec(Arguments):
    command: ShellCommand
    host: str | None = Field(None, description="[USER@]HOST, or an alias from the user's ssh config.")
    connection: str | None = Field(None, description="A saved connection's label. Used if there is no host.")
    port: int | None = None
    key_path: str | None = Field(None, description="A private key file on the local machine.")
    timeout_ms: TimeoutMs = None


async def ssh_exec(client: Client, arguments: SshExec) -> Result:
    cleared = await client.commands.clear_login(
        arguments.command, arguments.host, arguments.connection, arguments.port, arguments.key_path
    )
    ran = await client.commands.run(cleared, cleared.parts[0], arguments.timeout_ms)
    return outcomes.of_one(client, ran, "use remote_exec")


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
