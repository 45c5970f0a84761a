"""The near side of `paths.sh`: any number of a server's paths, in one round trip."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from farhand import limits
from farhand.changes.entries import ABSENT, Entry, content_id, entry_of
from farhand.errors import FileError, LinkLostError
from farhand.host import payloads
from farhand.host.capture import capture
from farhand.host.protocol import Command, Host

_WORDS_AT_ONCE = 27
"""Whole triples, and few enough that xargs never splits them for their length."""
_PATHS_AT_ONCE = 500
_TIMEOUT_MS = 3_600_000


class Found(NamedTuple):
    entry: Entry
    """A file's content is not named."""
    size: int = 0
    link: bytes = b""
    names: int = 0
    """How many hard links it has."""
    inode: bytes = b""


class Alteration(NamedTuple):
    verb: str
    path: str
    argument: str = ""


async def survey(host: Host, paths: Sequence[str]) -> dict[str, Found]:
    """What lies behind a link counts as absent."""
    fields = await _each(host, "survey", paths, _PATHS_AT_ONCE)
    try:
        return {path: _found(*pair) for path, *pair in zip(paths, fields[::2], fields[1::2], strict=True)}
    except ValueError:
        raise FileError(
            f"{host.name} gave an answer about its files that makes no sense.", "FS_IO_ERROR"
        ) from None


def _found(facts: bytes, link: bytes) -> Found:
    mode, uid, gid, size, _, _, names, inode = facts.split()
    entry = entry_of(int(mode, 16), int(uid), int(gid)) if int(mode, 16) else ABSENT
    return Found(
        replace(entry, content=content_id(link)) if entry.kind == "link" else entry,
        int(size),
        link,
        int(names),
        inode,
    )


async def alter(host: Host, alterations: Sequence[Alteration]) -> list[Alteration]:
    """In order. Gives the `rmdir` and `chown` that failed."""
    # Some xargs drop an empty argument.
    words = [word for verb, path, argument in alterations for word in (verb, path, f"={argument}")]
    fields = [
        each.decode(errors="surrogateescape") for each in await _each(host, "alter", words, _WORDS_AT_ONCE)
    ]
    return list(map(Alteration, fields[::2], fields[1::2]))


async def _each(host: Host, function: str, words: Sequence[str], at_once: int) -> list[bytes]:
    if not words:
        return []
    script = f'{payloads.shell_script("farhand.changes", "stat", "paths")}\n{function} "$@"'
    ran = await capture(
        host,
        Command(f"LC_ALL=C xargs -0 -n {at_once} sh -c {shlex.quote(script)} sh", "/", posix=True),
        timeout_ms=_TIMEOUT_MS,
        max_bytes=limits.WHOLE_FILE_BYTES,
        stdin="".join(f"{word}\0" for word in words).encode(errors="surrogateescape"),
    )
    if ran.exit.code is None:
        raise LinkLostError(f"{host.name} did not finish its answer.")
    if ran.exit.code:
        said = [line for line in ran.stderr.text.splitlines() if not line.startswith("xargs: sh:")]
        raise FileError(f"It failed on {host.name}: {', '.join(said[-2:])}.", "FS_IO_ERROR")
    return bytes(ran.stdout.data).split(b"\0")[:-1]
