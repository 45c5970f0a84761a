"""The catalogue of tools, as the bundle registers and calls it."""

import base64
from typing import Any

from farhand.errors import ConfigError
from farhand.harness.conversation import Conversation
from farhand.harness.wire import Call, Method
from farhand.settings import Settings
from farhand.tools import catalogue
from farhand.tools.tool import Context


async def list_tools(_: Call) -> dict[str, Any]:
    try:
        tools = catalogue.offered()
    except ConfigError:  # a call will say what is wrong with the file; a missing tool would say nothing
        tools = [tool for tool in catalogue.TOOLS if tool.offered(Settings.model_construct())]
    return {
        "instructions": catalogue.instructions(tools),
        "tools": [
            {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.schema,
                "returnsImage": tool.returns_image,
            }
            for tool in tools
        ],
    }


async def call_tool(call: Call, conversation: dict[str, Any], tool: str, arguments: dict[str, Any]) -> Any:
    context = Context(Conversation(call=call, **conversation), call.fleet, call.files)
    call.files.begin_step()
    try:
        result = await catalogue.find(tool).call(context, arguments)
    finally:
        call.files.begin_step()
    return {
        "text": result.text,
        "data": result.data,
        "jpeg": result.jpeg and base64.b64encode(result.jpeg).decode(),
    }


METHODS: dict[str, Method] = {"tools.list": list_tools, "tools.call": call_tool}
