"""`remote_write` and `remote_edit`."""

from typing import Any

from pydantic import Field

from farhand.client.client import Client
from farhand.tools.files.reading import SPELLING
from farhand.tools.tool import Arguments, Encoding, Result, Tool


class Write(Arguments):
    file_path: str = Field(min_length=1, description=SPELLING)
    content: str = Field(description="The whole of the file's new text.")
    encoding: Encoding = None


class Edit(Arguments):
    file_path: str = Field(min_length=1, description=SPELLING)
    old_string: str = Field(min_length=1, description="The exact text to replace, without line numbers.")
    new_string: str = Field(description="What to put in its place. Empty to delete it.")
    replace_all: bool = Field(default=False, description="Replace every match. Else there must be only one.")
    encoding: Encoding = None


async def _write(client: Client, arguments: Write) -> Result:
    saved = await client.files.write(arguments.file_path, arguments.content, encoding=arguments.encoding)
    url = await client.files.url(arguments.file_path)
    text = f"{'Created' if saved.created else 'Overwrote'} {url} ({saved.size} bytes)."
    return Result(text, {"path": saved.path, "created": saved.created, "bytes": saved.size})


async def _edit(client: Client, arguments: Edit) -> Result:
    path = arguments.file_path
    saved = await client.files.edit(
        path,
        arguments.old_string,
        arguments.new_string,
        replace_all=arguments.replace_all,
        encoding=arguments.encoding,
    )
    return Result(f"Edited {await client.files.url(path)}.", {"path": saved.path, "edited": True})


_RULES = "Read an existing file with remote_read first. Outside the workspace, a person must approve."
TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="remote_write",
        description=f"Create a text file on a server, and any missing folders, or overwrite one. {_RULES}",
        arguments=Write,
        handler=_write,
    ),
    Tool(
        name="remote_edit",
        description=f"Replace literal text in a file on a server, and change nothing else. {_RULES}",
        arguments=Edit,
        handler=_edit,
    ),
)
