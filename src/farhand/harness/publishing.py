"""The catalogue of tools, as the bundle registers and calls it."""

import base64
from typing import Any

from farhand.harness.conversation import client_for
from farhand.harness.wire import Call, Method
from farhand.tools import catalogue


async def list_tools(call: Call) -> dict[str, Any]:
    tools = call.client.tools(files=False)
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
