"""Every model tool."""

from typing import Any

from farhand.errors import InputError
from farhand.servers import config
from farhand.tools import commands, connections, copying, desktop, jobs, server_info
from farhand.tools.tool import Tool

TOOLS: tuple[Tool[Any], ...] = (
    *commands.TOOLS,
    *server_info.TOOLS,
    *connections.TOOLS,
    *jobs.TOOLS,
    *copying.TOOLS,
    *desktop.TOOLS,
)
"""Those that both front doors publish. The harness has file tools of its own; MCP adds ours."""


def offered(tools: tuple[Tool[Any], ...] = TOOLS) -> list[Tool[Any]]:
    settings = config.load().settings
    return [tool for tool in tools if tool.offered(settings)]


def instructions(tools: list[Tool[Any]]) -> str:
    return "\n\n".join(dict.fromkeys(tool.instructions for tool in tools if tool.instructions))


def find(name: str, tools: tuple[Tool[Any], ...] = TOOLS) -> Tool[Any]:
    """The tool of that name, if the settings offer it now."""
    for tool in offered(tools):
        if tool.name == name:
            return tool
    raise InputError(f"The tool {name!r} does not exist, or is switched off in Farhand's settings.")
