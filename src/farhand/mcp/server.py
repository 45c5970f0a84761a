"""The MCP server: it lists the tools and runs them until the client leaves."""

import asyncio
import logging
from typing import Any

import mcp.types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from farhand import __version__
from farhand.client.client import Client
from farhand.errors import FarhandError
from farhand.gate.redaction import redact
from farhand.mcp import results
from farhand.mcp.caller import McpCaller, Request
from farhand.mcp.calls import Calls, Reply
from farhand.tools import catalogue
from farhand.workspace.place import split_target

_PURPOSE = (
    "Farhand works on remote servers over the user's own ssh. Use it instead of running ssh or scp: "
    "remote_server_info lists the servers, remote_exec runs a command, remote_job runs one that may take "
    "over a minute or needs a terminal, remote_forward opens a port, and remote_copy moves files. "
    "Wherever a server is named, root@ALIAS is that server as root. "
    "A person adds a server or a container with `farhand server add`."
)
"""A client may show the model nothing but this and the tools' names, until it asks for more."""


def _about(client: Client, workspace: str) -> str:
    alias, path = split_target(workspace)
    return (
        f"The workspace is the folder {path or '~'} on the server {alias}. Relative paths, "
        f"and commands on {alias}, start there. Writing a file inside it needs no approval. "
        f"{client.servers.about_the_sandbox(alias) or ''}"
    ).rstrip()


class Service:
    """One MCP client's calls. It starts without connecting, so a server that is down stops nothing."""

    def __init__(self, workspace: str | None) -> None:
        self.client = Client(workspace)
        self.calls = Calls(self._run)
        instructions = [
            _PURPOSE,
            workspace and _about(self.client, workspace),
            catalogue.instructions(self.client.tools()),
        ]
        self.server: Server[Any] = Server(
            "farhand",
            title="Farhand",
            version=__version__,
            instructions="\n\n".join(filter(None, instructions)),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    async def close(self) -> None:
        await self.calls.close()
        await self.client.close()

    async def _list_tools(self, _: Request, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[results.described(tool) for tool in self.client.tools()])

    async def _call_tool(self, request: Request, params: types.CallToolRequestParams) -> Reply:
        try:
            return await self.calls.serve(request, params)
        except FarhandError as error:
            return results.failed(error)
        except Exception as error:  # as a protocol error, it would tell the model nothing and invite a retry
            logging.getLogger("farhand").exception("%s failed", params.name)
            return results.failed(
                FarhandError(
                    f"{params.name} failed inside Farhand ({redact(repr(error))}). Whether it took effect is "
                    "unknown, so check before repeating it. The client's log for this server has the details."
                )
            )

    async def _run(self, caller: McpCaller, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        return results.succeeded(await self.client.acting_for(caller).call_tool(name, arguments))


async def _speak(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def serve(workspace: str | None) -> None:
    """Serve on standard input and output, until the input closes or this is cancelled."""
    service = Service(workspace)
    speaking = asyncio.create_task(_speak(service.server))
    try:
        await asyncio.wait([speaking])  # cancelling it would wait for the thread that is reading the input
    finally:
        await service.close()
    try:
        await speaking
    except* BrokenPipeError:
        pass  # the client left without waiting for its answers
