"""`remote_glob` and `remote_grep`."""

import asyncio
import base64
import json
import posixpath
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from pydantic import Field

from farhand.errors import FileError, InputError
from farhand.gate.credentials import reads_credentials
from farhand.gate.redaction import redact
from farhand.host.capture import Tail
from farhand.host.protocol import Stream
from farhand.text import visible
from farhand.tools.files.paths import SPELLING, in_workspace, listed, place_of, resolve, shown
from farhand.tools.files.reading import fitting, shortened
from farhand.tools.tool import Arguments, Context, Result, Tool
from farhand.workspace.access import clear_credentials
from farhand.workspace.place import SCHEME, Place
from farhand.workspace.refusals import refusal
from farhand.workspace.search import ripgrep

PATHS = 100
MATCHES = 250
SECONDS = 30
_RAW_BYTES = 20_000_000
_NARROW = "Narrow the pattern or the path"
_WITHHELD = "[not shown: the file may hold credentials, so remote_read asks a person]"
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


class _Scope(NamedTuple):
    folder: Place
    """As the results spell it."""
    real: str
    name: str = ""
    """The one file to search in the folder, if it is not all of them."""
    in_workspace: bool = True


async def _scope(context: Context, place: Place) -> _Scope:
    if place.mirror == context.caller.workspace:  # that one is a folder, which saves a round trip
        return _Scope(place, place.path)
    target = await resolve(context, place)
    stat, inside = (await context.files.look(place)).stat, await in_workspace(context, target)
    if stat is None or stat.kind == "other":
        why = "not a regular file or a folder" if stat else "not found"
        raise refusal("search", target.shown, why, "SEARCH_FAILED")
    if stat.kind == "directory":
        return _Scope(place, target.place.path, "", inside)
    folder, name = posixpath.split(target.place.path)
    return _Scope(place.at(folder), folder, name, inside)


async def _search(context: Context, scope: _Scope, flags: list[str]) -> _Output:
    place = scope.folder
    arguments = ["--no-config", *flags, "--", f"./{scope.name}"]  # with no path, having no files is an error
    host, output = (await context.files.snapshot(place)).host, _Output()
    try:
        async with asyncio.timeout(SECONDS):
            outcome = await ripgrep(host, arguments, scope.real, output, output.full)
    except TimeoutError:
        message = f"The search on {place.alias} took over {SECONDS} s. {_NARROW}."
        raise FileError(message, "SEARCH_ABORTED") from None
    if not (outcome.code in (0, 1) or output.full.is_set() or (outcome.code == 2 and output.stdout)):
        why = output.stderr.text.strip() or f"it ended with {outcome.signal or outcome.code}"
        raise FileError(f"The search on {place.alias} failed: {why}", "SEARCH_FAILED")
    return output


async def _glob(context: Context, arguments: Glob) -> Result:
    if arguments.pattern.startswith(SCHEME):
        raise InputError("Give the folder as path, and as pattern only what is below it, such as **/*.py.")
    flags = ["--files", "--null", "--sort=modified", "--no-ignore", "--hidden"]
    globs = [arguments.pattern.removeprefix("./"), *(f"!**/{name}" for name in _VERSION_CONTROL)]
    flags += [f"--glob={glob}" for glob in globs]
    scope = await _scope(context, place_of(context.caller, arguments.path))
    output = await _search(context, scope, flags)
    found = output.records(b"\0")
    if not found and arguments.pattern.startswith("/"):
        raise InputError(
            f"No files found, but a leading / stands for the folder searched, {scope.folder.url}. "
            "Give another folder as path, and as pattern only what is below it."
        )
    paths = [shown(context.caller, scope.folder.at(name.decode(errors="replace"))) for name in found[:PATHS]]
    return output.result(listed(paths) or "No files found", "paths", paths, len(found))


def _text(value: dict[str, str]) -> str:
    return value["text"] if "text" in value else base64.b64decode(value["bytes"]).decode(errors="replace")


async def _grep(context: Context, arguments: Grep) -> Result:
    caller, include = context.caller, arguments.include
    if include and include.startswith("!"):
        raise InputError("include says which files to search. It cannot be negated with !.")
    flags = ["--json", f"--regexp={arguments.pattern}", *([f"--glob={include}"] if include else [])]
    place = place_of(caller, arguments.path)
    scope = await _scope(context, place)
    shows_all = scope.in_workspace or await clear_credentials(
        caller, context.files, "remote_grep", place, recursive=True, include=include
    )

    def described(match: dict[str, Any]) -> dict[str, Any]:
        name, line = _text(match["path"]), _text(match["lines"]).removesuffix("\n").removesuffix("\r")
        # Any folder might hold a key, and only the search itself tells.
        is_secret = not shows_all and reads_credentials(posixpath.join(scope.real, name))
        return {
            "path": shown(caller, scope.folder.at(name)),
            "line_number": match["line_number"],
            "line": _WITHHELD if is_secret else shortened(redact(line)),
        }

    output = await _search(context, scope, flags)
    found = [record for record in output.records(b"\n") if record.startswith(b'{"type":"match"')]
    matches = [described(json.loads(record)["data"]) for record in found[:MATCHES]]
    matches = matches[: fitting(json.dumps(match, ensure_ascii=False) for match in matches)]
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
