"""`remote_copy`: files and folders between machines, without passing through the model."""

from typing import Any

from pydantic import Field

from farhand.client.client import Client
from farhand.client.copies import TOOL
from farhand.text import visible
from farhand.tools.tool import Arguments, Result, Tool


class RemoteCopy(Arguments):
    source: str = Field(
        description="A file or folder: ALIAS:PATH or ssh://ALIAS/PATH on a server, an absolute path on the "
        "local machine, or a path relative to the working directory. `folder/.` means the folder's contents."
    )
    destination: str = Field(
        description="Written the same way. If it is an existing folder, the copy goes inside it; otherwise "
        "it is the copy's own path, and its parent must exist."
    )


async def remote_copy(client: Client, arguments: RemoteCopy) -> Result:
    async def progress(done: int, total: int | None) -> None:
        await client.caller.progress(done, total, visible(f"Copying {arguments.source}"))

    copied = await client.copy(arguments.source, arguments.destination, progress=progress)
    return Result("\n".join(map(visible, [copied.summary, *copied.first_warnings])), copied.facts)


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name=TOOL,
        description="Copy a file or a folder of any size to a server, from one, or between two, like "
        "`scp -rp`. It is verified before anything is replaced. Files of the same name are overwritten; "
        "others are kept. It may wait for a person's approval if it writes outside the workspace, sends "
        "local files from outside it, or touches credentials.",
        arguments=RemoteCopy,
        handler=remote_copy,
    ),
)
