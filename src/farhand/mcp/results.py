"""Tools and their results, in the protocol's types."""

import base64
import json
from typing import Any

import mcp.types as types

from farhand.errors import FarhandError
from farhand.text import well_formed
from farhand.tools.tool import Result, Tool


def described(tool: Tool[Any]) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only,
        destructive_hint=tool.destructive and not tool.read_only,
        idempotent_hint=tool.read_only,
        open_world_hint=True,
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=well_formed(text))


def succeeded(result: Result) -> types.CallToolResult:
    if result.image:
        # No structured content: some clients give the model that instead of the content, image and all.
        data = base64.b64encode(result.image.data).decode()
        image = types.ImageContent(type="image", data=data, mime_type=result.image.media_type)
        return types.CallToolResult(content=[_text(result.text), image], is_error=False)
    if not result.data:
        return types.CallToolResult(content=[_text(result.text)], is_error=False)
    facts = json.loads(well_formed(json.dumps(result.data, ensure_ascii=False)))
    return types.CallToolResult(content=[_text(result.text)], structured_content=facts, is_error=False)


def failed(error: FarhandError) -> types.CallToolResult:
    facts = {"code": error.code, "message": well_formed(str(error))}
    return types.CallToolResult(content=[_text(str(error))], structured_content=facts, is_error=True)
