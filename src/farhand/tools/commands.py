"""Model tools."""

from typing import Any

from farhand.tools.tool import Tool

TOOLS: tuple[Tool[Any], ...] = ()
