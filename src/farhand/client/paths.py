"""How the file operations take paths, and how their results spell them."""

import os
import posixpath

from farhand.client.road import Road
from farhand.errors import InputError
from farhand.workspace import mirrors
from farhand.workspace.place import Place, is_within, locate


def _names_a_server(road: Road, path: str) -> bool:
    alias, colon, _ = path.partition(":")
    return bool(colon) and locate(path) is None and road.state.config.find(alias) is not None


def place_of(road: Road, path: str | None) -> Place:
    """Where `ssh://ALIAS/PATH`, `ALIAS:/PATH` or a relative path is. None is the workspace."""
    workspace, path = road.workspace, path or ""
    if _names_a_server(road, path):  # as remote_copy and scp spell it, and hardly meant as a file's name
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
    if workspace and not is_absolute:
        return workspace.at(path)
    alias = workspace.alias if workspace else "ALIAS"
    spelled = f"ssh://{alias}{path if path.startswith('/') else '/absolute/path'}"
    if is_absolute:
        raise InputError(f"{path} is a local path, and this tool works only on servers. Write {spelled}")
    raise InputError(f"There is no workspace for a relative path to start in. Write {spelled}")


async def begin_at(road: Road, path: str | None) -> Place:
    """Start an operation on that path. The workspace, where a relative one starts, is known only then."""
    await road.begin()
    return place_of(road, path)


def shown(road: Road, place: Place) -> str:
    """The shortest spelling that `place_of` takes back to `place`."""
    workspace = road.workspace_on(place.alias)
    if workspace is None or not is_within(place.path, workspace.path):
        return place.url
    relative = place.path[len(workspace.path) :].lstrip("/") or "."
    is_misread = relative.startswith("~") or _names_a_server(road, relative)
    return posixpath.join(".", relative) if is_misread else relative


def remote_folders(road: Road) -> list[Place]:
    """Of the caller's workspace and its working directory, those that are on a server."""
    return list(filter(None, (road.workspace, locate(road.caller.cwd or ""))))


def refuse_if_ambiguous(road: Road, local_path: str) -> None:
    """A bare `/srv/app/x` is local, but was hardly meant so in a workspace at the server's `/srv/app`."""
    path = posixpath.normpath(local_path.replace(os.sep, "/"))
    for folder in remote_folders(road):
        if path.startswith("/") and any(is_within(path, root) for root in mirrors.spellings(folder)):
            raise InputError(
                f"{local_path} is ambiguous: a bare absolute path is on the local machine, but this one lies "
                f"in the workspace's folder on {folder.alias}. For the server's, write {folder.at(path).url}"
            )
