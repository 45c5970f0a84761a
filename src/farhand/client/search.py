"""Searching on a server, by name and by content. No line of a credential is shown that nobody approved."""

import asyncio
import base64
import json
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from farhand.client import paths
from farhand.client.located import Located, locate_on_server
from farhand.client.road import Clearance, Road
from farhand.errors import FileError, InputError
from farhand.gate import effects
from farhand.gate.redaction import redact
from farhand.host.capture import Tail
from farhand.host.protocol import Exit, Sink, Stat, Stream
from farhand.workspace.files import File
from farhand.workspace.place import SCHEME, Place, is_within
from farhand.workspace.refusals import refusal
from farhand.workspace.search import ripgrep

__all__ = ["NARROW", "Found", "Match", "Search", "Sink", "Stream"]

SECONDS = 30
NARROW = "Narrow the pattern or the path"
WITHHELD = "[not shown: the file may hold credentials, so reading it asks a person]"
_RAW_BYTES = 20_000_000
_VERSION_CONTROL = (".git", ".svn", ".hg", ".bzr", ".jj", ".sl")
_MATCH = b'{"type":"match"'

T = TypeVar("T")


class Match(NamedTuple):
    path: str
    line_number: int
    line: str


@dataclass(frozen=True)
class Found(Generic[T]):
    items: list[T]
    """The first `limit` of them."""
    total: int
    is_complete: bool
    """False if the search was stopped for its size, so that there are more than `total`."""
    problems: str
    """What it could not read, in ripgrep's words."""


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

    def found(self, items: list[T], total: int) -> Found[T]:
        return Found(items, total, not self.full.is_set(), self.stderr.text.strip())


class _Withholding:
    """A sink for `rg --json`, which passes it on without the lines of the files that `is_secret` names."""

    def __init__(self, sink: Sink, is_secret: Callable[[str], bool]) -> None:
        self._sink = sink
        self._is_secret = cache(is_secret)
        self._partial = b""

    async def __call__(self, stream: Stream, chunk: bytes) -> None:
        if stream == "stdout":
            *records, self._partial = (self._partial + chunk).split(b"\n")
            chunk = b"".join(self._vetted(record) + b"\n" for record in records)
        await self._sink(stream, chunk)

    def _vetted(self, record: bytes) -> bytes:
        if not record.startswith(_MATCH):
            return record
        match = json.loads(record)["data"]
        if not self._is_secret(_text(match["path"])):
            return record
        data = {"path": match["path"], "lines": {"text": WITHHELD}, "line_number": match["line_number"]}
        return json.dumps({"type": "match", "data": data}, separators=(",", ":")).encode()


def _text(value: dict[str, str]) -> str:
    return value["text"] if "text" in value else base64.b64decode(value["bytes"]).decode(errors="replace")


class Search:
    def __init__(self, road: Road) -> None:
        self._road = road

    async def glob(self, pattern: str, path: str | None = None, *, limit: int = 1000) -> Found[str]:
        """The files that match, hidden and ignored ones included, the least recently changed first."""
        if pattern.startswith(SCHEME):
            raise InputError(
                "Give the folder as path, and as pattern only what is below it, such as **/*.py."
            )
        globs = [pattern.removeprefix("./"), *(f"!**/{name}" for name in _VERSION_CONTROL)]
        flags = ["--files", "--null", "--sort=modified", "--no-ignore", "--hidden"]
        where = await self._locate(path)
        output = await self._search(where, [*flags, *(f"--glob={glob}" for glob in globs)])
        names = output.records(b"\0")
        if not names and pattern.startswith("/"):
            raise InputError(
                f"No files found, but a leading / stands for the folder searched, {where.spelled.url}. "
                "Give another folder as path, and as pattern only what is below it."
            )
        return output.found(
            [self._shown(where, name.decode(errors="replace")) for name in names[:limit]], len(names)
        )

    async def grep(
        self, pattern: str, path: str | None = None, *, include: str | None = None, limit: int = 1000
    ) -> Found[Match]:
        """The lines that match a regular expression, in files that are not hidden, ignored or binary."""
        if include and include.startswith("!"):
            raise InputError("include says which files to search. It cannot be negated with !.")
        where = await self._locate(path)
        flags = ["--json", f"--regexp={pattern}", *([f"--glob={include}"] if include else [])]
        output = await self._search(where, flags, await self.clear(where, include))

        records = [record for record in output.records(b"\n") if record.startswith(_MATCH)]
        matches = [json.loads(each)["data"] for each in records[:limit]]
        lines = "\n".join(_text(match["lines"]).removesuffix("\n").removesuffix("\r") for match in matches)
        # They are redacted together, since one line of a private key does not show what it is.
        shown = (lines if self._road.is_a_person else redact(lines)).split("\n")
        found = [
            Match(self._shown(where, _text(match["path"])), match["line_number"], line)
            for match, line in zip(matches, shown, strict=False)
        ]
        return output.found(found, len(records))

    async def locate(self, place: Place) -> Located:
        road = self._road
        target = road.resolver.place(place)
        if place == road.workspace:  # that one is a folder, which saves a round trip
            files, folder = await road.files(target, place.path), Stat("directory", 0, "")
            in_workspace = road.own_workspace_on(target) is not None
            return Located(road, target, files, place, File(place, place.url), folder, in_workspace)
        return await locate_on_server(road, target, place)

    async def clear(self, where: Located, include: str | None) -> Clearance:
        """For a search by content. It asks if the place itself is where credentials are kept."""
        return await self._road.clear(where.propose_reading("grep", recursive=True, include=include))

    async def ripgrep(
        self,
        where: Located,
        arguments: Sequence[str],
        operand: str,
        cwd: str,
        sink: Sink,
        stop: asyncio.Event,
        clearance: Clearance | None,
    ) -> Exit:
        """Run `rg ARGUMENTS` in `cwd`, where its output will call the place `operand`."""
        road = self._road
        if "--json" in arguments and not (clearance and clearance.was_approved):
            sink = _Withholding(sink, await self._secrecy(where, operand))
        if clearance is None:
            return await ripgrep(where.files, arguments, cwd, sink, stop)
        with road.acting(clearance, clearance.action.parts[0]) as attempt:
            return await ripgrep(await attempt.files(), arguments, cwd, sink, stop)

    async def _secrecy(self, where: Located, operand: str) -> Callable[[str], bool]:
        """Tells which of the files that a search names are credentials. A search follows no link."""
        road, workspace = self._road, self._road.own_workspace_on(where.target)
        root = workspace and not where.in_workspace and (await where.files.look(workspace)).real

        def is_secret(name: str) -> bool:
            real = where.file.place.at(name.removeprefix(operand).lstrip("/")).path
            in_workspace = where.in_workspace or bool(root and is_within(real, root))
            return road.judge(effects.Read((real,), in_workspace)).decision != "auto"

        return is_secret

    async def _locate(self, path: str | None) -> Located:
        await self._road.begin()
        where = await self.locate(paths.place_of(self._road, path))
        if where.stat is None or where.stat.kind == "other":
            why = "not a regular file or a folder" if where.stat else "not found"
            raise refusal("search", where.file.shown, why, "SEARCH_FAILED")
        return where

    def _shown(self, where: Located, name: str) -> str:
        return paths.shown(self._road, where.spelled.at(name) if where.is_folder else where.file.place)

    async def _search(self, where: Located, flags: list[str], clearance: Clearance | None = None) -> _Output:
        real, alias, output = where.file.place.path, where.target.name, _Output()
        folder, name = (real, "") if where.is_folder else posixpath.split(real)
        operand = f"./{name}"  # with no path, having no files is an error
        arguments = ["--no-config", *flags, "--", operand]
        try:
            async with asyncio.timeout(SECONDS):
                ended = await self.ripgrep(where, arguments, operand, folder, output, output.full, clearance)
        except TimeoutError:
            raise FileError(
                f"The search on {alias} took over {SECONDS} s. {NARROW}.", "SEARCH_ABORTED"
            ) from None
        if not (ended.code in (0, 1) or output.full.is_set() or (ended.code == 2 and output.stdout)):
            why = output.stderr.text.strip() or f"it ended with {ended.signal or ended.code}"
            raise FileError(f"The search on {alias} failed: {why}", "SEARCH_FAILED")
        return output
