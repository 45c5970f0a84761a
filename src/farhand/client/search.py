"""Searching on a server, by name and by content. No line of a credential is shown that nobody approved."""

import asyncio
import posixpath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from farhand.client import paths
from farhand.client.located import Located, locate_on_server
from farhand.client.road import Clearance, Road
from farhand.errors import FileError, InputError
from farhand.gate import effects
from farhand.gate.redaction import redact
from farhand.host.protocol import Exit, Sink, Stat, Stream
from farhand.workspace.files import File
from farhand.workspace.findings import Line, Printed, Withholding
from farhand.workspace.place import SCHEME, Place, is_within
from farhand.workspace.refusals import refusal
from farhand.workspace.search import Manner, encoding_flags, ripgrep

__all__ = ["NARROW", "Count", "Found", "Match", "Search", "Sink", "Stream"]

SECONDS = 30
MOST_CONTEXT = 50
NARROW = "Narrow the pattern or the path"
_VERSION_CONTROL = [f"--glob=!**/{name}" for name in (".git", ".svn", ".hg", ".bzr", ".jj", ".sl")]

T = TypeVar("T")


class Match(NamedTuple):
    path: str
    line_number: int
    line: str


class Count(NamedTuple):
    path: str
    matches: int
    """Lines that match."""


@dataclass(frozen=True)
class Found(Generic[T]):
    items: list[T]
    """Up to `limit` of them."""
    total: int
    is_complete: bool
    """False if the search was stopped for its size, so that there are more than `total`."""
    problems: str
    """What it could not read, in ripgrep's words."""
    context: Sequence[Match] = ()
    """The lines around the matches."""
    skipped_links: Sequence[str] = ()


class _Query(NamedTuple):
    pattern: str
    include: str | None
    ignore_case: bool
    encoding: str | None


class Search:
    def __init__(self, road: Road) -> None:
        self._road = road

    async def glob(self, pattern: str, path: str | None = None, *, limit: int = 1000) -> Found[str]:
        """The files that match, the least recently changed first.

        Past `limit`, ignored files are left out first, and then hidden ones.
        """
        if pattern.startswith(SCHEME):
            raise InputError(
                "Give the folder as path, and as pattern only what is below it, such as **/*.py."
            )
        place = await paths.begin_at(self._road, path)
        return await self._road.guessing_first(lambda road: Search(road)._glob(pattern, place, limit))

    async def _glob(self, pattern: str, place: Place, limit: int) -> Found[str]:
        where, listing = await self._searchable(place), ["--files", "--null", "--hidden"]
        flags = [*listing, "--no-ignore", f"--glob={pattern.removeprefix('./')}", *_VERSION_CONTROL]
        printed = await self._search(where, flags, "dated")
        names = shown = printed.oldest_first()
        if not names and pattern.startswith("/"):
            raise InputError(
                f"No files found, but a leading / stands for the folder searched, {where.spelled.url}. "
                "Give another folder as path, and as pattern only what is below it."
            )
        if len(names) > limit:
            unignored = await self._search(where, [*listing, "--no-require-git", *_VERSION_CONTROL], "plain")
            wanted = set(unignored.names())
            chosen = set(sorted(names, key=lambda name: (name not in wanted, b"/." in name))[:limit])
            shown = [name for name in names if name in chosen]
        items = [self._shown(where, name.decode(errors="replace")) for name in shown]
        return self._found(where, printed, items, len(names))

    async def grep(
        self,
        pattern: str,
        path: str | None = None,
        *,
        include: str | None = None,
        limit: int = 1000,
        context: int = 0,
        ignore_case: bool = False,
        encoding: str | None = None,
    ) -> Found[Match]:
        """The lines that match a regular expression, in files that are not hidden, ignored or binary."""
        if not 0 <= context <= MOST_CONTEXT:
            raise InputError(f"context is a number of lines, from 0 to {MOST_CONTEXT}.")
        query, flags = (
            _Query(pattern, include, ignore_case, encoding),
            [f"--context={context}"] * bool(context),
        )
        where, printed = await self._by_content(query, path, ["--json", *flags])
        lines = _up_to(printed.lines(), limit, context)
        # They are redacted together, since one line of a private key does not show what it is.
        text = "\n".join(line.text for line in lines)
        matches, around = list[Match](), list[Match]()
        for line, shown in zip(
            lines, (text if self._road.is_a_person else redact(text)).split("\n"), strict=False
        ):
            (matches if line.is_match else around).append(
                Match(self._shown(where, line.name), line.number, shown)
            )
        return self._found(where, printed, matches, printed.match_count(), around)

    async def count(
        self,
        pattern: str,
        path: str | None = None,
        *,
        include: str | None = None,
        ignore_case: bool = False,
        encoding: str | None = None,
    ) -> Found[Count]:
        """How many lines `grep` would find in each file, the most first. `total` is their sum."""
        query = _Query(pattern, include, ignore_case, encoding)
        where, printed = await self._by_content(query, path, ["--count", "--null", "--with-filename"])
        counts = [Count(self._shown(where, name), count) for name, count in printed.counts()]
        counts.sort(key=lambda each: (-each.matches, each.path))
        return self._found(where, printed, counts, sum(each.matches for each in counts))

    async def _by_content(self, query: _Query, path: str | None, flags: list[str]) -> tuple[Located, Printed]:
        if query.include and query.include.startswith("!"):
            raise InputError("include says which files to search. It cannot be negated with !.")
        place = await paths.begin_at(self._road, path)
        flags = [
            *flags,
            f"--regexp={query.pattern}",
            *[f"--glob={query.include}"] * bool(query.include),
            *["--ignore-case"] * query.ignore_case,
        ]

        async def on(search: Search) -> tuple[Located, Printed]:
            where = await search._searchable(place, query.encoding)
            manner: Manner = "with_links" if where.is_folder else "plain"
            return where, await search._search(where, flags, manner, await search.clear(where, query.include))

        return await self._road.guessing_first(lambda road: on(Search(road)))

    async def locate(self, place: Place, encoding: str | None = None) -> Located:
        road = self._road
        target = road.resolver.place(place)
        if place == road.workspace and not road.guess:  # that one is a folder, which saves a round trip
            files, folder = await road.files(target, place.path), Stat("directory", 0, "")
            in_workspace = road.own_workspace_on(target) is not None
            file = File(place, place.url, target.server.encoding_unless(encoding))
            return Located(road, target, files, place, file, folder, in_workspace)
        return await locate_on_server(road, target, place, encoding=encoding)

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
        manner: Manner = "plain",
    ) -> Exit:
        """Run `rg ARGUMENTS` in `cwd`, where its output will call the place `operand`."""
        road = self._road
        if "--files" not in arguments:
            arguments = [*encoding_flags(where.file.encoding), *arguments]
        if "--json" in arguments and not (clearance and clearance.was_approved):
            sink = Withholding(sink, await self._secrecy(where, operand))
        if clearance is None:
            return await ripgrep(where.files, arguments, cwd, sink, stop, manner)
        with road.acting(clearance, clearance.action.parts[0]) as attempt:
            return await ripgrep(await attempt.files(), arguments, cwd, sink, stop, manner)

    async def _secrecy(self, where: Located, operand: str) -> Callable[[str], bool]:
        """Tells which of the files that a search names are credentials. A search follows no link."""
        road, workspace = self._road, self._road.own_workspace_on(where.target)
        root = workspace and not where.in_workspace and (await where.files.look(workspace)).real

        def is_secret(name: str) -> bool:
            real = where.file.place.at(name.removeprefix(operand).lstrip("/")).path
            in_workspace = where.in_workspace or bool(root and is_within(real, root))
            return road.judge(effects.Read((real,), in_workspace)).decision != "auto"

        return is_secret

    async def _searchable(self, place: Place, encoding: str | None = None) -> Located:
        where = await self.locate(place, encoding)
        if where.stat is None or where.stat.kind == "other":
            why = "not a regular file or a folder" if where.stat else "not found"
            raise refusal("search", where.file.shown, why, "SEARCH_FAILED")
        return where

    def _shown(self, where: Located, name: str) -> str:
        return paths.shown(self._road, where.spelled.at(name) if where.is_folder else where.file.place)

    def _found(
        self, where: Located, printed: Printed, items: list[T], total: int, context: Sequence[Match] = ()
    ) -> Found[T]:
        links = [self._shown(where, name) for name in printed.links()]
        return Found(items, total, not printed.full.is_set(), printed.stderr.text.strip(), context, links)

    async def _search(
        self, where: Located, flags: list[str], manner: Manner, clearance: Clearance | None = None
    ) -> Printed:
        real, alias, printed = where.file.place.path, where.target.name, Printed()
        folder, name = (real, "") if where.is_folder else posixpath.split(real)
        operand = f"./{name}"  # with no path, having no files is an error
        arguments = ["--no-config", *flags, "--", operand]
        try:
            async with asyncio.timeout(SECONDS):
                ended = await self.ripgrep(
                    where, arguments, operand, folder, printed, printed.full, clearance, manner
                )
        except TimeoutError:
            raise FileError(
                f"The search on {alias} took over {SECONDS} s. {NARROW}.", "SEARCH_ABORTED"
            ) from None
        has_findings = (
            bool(printed.oldest_first()) if manner == "dated" and ended.code else printed.has_findings
        )
        if not (ended.code in (0, 1) or printed.full.is_set() or (ended.code == 2 and has_findings)):
            why = printed.stderr.text.strip() or f"it ended with {ended.signal or ended.code}"
            raise FileError(f"The search on {alias} failed: {why}", "SEARCH_FAILED")
        return printed


def _up_to(lines: Iterable[Line], limit: int, context: int) -> list[Line]:
    """That many matches, with the lines around them."""
    taken, count = list[Line](), 0
    for line in lines:
        if count < limit:
            last = line
        elif line.is_match or not taken or line.name != last.name or line.number > last.number + context:
            break
        taken.append(line)
        count += line.is_match
    return taken
