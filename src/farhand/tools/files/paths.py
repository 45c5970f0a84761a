"""How the file tools take and show paths."""

import os
import posixpath

from farhand.errors import InputError
from farhand.gate.caller import Caller
from farhand.servers import config
from farhand.text import visible
from farhand.tools.tool import Context
from farhand.workspace.access import home_of
from farhand.workspace.files import Fence, Target
from farhand.workspace.place import Place, is_within, locate

Seen = dict[Place, str]
"""The version of each real path, as the model last read or wrote it."""

SPELLING = "ssh://ALIAS/absolute/path, or relative to the workspace."

INSTRUCTIONS = (
    "remote_read, remote_write, remote_edit, remote_list, remote_glob and remote_grep work on files on "
    "servers, never on local ones. Write a path as ssh://ALIAS/absolute/path. Prefer them to cat, sed, find "
    "and grep in remote_exec. Read an existing file with remote_read before you change it."
)


def _names_a_server(path: str) -> bool:
    alias, colon, _ = path.partition(":")
    return bool(colon) and locate(path) is None and alias in config.load().servers


def place_of(caller: Caller, path: str | None) -> Place:
    """Where a tool's path is. Without a path, the workspace."""
    home, path = home_of(caller), path or ""
    if _names_a_server(path):  # as remote_copy and scp spell it, and hardly meant as a file's name
        alias, _, rest = path.partition(":")
        if not rest.startswith("/"):
            raise InputError(f"{path!r} is not an absolute path. Write ssh://{alias}/absolute/path")
        path = f"ssh://{alias}{rest}"
    place = locate(path)
    if path.startswith("~") or (place and is_within(place.path, "/~")):
        raise InputError(f"{path!r}: ~ is not expanded. Write ssh://ALIAS/absolute/path")
    if place:
        return place
    is_absolute = path.startswith("/") or os.path.isabs(path)
    if home and not is_absolute:
        return home.at(path)
    spelled = f"ssh://{home.alias if home else 'ALIAS'}{path if path.startswith('/') else '/absolute/path'}"
    if is_absolute:
        raise InputError(f"{path} is a local path, and this tool works only on servers. Write {spelled}")
    raise InputError(f"There is no workspace for a relative path to start in. Write {spelled}")


def shown(caller: Caller, place: Place) -> str:
    """The shortest spelling that `place_of` takes back to `place`."""
    home = home_of(caller)
    if home is None or home.alias != place.alias or not is_within(place.path, home.path):
        return place.url
    relative = place.path[len(home.path) :].lstrip("/") or "."
    is_misread = relative.startswith("~") or _names_a_server(relative)
    return posixpath.join(".", relative) if is_misread else relative


async def resolve(context: Context, place: Place, *, prefetch: bool = False) -> Target:
    """The real path. The workspace's, and with `prefetch` a small file, come in the same round trip."""
    home, snapshot = home_of(context.caller), await context.files.snapshot(place)
    if home and home.alias == place.alias:
        snapshot.expect([home.path])
    if prefetch and "\0" not in place.path:
        await snapshot.prefetch(place.path)
    return await context.files.resolve(place, place.url)


async def in_workspace(context: Context, target: Target) -> bool:
    return await context.files.may_write(target.place, Fence("workspace-write", home_of(context.caller)))


def listed(names: list[str]) -> str:
    """One name a line, whatever the names hold."""
    return "\n".join(map(visible, names))
