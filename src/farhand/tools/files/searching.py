"""`remote_glob` and `remote_grep`."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pydantic import Field

from farhand.client.client import Client
from farhand.client.search import MOST_CONTEXT, NARROW, Found, Match
from farhand.text import first_names, visible
from farhand.tools.files.reading import SPELLING, fitting, listed
from farhand.tools.tool import Arguments, Encoding, Result, Tool
from farhand.workspace.lines import shortened

PATHS = 100
MATCHES = 250
_LINKS_NAMED = 5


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
    context: int = Field(
        default=0, ge=0, le=MOST_CONTEXT, description="Lines to show on either side of a match."
    )
    limit: int = Field(default=MATCHES, ge=1, description="The most matches to return; with count, files.")
    ignore_case: bool = False
    count: bool = Field(default=False, description="Return only how many lines match in each file.")
    encoding: Encoding = None


def _cut(found: Found[Any], shown: int, total: int, what: str) -> list[str]:
    count = total if found.is_complete else f"more than {total}"
    is_cut = total > shown or not found.is_complete
    return [f"Showing {shown} of {count} {what}. {NARROW} to see the others."] * is_cut


def _result(text: str, facts: dict[str, Any], found: Found[Any], notes: list[str]) -> Result:
    if links := found.skipped_links:
        names = visible(first_names(links, _LINKS_NAMED))
        notes.append(f"Symlinks are not followed, so it skipped {names}. To search one, give it as path.")
    if found.problems:
        notes.append(f"The search had problems, and may have missed something:\n{found.problems}")
    facts |= {"total": found.total, **({"note": "\n".join(notes)} if notes else {})}
    return Result("\n\n".join([text, *(f"({note})" for note in notes)]), facts)


def _fitting(items: Sequence[dict[str, Any]]) -> int:
    return fitting(json.dumps(each, ensure_ascii=False) for each in items)


async def _glob(client: Client, arguments: Glob) -> Result:
    found = await client.search.glob(arguments.pattern, arguments.path, limit=PATHS)
    notes = [
        f"{cut} Ignored files are left out first."
        for cut in _cut(found, len(found.items), found.total, "paths")
    ]
    return _result(listed(found.items) or "No files found", {"paths": found.items}, found, notes)


async def _count(client: Client, arguments: Grep) -> Result:
    found = await client.search.count(**arguments.model_dump(exclude={"count", "context", "limit"}))
    counts = [{"path": path, "count": count} for path, count in found.items[: arguments.limit]]
    counts = counts[: _fitting(counts)]
    rows = [f"{each['path']}: {each['count']}" for each in counts]
    text = f"{listed(rows)}\n\nMatching lines: {found.total}" if rows else "No matches found"
    return _result(
        text, {"matches": [], "counts": counts}, found, _cut(found, len(counts), len(found.items), "files")
    )


async def _grep(client: Client, arguments: Grep) -> Result:
    if arguments.count:
        return await _count(client, arguments)
    found = await client.search.grep(**arguments.model_dump(exclude={"count"}))
    matches, lines = set(found.items), sorted([*found.items, *found.context])
    lines = lines[: _fitting([_facts(line) for line in lines])]
    sections = [
        "\n".join(
            [
                visible(path),
                *(
                    f"Line {line.line_number}{':' if line in matches else '-'} {shortened(line.line)}"
                    for line in group
                ),
            ]
        )
        for path, group in groupby(lines, lambda line: line.path)
    ]
    facts = {"matches": [_facts(line) for line in lines if line in matches]}
    facts |= {"context": [_facts(line) for line in lines if line not in matches]} if arguments.context else {}
    notes = _cut(found, len(facts["matches"]), found.total, "matches")
    return _result("\n\n".join(sections) or "No matches found", facts, found, notes)


def _facts(line: Match) -> dict[str, Any]:
    return line._replace(line=shortened(line.line))._asdict()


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
            "Returns the lines with their numbers, grouped by file."
        ),
        arguments=Grep,
        handler=_grep,
        read_only=True,
    ),
)
