"""The two ends of a copy: from what was typed to real paths, with the meaning that `cp -r` gives them."""

import asyncio
import errno
import os
import posixpath
import re
import stat
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath, PurePosixPath

from farhand.errors import CopyError, InputError
from farhand.host.protocol import Host, Kind, Look, Stat, from_home
from farhand.workspace.place import Place, locate

_ON_A_SERVER = re.compile(r"(\w[^/\\:]*):(.*)", re.DOTALL)
_SEPARATORS = "/" + os.sep


@dataclass(frozen=True)
class Side:
    """An end as it was typed."""

    alias: str | None
    path: str
    """Absolute, or on a server relative to the login's home."""
    name: str
    """What it is called inside a destination folder. Nothing for `folder/.`, which means its contents."""
    must_be_folder: bool


def parse(text: str, cwd: str) -> Side:
    """`ALIAS:PATH`, `ssh://ALIAS/PATH`, or a path from the folder `cwd`, which may be a mirror."""
    if not text or "\0" in text:
        raise InputError(f"{text!r} is not a path.")
    found = None if "://" in text[:6] or os.path.splitdrive(text)[0] else _ON_A_SERVER.fullmatch(text)
    alias: str | None
    if found:
        alias, path = found.groups()
        name = posixpath.basename(path.rstrip("/"))
    else:
        path = os.path.join(cwd, os.path.expanduser(text))
        place = locate(text if "://" in text[:6] else path) or locate(os.path.realpath(path))
        alias, path = (place.alias, place.path) if place else (None, path)
        name = (PurePosixPath if place else PurePath)(path).name
    is_contents = name == "~" == path.rstrip("/") or os.path.basename(text.rstrip(_SEPARATORS)) in (".", "..")
    name = "" if is_contents or name in (".", "..") else name
    return Side(alias, path, name, text[-1] in _SEPARATORS or not name)


@dataclass(frozen=True)
class End:
    host: Host | None
    """None on this machine."""
    path: str
    """A real path."""
    spelled: str
    """The absolute path that led there, perhaps through links."""
    kind: Kind | None
    size: int = 0

    def __str__(self) -> str:
        return f"{self.host.name}:{self.path}" if self.host else self.path

    @property
    def pure(self) -> PurePath:
        return PurePosixPath(self.path) if self.host else PurePath(self.path)

    @property
    def place(self) -> Place | None:
        return Place(self.host.name, self.path) if self.host else None

    @property
    def is_folder(self) -> bool:
        return self.kind == "directory"

    def split(self) -> tuple[str, str]:
        """The folder to work in, and the name there: an existing folder is worked in itself."""
        return (self.path, "") if self.is_folder else (str(self.pure.parent), self.pure.name)


@dataclass(frozen=True)
class Plan:
    source: End
    target: End
    """The path that the copy will have."""

    @property
    def servers(self) -> list[str]:
        return list(dict.fromkeys(end.host.name for end in (self.source, self.target) if end.host))

    def __str__(self) -> str:
        effect = {None: "to", "directory": "into the existing folder"}.get(
            self.target.kind, "over the existing"
        )
        return (
            f"copy the {'folder' if self.source.is_folder else 'file'} {self.source} {effect} {self.target}"
        )


def _look_here(path: str) -> Look:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return Look(os.path.realpath(path), None)
    except OSError as error:
        return Look(path, None, error=errno.errorcode.get(error.errno or 0, "EIO"))
    kinds: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFDIR: "directory"}
    return Look(
        os.path.realpath(path), Stat(kinds.get(stat.S_IFMT(status.st_mode), "other"), status.st_size, "")
    )


async def _find(host: Host | None, side: Side, name: str = "") -> tuple[End, bool]:
    """What is at `side`, or if that is a folder at `name` inside it; and whether it is a folder."""
    if host is None:
        paths = [side.path, os.path.join(side.path, name)]
        looks = [_look_here(path) for path in paths]
    else:
        place = Place(host.name, "/").at(from_home(host, side.path))
        paths = [place.path, place.at(name).path]
        looks = await host.look(paths)
    inside = bool(looks[0].stat and looks[0].stat.kind == "directory")
    look = looks[inside]
    end = End(host, look.real, paths[inside], None)
    if look.error:
        raise CopyError(f"Cannot reach {end}: {os.strerror(getattr(errno, look.error, errno.EIO))}.")
    if look.stat is None:
        return end, inside
    if side.must_be_folder and not inside:
        raise CopyError(f"{end} is not a folder.")
    if look.stat.kind == "other":
        raise CopyError(f"{end} is neither a regular file nor a folder.")
    return replace(end, kind=look.stat.kind, size=look.stat.size), inside


async def plan(source: Side, destination: Side, sender: Host | None, receiver: Host | None) -> Plan:
    """Look at both ends, in one round trip, and refuse what `cp` would."""
    if source.alias is None and destination.alias is None:
        raise InputError("Both paths are on this machine. Write one of them as ALIAS:PATH.")
    (origin, _), (target, is_inside) = await asyncio.gather(
        _find(sender, source), _find(receiver, destination, source.name)
    )
    if origin.kind is None:
        is_pattern = origin.host and set("*?[") & set(source.path)
        raise CopyError(
            f"There is no {origin}.{' Wildcards are not expanded on a server.' if is_pattern else ''}"
        )
    if origin.path.startswith(("/proc/", "/sys/")):
        raise CopyError(f"{origin} is made up by the kernel, and has no true size. Read it with `cat`.")
    if destination.must_be_folder and not (is_inside or origin.is_folder):
        raise CopyError(f"There is no folder {target}.")
    if target.kind not in (None, origin.kind):
        what = "a folder over the file" if origin.is_folder else "a file over the folder"
        raise CopyError(f"Cannot copy {what} {target}.")
    if origin.host is target.host and target.pure.is_relative_to(origin.pure):
        raise CopyError(f"Cannot copy {origin} onto or into itself.")
    return Plan(origin, target)


async def check_takes_several(sources: Sequence[Side], destination: Side, receiver: Host | None) -> None:
    """Refuse several sources if one of them would replace another."""
    target, is_folder = await _find(receiver, destination)
    if not is_folder:
        raise CopyError(f"Several sources need an existing folder to go into, and {target} is not one.")
    for name, count in Counter(source.name for source in sources if source.name).items():
        if count > 1:
            raise InputError(f"{count} of the sources are called {name!r}. Copy them to different places.")
