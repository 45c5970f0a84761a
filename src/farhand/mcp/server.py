"""The MCP server: it lists the tools and runs them until the client leaves."""

import asyncio
import logging
import signal
import sys
from typing import Any

import mcp.types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from farhand import __version__
from farhand.errors import ConfigError, FarhandError
from farhand.gate.redaction import redact
from farhand.host.fleet import Fleet
from farhand.mcp import results
from farhand.mcp.caller import McpCaller, Request
from farhand.mcp.calls import Calls, Reply
from farhand.mcp.workspace import Workspace
from farhand.settings import Settings
from farhand.tools import catalogue
from farhand.tools.files import file_tools
from farhand.tools.tool import Context, Tool
from farhand.workspace.files import Files

_PURPOSE = (
    "Farhand works on remote servers over the user's own ssh. Use it instead of running ssh or scp: "
    "remote_server_info lists the servers, remote_exec runs a command, remote_job runs one that may take "
    "over a minute, and remote_copy moves files. A person adds a server with `farhand server add`."
)
"""A client may show the model nothing but this and the tools' names, until it asks for more."""


class Service:
    """What one client works with: its connections, its calls, and the files that it has read."""

    def __init__(self, fleet: Fleet, workspace: Workspace | None) -> None:
        self._fleet = fleet
        self._workspace = workspace
        self._files = Files(fleet)
        self._tools = (*catalogue.TOOLS, *file_tools())
        self.calls = Calls(self._run)
        instructions = [
            _PURPOSE,
            workspace.instructions if workspace else "",
            catalogue.instructions(self._offered()),
        ]
        self.server: Server[Any] = Server(
            "farhand",
            title="Farhand",
            version=__version__,
            instructions="\n\n".join(filter(None, instructions)),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    def _offered(self) -> list[Tool[Any]]:
        try:
            return catalogue.offered(self._tools)
        except ConfigError:  # a call will say what is wrong with the file; a missing tool would say nothing
            return [tool for tool in self._tools if tool.offered(Settings.model_construct())]

    async def _list_tools(self, _: Request, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[results.described(tool) for tool in self._offered()])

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
        tool = catalogue.find(name, self._tools)
        if self._workspace:
            caller.workspace = caller.cwd = (await self._workspace.place(self._fleet)).mirror
        self._files.begin_step()
        return results.succeeded(await tool.call(Context(caller, self._fleet, self._files), arguments))


async def _speak(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def serve(target: str | None) -> None:
    """Serve on standard input and output, until the input closes or a signal says to stop."""
    workspace = None if target is None else Workspace(target)
    loop = asyncio.get_running_loop()
    signals: asyncio.Queue[int] = asyncio.Queue()
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            loop.add_signal_handler(number, signals.put_nowait, number)
    async with Fleet() as fleet:
        service = Service(fleet, workspace)
        speaking, signalled = asyncio.create_task(_speak(service.server)), asyncio.create_task(signals.get())
        try:
            await asyncio.wait([speaking, signalled], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await service.calls.close()
    if signalled.done():  # an ordinary exit would wait for the thread that is reading the input
        signal.signal(signalled.result(), signal.SIG_DFL)
        signal.raise_signal(signalled.result())
    try:
        await speaking
    except* BrokenPipeError:
        pass  # the client left without waiting for its answers
