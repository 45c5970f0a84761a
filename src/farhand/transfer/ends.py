"""The two ends of a copy: from what was typed to real paths, with the meaning that `cp -r` gives them."""

import asyncio
import errno
import os
import posixpath
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath, PurePosixPath

from farhand.errors import CopyError, InputError
from farhand.host.protocol import Host, Kind, Look, Stat, from_home
from farhand.host.tasks import shielded
from farhand.transfer.members import partial_name
from farhand.workspace.place import Place, locate

_ON_A_SERVER = re.compile(r"(\w[^/\\:]*):(.*)", re.DOTALL)
_TAG_OR_ALIAS = r"(?:tag:[^/:,][^:,]*|(?!tag:)[^/:,]+)"
_WITH_TAGS = re.compile(rf"({_TAG_OR_ALIAS}(?:,{_TAG_OR_ALIAS})*):(.*)", re.DOTALL)
_SEPARATORS = "/" + os.sep


@dataclass(frozen=True)
class Side:
    """An end as it was typed."""

    alias: str | None
    """Perhaps `tag:NAME` or a list."""
    path: str
    """Absolute, or on a server relative to the login's home."""
    name: str
    """What it is called inside a destination folder. Nothing for `folder/.`, which means its contents."""
    must_be_folder: bool


def parse(text: str, cwd: str, is_an_alias: Callable[[str], object] = lambda _: False) -> Side:
    """`ALIAS:PATH`, `tag:NAME:PATH`, `ssh://ALIAS/PATH`, or a path from `cwd`, which may be a mirror."""
    if not text or "\0" in text:
        raise InputError(f"{text!r} is not a path.")
    found = None if "://" in text[:6] or os.path.splitdrive(text)[0] else _ON_A_SERVER.fullmatch(text)
    is_at_a_tag = found and found[1].split(",")[-1] == "tag" and not is_an_alias(found[1])
    if is_at_a_tag and not (found := _WITH_TAGS.fullmatch(text)):
        raise InputError(f"{text!r} needs a tag and a path, as in tag:web:/srv/app.")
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
    has_partial: bool = False
    """Whether an earlier copy to it has left what had arrived."""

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

    @property
    def partial(self) -> str:
        folder, name = self.split()
        return str(type(self.pure)(folder, partial_name(name)))


@dataclass(frozen=True)
class Plan:
    source: End
    target: End
    """The path that the copy will have."""

    @property
    def servers(self) -> list[str]:
        return list(dict.fromkeys(end.host.name for end in (self.source, self.target) if end.host))


def described(plans: Sequence[Plan]) -> str:
    """Copies of one source, for a person to judge. Servers on which it does the same are named together."""
    source, names = plans[0].source, defaultdict(list)
    for plan in plans:
        names[plan.target.kind, plan.target.path].append(plan.target.host.name if plan.target.host else "")
    verbs = {None: "to", "directory": "into the existing folder", "file": "over the existing"}
    targets = (
        f"{verbs[kind]} {','.join(there)}{':' * any(there)}{path}" for (kind, path), there in names.items()
    )
    return f"copy the {'folder' if source.is_folder else 'file'} {source} {'; '.join(targets)}"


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
    else:
        place = Place(host.name, "/").at(from_home(host, side.path))
        paths = [place.path, place.at(name).path]
    # Where a partial copy would be depends on what is there. To look in each place saves a round trip.
    guesses: list[tuple[str, Kind]] = [(paths[0], "file"), (paths[1], "file"), (paths[1], "directory")]
    wanted = [*paths, *(End(host, path, path, kind).partial for path, kind in guesses)]
    looks = await host.look(wanted) if host else [*map(_look_here, wanted)]
    inside = bool(looks[0].stat and looks[0].stat.kind == "directory")
    look = looks[inside]
    end = End(host, look.real, paths[inside], None)
    if look.error:
        raise CopyError(f"Cannot reach {end}: {os.strerror(getattr(errno, look.error, errno.EIO))}.")
    if look.stat:
        if side.must_be_folder and not inside:
            raise CopyError(f"{end} is not a folder.")
        if look.stat.kind == "other":
            raise CopyError(f"{end} is neither a regular file nor a folder.")
        end = replace(end, kind=look.stat.kind, size=look.stat.size)
    return replace(end, has_partial=end.partial in [each.real for each in looks[2:] if each.stat]), inside


async def find_source(source: Side, sender: Host | None) -> End:
    origin, _ = await _find(sender, source)
    if origin.kind is None:
        is_pattern = origin.host and set("*?[") & set(source.path)
        raise CopyError(
            f"There is no {origin}.{' Wildcards are not expanded on a server.' if is_pattern else ''}"
        )
    if origin.path.startswith(("/proc/", "/sys/")):
        raise CopyError(f"{origin} is made up by the kernel, and has no true size. Read it with `cat`.")
    return origin


async def plan(found: asyncio.Future[End], name: str, destination: Side, receiver: Host | None) -> Plan:
    """Look at a destination while the source, which is called `name`, is found. Refuse what `cp` would."""
    target, is_inside = await _find(receiver, destination, name)
    origin = await shielded(found)
    if destination.must_be_folder and not (is_inside or origin.is_folder):
        raise CopyError(f"There is no folder {target}.")
    if target.kind not in (None, origin.kind):
        what = "a folder over the file" if origin.is_folder else "a file over the folder"
        raise CopyError(f"Cannot copy {what} {target}.")
    if origin.host is target.host and target.pure.is_relative_to(origin.pure):
        raise CopyError(f"Cannot copy {origin} onto or into itself.")
    return Plan(origin, target)


async def check_takes_several(destination: Side, receiver: Host | None) -> None:
    target, is_folder = await _find(receiver, destination)
    if not is_folder:
        raise CopyError(f"Several sources need an existing folder to go into, and {target} is not one.")


def check_names_differ(sources: Sequence[Side]) -> None:
    for name, count in Counter(source.name for source in sources if source.name).items():
        if count > 1:
            raise InputError(f"{count} of the sources are called {name!r}. Copy them to different places.")
