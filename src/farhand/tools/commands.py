"""`remote_exec` and `ssh_exec`: one command, through the gate, on a server."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from farhand.client.client import Client
from farhand.client.commands import Completed
from farhand.errors import FarhandError
from farhand.gate.redaction import redact
from farhand.tools.tool import Arguments, Result, Tool

_GATE = (
    "A command that provably only reads runs at once; any other may wait for a person's approval, so keep "
    "reading and changing in separate calls. A non-zero exit code is an ordinary result."
)
_DAY_MS = 86_400_000
_ONLY_IF_SET = ("sandbox", "change_set", "checkpoint_note")

ShellCommand = Annotated[
    str, Field(min_length=1, description="Run by bash, or by sh where there is no bash.")
]
Unconfined = Annotated[
    bool, Field(description="Only after the sandbox has denied it: ask the person to run it outside, once.")
]
WAY_OUT = "If it needs more, {} with `unconfined`, which asks the person."
TimeoutMs = Annotated[
    int | None, Field(ge=1, le=_DAY_MS, description="Kill the command after this long. Default: two minutes.")
]


def _report(client: Client, ran: Completed, to_go_on: str = "repeat it") -> Result:
    notice = f"[truncated: these are the last {client.config.settings.output_max_bytes} bytes]\n"
    lines = [notice * ran.stdout_truncated + ran.stdout.removesuffix("\n")] if ran.stdout else []
    lines += ["[stderr]", notice * ran.stderr_truncated + ran.stderr.removesuffix("\n")] if ran.stderr else []
    if not ran.timed_out:
        lines.append(
            f"[killed by {ran.signal}]" if ran.exit_code is None else f"[exit code: {ran.exit_code}]"
        )
    elif ran.kill_confirmed:
        lines.append("[timed out and was killed; the server confirmed the kill]")
    else:
        lines.append("[timed out; the kill was not confirmed, so it may still be running]")
    lines += filter(None, [client.commands.sandbox_note(ran.server, ran.sandbox, WAY_OUT.format(to_go_on))])
    lines += [f"[{redact(ran.checkpoint_note)}]"] if ran.checkpoint_note else []
    data = {name: value for name, value in asdict(ran).items() if value or name not in _ONLY_IF_SET}
    return Result("\n".join(lines), data)


def _report_each(client: Client, outcomes: dict[str, Completed | FarhandError]) -> Result:
    """A server's failure is its own result, unless they all fail."""

    def report(server: str, outcome: Completed | FarhandError) -> Result:
        if isinstance(outcome, Completed):
            return _report(client, outcome)
        message = redact(str(outcome))
        return Result(f"[failed] {message}", {"server": server, "error": message})

    results = [report(*each) for each in outcomes.items()]
    text = "\n\n".join(f"== {result.data['server']} ==\n{result.text}" for result in results)
    if all("error" in result.data for result in results):
        raise FarhandError(text)
    return Result(text, {"results": [result.data for result in results]})


class RemoteExec(Arguments):
    server: str = Field(
        description="A registered server's alias; USER@ALIAS, such as root@web, for another user there; "
        "or tag:NAME for every server with that tag."
    )
    command: ShellCommand
    cwd: str | None = Field(
        None, description="Default: the workspace if it is on that server, else the login's home."
    )
    stdin: str = Field("", description="Text for the command's standard input.")
    timeout_ms: TimeoutMs = None
    unconfined: Unconfined = False


async def remote_exec(client: Client, arguments: RemoteExec) -> Result:
    options = arguments.model_dump(exclude={"server"})
    if arguments.server.startswith("tag:"):
        return _report_each(client, await client.run_each(arguments.server, **options))
    return _report(client, await client.run(arguments.server, **options))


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
    return _report(client, ran, "use remote_exec")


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
