"""`remote_glob` and `remote_grep`."""

import asyncio
import base64
import json
import posixpath
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from pydantic import Field

from farhand.errors import FileError, InputError
from farhand.gate.redaction import redact
from farhand.host.capture import Tail
from farhand.host.protocol import Stream
from farhand.text import visible
from farhand.tools.files.paths import SPELLING, listed, place_of, shown
from farhand.tools.files.reading import shortened
from farhand.tools.tool import Arguments, Context, Result, Tool
from farhand.workspace.access import clear_read
from farhand.workspace.place import Place
from farhand.workspace.refusals import refusal
from farhand.workspace.search import ripgrep

PATHS = 100
MATCHES = 250
SECONDS = 30
_RAW_BYTES = 20_000_000
_NARROW = "Narrow the pattern or the path"
_VERSION_CONTROL = (".git", ".svn", ".hg", ".bzr", ".jj", ".sl")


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


@dataclass
class _Output:
    """A sink for ripgrep, which stops it past a size."""

    stdout: bytearray = field(default_factory=bytearray)
    stderr: Tail = field(default_factory=lambda: Tail(2000))
    full: asyncio.Event = field(default_factory=asyncio.Event)

    async def __call__(self, stream: Stream, chunk: bytes) -> None:
        if stream == "stderr":
            self.stderr.add(chunk)
        elif len(self.stdout) < _RAW_BYTES:
            self.stdout += chunk
        else:
            self.full.set()

    def records(self, terminator: bytes) -> list[bytes]:
        return bytes(self.stdout).split(terminator)[:-1]

    def result(self, text: str, key: str, items: list[Any], total: int) -> Result:
        notes = []
        if self.full.is_set() or total > len(items):
            count = f"more than {total}" if self.full.is_set() else total
            notes.append(f"Showing {len(items)} of {count} {key}. {_NARROW} to see the others.")
        if problems := self.stderr.text.strip():
            notes.append(f"The search had problems, and may have missed something:\n{problems}")
        facts = {key: items, "total": total, **({"note": "\n".join(notes)} if notes else {})}
        return Result("\n\n".join([text, *(f"({note})" for note in notes)]), facts)


async def _search(
    context: Context, tool: str, place: Place, arguments: list[str], include: str | None = None
) -> tuple[Place, _Output]:
    """Run ripgrep on a file or in a folder. Also returns the folder that its paths are relative to."""
    caller, files = context.caller, context.files
    folder, cwd, name = place, place.path, ""
    if place.mirror != caller.workspace:  # that one is a folder, which saves a round trip
        target = await files.resolve(place, shown(caller, place))
        stat, cwd = (await files.look(place)).stat, target.place.path
        if stat is None or stat.kind == "other":
            why = "not a regular file or a folder" if stat else "not found"
            raise refusal("search", target.shown, why, "SEARCH_FAILED")
        if stat.kind == "file":
            cwd, name = posixpath.split(cwd)
            folder = place.at(cwd)
    arguments = ["--no-config", *arguments, "--", f"./{name}"]  # with no path, having no files is an error
    if tool == "remote_grep":
        await clear_read(caller, files, tool, place, recursive=True, include=include)
    host, output = (await files.snapshot(place)).host, _Output()
    try:
        async with asyncio.timeout(SECONDS):
            outcome = await ripgrep(host, arguments, cwd, output, output.full)
    except TimeoutError:
        message = f"The search on {place.alias} took over {SECONDS} s. {_NARROW}."
        raise FileError(message, "SEARCH_ABORTED") from None
    if not (outcome.code in (0, 1) or output.full.is_set() or (outcome.code == 2 and output.stdout)):
        why = output.stderr.text.strip() or f"it ended with {outcome.signal or outcome.code}"
        raise FileError(f"The search on {place.alias} failed: {why}", "SEARCH_FAILED")
    return folder, output


async def _glob(context: Context, arguments: Glob) -> Result:
    flags = ["--files", "--null", "--sort=modified", "--no-ignore", "--hidden"]
    globs = [arguments.pattern.removeprefix("./"), *(f"!**/{name}" for name in _VERSION_CONTROL)]
    flags += [f"--glob={glob}" for glob in globs]
    folder, output = await _search(context, "remote_glob", place_of(context.caller, arguments.path), flags)
    found = output.records(b"\0")
    paths = [shown(context.caller, folder.at(name.decode(errors="replace"))) for name in found[:PATHS]]
    return output.result(listed(paths) or "No files found", "paths", paths, len(found))


def _text(value: dict[str, str]) -> str:
    return value["text"] if "text" in value else base64.b64decode(value["bytes"]).decode(errors="replace")


async def _grep(context: Context, arguments: Grep) -> Result:
    include = arguments.include
    if include and include.startswith("!"):
        raise InputError("include says which files to search. It cannot be negated with !.")
    flags = ["--json", f"--regexp={arguments.pattern}", *([f"--glob={include}"] if include else [])]
    place = place_of(context.caller, arguments.path)
    folder, output = await _search(context, "remote_grep", place, flags, include)
    found = [record for record in output.records(b"\n") if record.startswith(b'{"type":"match"')]
    matches = [
        {
            "path": shown(context.caller, folder.at(_text(match["path"]))),
            "line_number": match["line_number"],
            "line": shortened(redact(_text(match["lines"]).removesuffix("\n").removesuffix("\r"))),
        }
        for match in (json.loads(record)["data"] for record in found[:MATCHES])
    ]
    sections = [
        "\n".join([visible(path), *(f"Line {match['line_number']}: {match['line']}" for match in group)])
        for path, group in groupby(matches, lambda match: match["path"])
    ]
    return output.result("\n\n".join(sections) or "No matches found", "matches", matches, len(found))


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
