"""`remote_glob` and `remote_grep`."""

import json
from itertools import groupby
from typing import Any

from pydantic import Field

from farhand.client.client import Client
from farhand.client.search import NARROW, Found
from farhand.text import visible
from farhand.tools.files.reading import SPELLING, fitting, listed, shortened
from farhand.tools.tool import Arguments, Result, Tool

PATHS = 100
MATCHES = 250


class Glob(Arguments):
    pattern: str = Field(
        min_length=1,
        description='Such as "src/**/*.test.js", from the folder searched. Without a "/", at any depth.',
    )
    path: str | None = Field(default=None, description=f"The folder: {SPELLING} By default, the workspace.")


class Grep(Arguments):
    pattern: str = Field(min_length=1, description="A regular expression, in ripgrep's syntax.")
    path: str | None = Field(
        default=None, description=f"A file or a folder: {SPELLING} By default, the workspace."
    )
    include: str | None = Field(
        default=None, description='One glob for the files to search, such as "*.{js,jsx}". No negation.'
    )


def _result(text: str, key: str, items: list[Any], found: Found[Any]) -> Result:
    notes = []
    if not found.is_complete or found.total > len(items):
        count = found.total if found.is_complete else f"more than {found.total}"
        notes.append(f"Showing {len(items)} of {count} {key}. {NARROW} to see the others.")
    if found.problems:
        notes.append(f"The search had problems, and may have missed something:\n{found.problems}")
    facts = {key: items, "total": found.total, **({"note": "\n".join(notes)} if notes else {})}
    return Result("\n\n".join([text, *(f"({note})" for note in notes)]), facts)


async def _glob(client: Client, arguments: Glob) -> Result:
    found = await client.search.glob(arguments.pattern, arguments.path, limit=PATHS)
    return _result(listed(found.items) or "No files found", "paths", found.items, found)


async def _grep(client: Client, arguments: Grep) -> Result:
    found = await client.search.grep(
        arguments.pattern, arguments.path, include=arguments.include, limit=MATCHES
    )
    matches = [match._replace(line=shortened(match.line))._asdict() for match in found.items]
    matches = matches[: fitting(json.dumps(match, ensure_ascii=False) for match in matches)]
    sections = [
        "\n".join([visible(path), *(f"Line {match['line_number']}: {match['line']}" for match in group)])
        for path, group in groupby(matches, lambda match: match["path"])
    ]
    return _result("\n\n".join(sections) or "No matches found", "matches", matches, found)


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="remote_glob",
        description=(
            "Find files on a server by a glob pattern, hidden and ignored ones included. "
            f"Returns up to {PATHS} paths, the least recently changed first."
        ),
        arguments=Glob,
        handler=_glob,
        read_only=True,
    ),
    Tool(
        name="remote_grep",
        description=(
            "Search the text of files on a server, except hidden, ignored and binary ones. "
            f"Returns up to {MATCHES} lines with their numbers, grouped by file."
        ),
        arguments=Grep,
        handler=_grep,
        read_only=True,
    ),
)
