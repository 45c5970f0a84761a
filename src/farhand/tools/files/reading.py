"""`remote_read` and `remote_list`."""

from collections.abc import Iterable
from functools import partial
from itertools import accumulate
from typing import Any

from pydantic import Field

from farhand.gate.credentials import reads_credentials
from farhand.host.protocol import Entry
from farhand.tools.files.paths import INSTRUCTIONS, SPELLING, Seen, in_workspace, listed, place_of, resolve
from farhand.tools.tool import Arguments, Context, Result, Tool
from farhand.workspace.access import clear_credentials
from farhand.workspace.files import Target
from farhand.workspace.refusals import refusal

LINES = 2000
LINE_CHARACTERS = 2000
WINDOW_BYTES = 40_000
"""Of one result. Claude Code puts a result of 50 KB in a file, and shows the model only its start."""
ENTRIES = 1000


class Read(Arguments):
    file_path: str = Field(min_length=1, description=SPELLING)
    offset: int = Field(default=1, ge=1, description="The first line to return, counted from 1.")
    limit: int = Field(default=LINES, ge=1, description=f"How many lines to return, up to {LINES}.")


class List(Arguments):
    path: str | None = Field(default=None, description=f"{SPELLING} By default, the workspace.")


def shortened(line: str) -> str:
    if len(line) <= LINE_CHARACTERS:
        return line
    return f"{line[:LINE_CHARACTERS]}... (line truncated to {LINE_CHARACTERS} characters)"


def fitting(lines: Iterable[str]) -> int:
    """How many of these lines one result has room for."""
    sizes = accumulate(len(line.encode(errors="replace")) + 1 for line in lines)
    return sum(size <= WINDOW_BYTES for size in sizes)


def _numbered(text: str, offset: int, limit: int) -> list[str]:
    wanted = (line.removesuffix("\r") for line in text.split("\n", offset - 1 + limit)[offset - 1 :][:limit])
    lines = [f"{number}: {shortened(line)}" for number, line in enumerate(wanted, offset)]
    return lines[: fitting(lines)]


async def _read(seen: Seen, context: Context, arguments: Read) -> Result:
    caller, files, offset = context.caller, context.files, arguments.offset
    place = place_of(caller, arguments.file_path)
    target = await resolve(context, place, prefetch=not reads_credentials(place.path))
    if not await in_workspace(context, target):
        await clear_credentials(caller, files, "remote_read", place)
    stat, text = await files.read_text(target)
    total = text.count("\n") + (text != "" and not text.endswith("\n"))
    if offset > max(total, 1):
        raise refusal("read", target.shown, f"offset {offset} is past its {total} lines", "FS_NOT_FOUND")
    seen[target.place] = stat.version
    lines = _numbered(text, offset, min(arguments.limit, LINES, total - offset + 1))
    last = offset + len(lines) - 1
    footer = f"(End of file - total {total} lines)"
    if last < total:
        footer = f"(Showing lines {offset}-{last} of {total}. Use offset={last + 1} to continue.)"
    # No facts: a client may give the model those instead, and an edit cannot be copied from escaped text.
    return Result("\n".join([*lines, "", footer]).lstrip("\n"))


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


async def _list(context: Context, arguments: List) -> Result:
    place = place_of(context.caller, arguments.path)
    target = Target(place, place.url)
    if ".." in place.path or "\0" in place.path:  # otherwise resolving would only cost a round trip
        target = await resolve(context, place)
    found = await context.files.list(target)
    entries = [_described(entry) for entry in sorted(found, key=lambda entry: entry.name)[:ENTRIES]]
    text = listed([_line(entry) for entry in entries]) or "(The folder is empty)"
    if len(found) > ENTRIES:
        text += f"\n\n(Showing {ENTRIES} of {len(found)} entries. Use remote_glob to find the others.)"
    return Result(text, {"path": place.url, "entries": entries, "total": len(found)})


def tools(seen: Seen) -> tuple[Tool[Any], ...]:
    return (
        Tool(
            name="remote_read",
            description="Read a UTF-8 text file on a server. Each line comes after its number, as `12: `. "
            "Use offset and limit to go through a long file.",
            arguments=Read,
            handler=partial(_read, seen),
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
