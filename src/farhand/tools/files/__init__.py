"""The six file tools. The harness has its own, so it does not publish these."""

from dataclasses import replace
from typing import Any

from farhand.client.client import Client
from farhand.errors import FileError
from farhand.tools.files import reading, searching, writing
from farhand.tools.tool import Result, Tool

_NEXT = {
    "FS_NOT_TEXT": "For what is not text in some `encoding`, use remote_exec or remote_copy",
    "FS_TOO_LARGE": "Use remote_exec to change it, or remote_copy for all of it",
    "FS_NOT_OBSERVED": "Read it with remote_read first",
    "FS_EDIT_NOT_FOUND": "Copy it exactly from remote_read, without the line numbers",
}
"""What to do about the refusals whose words, which are the harness's, do not say."""


def _advising(tool: Tool[Any]) -> Tool[Any]:
    async def handler(client: Client, arguments: Any) -> Result:
        try:
            return await tool.handler(client, arguments)
        except FileError as error:
            if error.code not in _NEXT:
                raise
            raise FileError(f"{error}. {_NEXT[error.code]}.", error.code) from None

    return replace(tool, handler=handler)


TOOLS = tuple(map(_advising, (*reading.TOOLS, *writing.TOOLS, *searching.TOOLS)))
