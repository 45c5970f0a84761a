"""Which machine a path is on. `<mirror>/srv/x` and `ssh://ALIAS/srv/x` are remote; all else is local."""

import os
import posixpath
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from farhand import store
from farhand.errors import InputError

SCHEME = "ssh://"

# What Windows forbids in a name: some characters, a final dot or space, and device names.
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"\\|?*%\x00-\x1f]|[. ]\Z|\A(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z)).', re.IGNORECASE
)


@cache
def _real_mirrors(state: Path) -> str:
    return str(state.resolve() / "mirrors")


def mirrors_root() -> str:
    """A real path, because the harness resolves the links in a workspace's path."""
    return _real_mirrors(store.folder())


def windows_name(name: str) -> str:
    """A server's file name as one that Windows allows. `urllib.parse.unquote` reverses it."""
    return name if name == ".." else _NOT_ON_WINDOWS.sub(lambda found: f"%{ord(found[0]):02X}", name)


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


@dataclass(frozen=True)
class Place:
    alias: str
    path: str
    """Absolute on the server. It may hold `..`, which only the server can resolve."""

    @property
    def url(self) -> str:
        return f"{SCHEME}{self.alias}{self.path}"

    @property
    def mirror(self) -> str:
        names = [self.alias, *filter(None, self.path.split("/"))]
        return os.sep.join([mirrors_root(), *(map(windows_name, names) if os.name == "nt" else names)])

    def at(self, path: str) -> "Place":
        """Another path on the same server: absolute, or relative to this one."""
        names = posixpath.join(self.path, path).split("/")
        return Place(self.alias, "/" + "/".join(name for name in names if name not in ("", ".")))


def _from_rest(rest: str) -> Place | None:
    alias, _, path = rest.partition("/")
    return Place(alias, "/").at(f"/{path}") if alias not in ("", ".", "..") else None


def _in_mirror(path: str) -> Place | None:
    prefix = mirrors_root() + os.sep
    if not os.path.normcase(path).startswith(os.path.normcase(prefix)):
        return None
    rest = path[len(prefix) :]
    return _from_rest(unquote(rest.replace("\\", "/")) if os.name == "nt" else rest)


def locate(path: str, cwd: str | None = None) -> Place | None:
    """Where `path`, taken from the folder `cwd`, is on a server. None if it is local."""
    if path[: len(SCHEME)].lower() == SCHEME:
        if place := _from_rest(path[len(SCHEME) :]):
            return place
        raise InputError(f"{path!r} names no server. Write it as ssh://ALIAS/path.")
    path = os.path.join(cwd or "", path)
    # As written first: `..` climbs to the server's root, and never out of the mirror.
    return _in_mirror(path) or _in_mirror(os.path.normpath(path))


def split_target(target: str) -> tuple[str, str]:
    """`ALIAS:PATH` or `ssh://ALIAS/PATH` as (alias, path). The path may be relative to the login's home."""
    if place := locate(target):
        return place.alias, place.path
    alias, colon, path = target.partition(":")
    if not (alias and colon):
        raise InputError(f"{target!r} is not ALIAS:PATH, such as web:/srv/app.")
    return alias, path


def unmirror(text: str, alias: str) -> str:
    """`text` with each path in that server's mirror spelled as the server knows it."""
    root = re.escape(Place(alias, "/").mirror)
    return re.sub(rf"{root}(?:/|(?![\w.@+-]))", "/", text)
