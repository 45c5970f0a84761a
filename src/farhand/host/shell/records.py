"""Reading what `files.sh` prints. Anything malformed is a `ValueError`."""

import posixpath
import secrets

from farhand.host.protocol import Entry, Kind, Look, Stat
from farhand.host.shell.wire import decode

_KINDS: dict[str, Kind] = {"-": "file", "d": "directory"}
_COARSE = (".000000000;", ".000000000 +0000;")


def stat_of(version: str) -> Stat:
    mode, size, _ = version.split(" ", 2)
    return Stat(_KINDS.get(mode[:1], "other"), int(size), version)


def _stats(records: bytes, token: str) -> dict[str, Stat]:
    lines = (record.split("\n", 1) for record in decode(records).split(token)[1:])
    # BSD's stat describes a link itself when it cannot follow it.
    return {name[:-1]: stat_of(version) for version, name in lines if not version.startswith("l")}


def _rows(resolved: bytes) -> list[tuple[str, ...]]:
    fields = iter(decode(resolved).split("\0")[:-1])
    return list(zip(fields, fields, fields, fields, strict=True))


def _tidy(real: str) -> str:
    return posixpath.normpath("/" + real.lstrip("/"))


def looks(paths: list[str], resolved: bytes, records: bytes, token: str) -> list[Look]:
    stats = _stats(records, token)
    return [
        Look(path, None, bool(is_link), error) if error else Look(_tidy(real), stats.get(real), bool(is_link))
        for path, (_, real, is_link, error) in zip(paths, _rows(resolved), strict=True)
    ]


def entries(folder: str, resolved: bytes, records: bytes, token: str) -> list[Entry]:
    stats = _stats(records, token)
    links = {name: _tidy(f"{folder}/{name}" if error else real) for name, real, _, error in _rows(resolved)}
    # A checksum of every entry would cost too much, so a version in whole seconds is never repeated.
    once = secrets.token_hex(4)
    stats |= {
        name: stat._replace(version=stat.version + once)
        for name, stat in stats.items()
        if stat.version.endswith(_COARSE)
    }
    return [Entry(name[2:], stats.get(name), links.get(name)) for name in stats.keys() | links.keys()]
