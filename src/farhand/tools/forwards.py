"""`remote_forward`: a server's port on this machine."""

from typing import Any, Literal

from pydantic import Field

from farhand.client.client import Client
from farhand.client.forwards import TOOL, Forward, facts_of
from farhand.errors import InputError
from farhand.tools.tool import Arguments, Result, Tool


class RemoteForward(Arguments):
    action: Literal["open", "list", "close"]
    server: str | None = Field(
        None, description="open: its alias; by default the workspace's. list, close: only its own."
    )
    port: int | None = Field(None, ge=1, le=65535, description="open, close: the port on the server.")
    local_port: int | None = Field(
        None, ge=1, le=65535, description="open: by default the same number, if that is free."
    )


def _line(forward: Forward) -> str:
    return f"Port {forward.port} of {forward.server} is at {forward.url}"


async def remote_forward(client: Client, arguments: RemoteForward) -> Result:
    server = arguments.server or None
    if arguments.action == "open":
        if arguments.port is None:
            raise InputError("The action open needs `port`.")
        forward = await client.forwards.open(server, arguments.port, arguments.local_port)
        # The harness links quoted code as it is, but escapes the brackets of `[::1]` in any other link.
        advice = "Use that very address, and give it to them in backticks."
        return Result(f"{_line(forward)} on the person's machine. {advice}", facts_of(forward))
    if arguments.action == "list":
        found = client.forwards.list(server)
        text = "\n".join(map(_line, found)) or "No forward is open."
    else:
        found = await client.forwards.close(server, arguments.port, arguments.local_port)
        text = "\n".join(f"Closed port {each.port} of {each.server}." for each in found)
    return Result(text, {"forwards": list(map(facts_of, found))})


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name=TOOL,
        description="Gives a URL on the person's own machine for a port that listens on a server, such as "
        "a dev server's. It stays open until it is closed or Farhand ends, through reconnects. "
        "Opening one may wait for a person's approval.",
        arguments=RemoteForward,
        handler=remote_forward,
        destructive=False,
    ),
)
