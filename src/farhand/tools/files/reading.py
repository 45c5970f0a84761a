"""`remote_read` and `remote_list`."""

from functools import partial
from typing import Any

from pydantic import Field

from farhand.gate.credentials import reads_credentials
from farhand.host.protocol import Entry
from farhand.tools.files.paths import INSTRUCTIONS, SPELLING, Seen, listed, place_of, shown
from farhand.tools.tool import Arguments, Context, Result, Tool
from farhand.workspace.access import clear_read
from farhand.workspace.refusals import refusal

LINES = 2000
LINE_CHARACTERS = 2000
WINDOW_BYTES = 50 * 1024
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


def _window(text: str, offset: int, limit: int) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in text.split("\n", offset - 1 + limit)[offset - 1 :][:limit]:
        line = shortened(line.removesuffix("\r"))
        size += len(line.encode()) + 1
        if size > WINDOW_BYTES:
            break
        lines.append(line)
    return lines


async def _read(seen: Seen, context: Context, arguments: Read) -> Result:
    caller, files, offset = context.caller, context.files, arguments.offset
    place = place_of(caller, arguments.file_path)
    if "\0" not in place.path and not reads_credentials(place.path):
        await (await files.snapshot(place)).prefetch(place.path)
    target = await files.resolve(place, shown(caller, place))
    await clear_read(caller, files, "remote_read", place)
    stat, text = await files.read_text(target)
    total = text.count("\n") + (text != "" and not text.endswith("\n"))
    if offset > max(total, 1):
        raise refusal("read", target.shown, f"offset {offset} is past its {total} lines", "FS_NOT_FOUND")
    seen[target.place] = stat.version
    lines = _window(text, offset, min(arguments.limit, LINES, total - offset + 1))
    last = offset + len(lines) - 1
    footer = f"(End of file - total {total} lines)"
    if last < total:
        footer = f"(Showing lines {offset}-{last} of {total}. Use offset={last + 1} to continue.)"
    numbered = "".join(f"{number}: {line}\n" for number, line in enumerate(lines, offset))
    facts = {
        "path": place.url,
        "offset": offset,
        "content": "\n".join(lines),
        "total_lines": total,
        "next_offset": last + 1 if last < total else None,
    }
    return Result(f"{numbered}\n{footer}".lstrip("\n"), facts)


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
    found = await context.files.list(await context.files.resolve(place, shown(context.caller, place)))
    entries = [_described(entry) for entry in sorted(found, key=lambda entry: entry.name)[:ENTRIES]]
    text = listed([_line(entry) for entry in entries]) or "(The folder is empty)"
    if len(found) > ENTRIES:
        text += f"\n\n(Showing {ENTRIES} of {len(found)} entries. Use remote_glob to find the others.)"
    return Result(text, {"path": place.url, "entries": entries, "total": len(found)})


def tools(seen: Seen) -> tuple[Tool[Any], ...]:
    return (
        Tool(
            name="remote_read",
            description="Read a UTF-8 text file on a server. Use offset and limit to go through a long one.",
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
