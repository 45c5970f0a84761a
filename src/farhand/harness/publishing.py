"""The catalogue of tools, as the bundle registers and calls it.

`python -m farhand.harness.publishing` writes the copy that the bundle offers until Python is set up.
"""

import base64
import json
from pathlib import Path
from typing import Any

from farhand.harness.conversation import client_for
from farhand.harness.wire import Call, Method
from farhand.settings import Settings
from farhand.tools import catalogue
from farhand.tools.tool import Tool

DEFAULT_LISTING = Path(__file__).parent / "bundle/host/tools.json"


def _listing(tools: list[Tool[Any]]) -> dict[str, Any]:
    return {
        "instructions": catalogue.instructions(tools),
        "tools": [
            {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.schema,
                "returnsImage": tool.returns_image,
                "imageArgument": "screenshot" if "screenshot" in tool.arguments.model_fields else None,
            }
            for tool in tools
        ],
    }


def default_listing() -> str:
    tools = [tool for tool in catalogue.TOOLS if tool.offered(Settings())]
    return json.dumps(_listing(tools), indent=2) + "\n"


async def list_tools(call: Call) -> dict[str, Any]:
    return _listing(call.client.tools(files=False))


async def call_tool(call: Call, conversation: dict[str, Any], tool: str, arguments: dict[str, Any]) -> Any:
    try:
        result = await client_for(call, conversation, tool).call_tool(tool, arguments)
    finally:
        call.client.view.begin_step()
    return {
        "text": result.text,
        "data": result.data,
        "jpeg": result.jpeg and base64.b64encode(result.jpeg).decode(),
    }


METHODS: dict[str, Method] = {"tools.list": list_tools, "tools.call": call_tool}

if __name__ == "__main__":
    DEFAULT_LISTING.write_text(default_listing(), newline="\n")
