"""Completing `@file` in a remote workspace."""

import posixpath
import shlex
import time
from collections.abc import Iterable
from contextlib import suppress

from farhand import limits
from farhand.errors import FileError
from farhand.host.capture import capture
from farhand.host.protocol import Command
from farhand.workspace.files import Candidate, File, Files
from farhand.workspace.place import Place

_RESULTS = 20
_INDEXED = 50_000
_INDEX_SECONDS = 10.0
_UNINTERESTING = (".git", "node_modules", "dist", "build", "target", ".venv", "__pycache__")


async def _index(files: Files, folder: Place, timeout_ms: int) -> list[Candidate]:
    """The names below a folder. They are fetched once for a burst of typing."""
    made_at, index = files.names_below.get(folder, (-_INDEX_SECONDS, []))
    if time.monotonic() - made_at < _INDEX_SECONDS:
        return index
    skipped = " -o ".join(f"-name {shlex.quote(name)}" for name in (*_UNINTERESTING, "*\n*"))
    walk = f"find . ! -path . \\( {skipped} \\) -prune -o"
    script = "; ".join(f"{walk} -type {kind} -print | head -n {_INDEXED} | sed s/^./{kind}/" for kind in "df")
    found = await capture(
        files.host,
        Command(script, folder.path, posix=True),
        timeout_ms=timeout_ms,
        max_bytes=limits.WHOLE_FILE_BYTES,
    )
    lines = (line.partition("/") for line in found.stdout.text.split("\n"))
    index = [Candidate(path, "directory" if kind == "d" else "file") for kind, _, path in lines if path]
    files.names_below = {folder: (time.monotonic(), index)}
    return index


def _closeness(path: str, typed: str) -> int | None:
    """Lower is closer: the name itself, its start, a part of it, a part of the path, scattered letters."""
    name, letters = posixpath.basename(path), iter(path)
    if not all(letter in letters for letter in typed):
        return None
    return (name == typed, name.startswith(typed), typed in name, typed in path, True).index(True)


def _best(candidates: Iterable[Candidate], typed: str) -> list[Candidate]:
    ranked = [
        (closeness, each.kind != "directory", len(each.path) if typed else 0, each)
        for each in candidates
        if (closeness := _closeness(each.path.lower(), typed.lower())) is not None
    ]
    return [row[-1] for row in sorted(ranked)[:_RESULTS]]


async def complete(files: Files, folder: Place, query: str, timeout_ms: int) -> list[Candidate]:
    """A query with a slash, or an empty one, lists one folder. Any other searches the whole tree."""
    parent, slash, typed = query.rpartition("/")
    shows_hidden = typed.startswith(".")
    if typed and not slash:
        index = await _index(files, folder, timeout_ms)
        return _best((each for each in index if shows_hidden or "/." not in f"/{each.path}"), typed)
    names: list[Candidate] = []
    if not query.startswith("/") and ".." not in parent.split("/"):
        with suppress(FileError):
            entries = await files.list(File(folder.at(parent), parent))
            names = [Candidate(name, stat.kind) for name, stat, _ in entries if stat and stat.kind != "other"]
    best = _best((each for each in names if shows_hidden or not each.path.startswith(".")), typed)
    return [Candidate(parent + slash + name, kind) for name, kind in best]
