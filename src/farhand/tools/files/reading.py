"""`remote_read` and `remote_list`."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from pydantic import Field

from farhand.client.client import Client
from farhand.client.files import Entry
from farhand.text import visible
from farhand.tools.tool import Arguments, Encoding, Result, Tool
from farhand.workspace.lines import Lines

SPELLING = "ssh://ALIAS/absolute/path, or relative to the workspace."

INSTRUCTIONS = (
    "remote_read, remote_write, remote_edit, remote_list, remote_glob and remote_grep work on files on "
    "servers, never on local ones. Write a path as ssh://ALIAS/absolute/path. Prefer them to cat, sed, find "
    "and grep in remote_exec. Read an existing file with remote_read before you change it."
)

LINES = 2000
WINDOW_BYTES = 40_000
"""Of one result. Claude Code puts a result of 50 KB in a file, and shows the model only its start."""
ENTRIES = 1000


class Read(Arguments):
    file_path: str = Field(min_length=1, description=SPELLING)
    offset: int = Field(
        default=1, description="The first line to return, counted from 1. -20 gives the last 20 lines."
    )
    limit: int = Field(default=LINES, ge=1, description=f"How many lines to return, up to {LINES}.")
    encoding: Encoding = None


class List(Arguments):
    path: str | None = Field(default=None, description=f"{SPELLING} By default, the workspace.")


def listed(names: list[str]) -> str:
    """One name a line, whatever the names hold."""
    return "\n".join(map(visible, names))


def fitting(lines: Iterable[str]) -> int:
    """How many of these lines one result has room for."""
    sizes = accumulate(len(line.encode(errors="replace")) + 1 for line in lines)
    return sum(size <= WINDOW_BYTES for size in sizes)


async def _read(client: Client, arguments: Read) -> Result:
    path, limit = arguments.file_path, min(arguments.limit, LINES)
    found = await client.files.view(path, arguments.offset, limit, encoding=arguments.encoding)
    # No facts: a client may give the model those instead, and an edit cannot be copied from escaped text.
    if isinstance(found, Lines):
        return Result(found.numbered_within(WINDOW_BYTES).numbered)
    sizes = ", shown at ".join(dict.fromkeys(f"{x}x{y}" for x, y in (found.original_size, found.size)))
    return Result(f"{visible(await client.files.url(path))} is an image of {sizes} pixels.", image=found)


def _described(entry: Entry) -> dict[str, Any]:
    kind = entry.stat.kind if entry.stat else "other"
    size = {"size": entry.stat.size} if entry.stat and kind == "file" else {}
    return {"name": entry.name, "type": kind, **size, **({"link": entry.real} if entry.real else {})}


def _line(entry: dict[str, Any]) -> str:
    return "".join(
        [
            entry["name"],
            "/" if entry["type"] == "directory" else "",
            f" -> {entry['link']}" if "link" in entry else "",
            f" ({entry['size']} bytes)" if "size" in entry else "",
        ]
    )


async def _list(client: Client, arguments: List) -> Result:
    found = await client.files.list(arguments.path)
    entries = [_described(entry) for entry in found[:ENTRIES]]
    text = listed([_line(entry) for entry in entries]) or "(The folder is empty)"
    if len(found) > ENTRIES:
        text += f"\n\n(Showing {ENTRIES} of {len(found)} entries. Use remote_glob to find the others.)"
    return Result(
        text, {"path": await client.files.url(arguments.path), "entries": entries, "total": len(found)}
    )


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="remote_read",
        description="Read a text file of any size, a .gz or an image on a server. Each line comes after its "
        "number, as `12: `. Use offset and limit to go through a long file.",
        arguments=Read,
        handler=_read,
        read_only=True,
        instructions=INSTRUCTIONS,
    ),
    Tool(
        name="remote_list",
        description=f"List a folder on a server, hidden entries included: up to {ENTRIES}, by name.",
        arguments=List,
        handler=_list,
        read_only=True,
    ),
)
