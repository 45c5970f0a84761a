"""The six file tools. Only MCP publishes them, since the harness has its own."""

from typing import Any

from farhand.tools.files import reading, searching, writing
from farhand.tools.files.paths import Seen
from farhand.tools.tool import Tool


def file_tools() -> tuple[Tool[Any], ...]:
    """A set for one client, which remembers what that client has read."""
    seen: Seen = {}
    return (*reading.tools(seen), *writing.tools(seen), *searching.TOOLS)
