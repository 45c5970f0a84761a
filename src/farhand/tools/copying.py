"""`remote_copy`: files and folders between machines, without passing through the model."""

from typing import Any

from pydantic import Field

from farhand.client.client import Client
from farhand.client.copies import TOOL, Copied, facts_of_each, summed_up
from farhand.errors import CopyError, FarhandError
from farhand.gate.redaction import redact
from farhand.text import first_lines, visible
from farhand.tools.tool import Arguments, Result, Tool

_CHANGES_SHOWN = 200
_CHANGES_SHOWN_FOR_EACH = 10


class RemoteCopy(Arguments):
    source: str = Field(
        description="A file or folder: ALIAS:PATH or ssh://ALIAS/PATH on a server, an absolute path on the "
        "local machine, or a path relative to the working directory. `folder/.` means the folder's contents."
    )
    destination: str = Field(
        description="Written the same way. If it is an existing folder, the copy goes inside it; otherwise "
        "it is the copy's own path, and its parent must exist. tag:NAME:PATH or A,B:PATH is on each of "
        "those servers."
    )
    exclude: list[str] = Field(
        default_factory=list,
        description="Globs to leave out, such as .git or *.log. They match at any depth; a leading / means "
        "the top of the copied folder.",
    )
    dry_run: bool = Field(False, description="List what would change, and write nothing.")


async def remote_copy(client: Client, arguments: RemoteCopy) -> Result:
    async def progress(done: int, total: int | None) -> None:
        await client.caller.progress(done, total, visible(f"Copying {arguments.source}"))

    options: dict[str, Any] = arguments.model_dump() | {"progress": progress}
    if client.copies.is_on_several(arguments.destination):
        return _report_each(await client.copies.copy_each(**options))
    copied = await client.copies.copy(**options)
    lines = [copied.summary, *first_lines(copied.listing, _CHANGES_SHOWN), *copied.first_warnings]
    return Result("\n".join(map(visible, lines)), copied.first_facts(_CHANGES_SHOWN))


def _report_each(outcomes: dict[str, Copied | FarhandError]) -> Result:
    """A server's failure is its own result, unless they all fail. They share the room for changes."""
    most = max(_CHANGES_SHOWN // len(outcomes), _CHANGES_SHOWN_FOR_EACH)
    failures = {
        alias: FarhandError(redact(str(each)))
        for alias, each in outcomes.items()
        if isinstance(each, FarhandError)
    }
    lines = [*summed_up(outcomes, most), *(f"[failed] {alias}: {error}" for alias, error in failures.items())]
    text = "\n".join(map(visible, lines))
    if len(failures) == len(outcomes):
        raise CopyError(text)
    return Result(text, {"results": facts_of_each(outcomes | failures, most)})


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name=TOOL,
        description="Copy a file or a folder of any size to servers, from one, or between two, like "
        "`scp -rp`. It sends only what differs, and verifies it first. Files of the same name are "
        "overwritten; others are kept. It may wait for a person's approval if it writes outside the "
        "workspace, sends local files from outside it, or touches credentials.",
        arguments=RemoteCopy,
        handler=remote_copy,
    ),
)
