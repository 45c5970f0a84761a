"""Every model tool."""

from typing import Any

from farhand.errors import ConfigError, InputError
from farhand.servers import config
from farhand.settings import Settings
from farhand.tools import changes, commands, connections, copying, desktop, files, forwards, jobs, server_info
from farhand.tools.tool import Tool

TOOLS: tuple[Tool[Any], ...] = (
    *commands.TOOLS,
    *server_info.TOOLS,
    *connections.TOOLS,
    *jobs.TOOLS,
    *forwards.TOOLS,
    *copying.TOOLS,
    *changes.TOOLS,
    *desktop.TOOLS,
)
"""Those that every front door publishes."""
ALL = (*TOOLS, *files.TOOLS)
"""With the file tools, for all but the harness, which has its own."""


def offered(tools: tuple[Tool[Any], ...] = TOOLS) -> list[Tool[Any]]:
    settings = config.load().settings
    return [tool for tool in tools if tool.offered(settings)]


def offered_despite_faults(tools: tuple[Tool[Any], ...]) -> list[Tool[Any]]:
    """With a broken `config.toml`, a call will say what is wrong. A missing tool would say nothing."""
    try:
        return offered(tools)
    except ConfigError:
        return [tool for tool in tools if tool.offered(Settings.model_construct())]


def instructions(tools: list[Tool[Any]]) -> str:
    return "\n\n".join(dict.fromkeys(tool.instructions for tool in tools if tool.instructions))


def find(name: str, tools: tuple[Tool[Any], ...] = TOOLS) -> Tool[Any]:
    """The tool of that name, if the settings offer it now."""
    for tool in offered(tools):
        if tool.name == name:
            return tool
    raise InputError(f"The tool {name!r} does not exist, or is switched off in Farhand's settings.")
