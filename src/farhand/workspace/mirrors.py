"""Opened folders, and the empty local folders that stand in for them."""

import asyncio
import os
import posixpath
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel, Field

from farhand import store
from farhand.errors import FileError, InputError
from farhand.host.protocol import Host, Look
from farhand.servers.server import Server
from farhand.text import visible, well_formed
from farhand.workspace.place import Place, is_within, mirrors_root
from farhand.workspace.refusals import explained

_WARNING = """\
# This folder is only a stand-in

The real files are at {url}, on another machine. If you can read this, the Farhand
plugin is not running, and whatever you do here will not reach them. Stop, and ask the
person to run `farhand install` and restart the harness.
"""


class Folder(BaseModel):
    alias: str
    path: str
    """Its real path on the server."""
    spelled: str
    """The path that was asked for, which may pass through links."""
    address: str
    """What the alias was registered as at the time."""
    reached: str
    """Where the user's ssh config led that."""

    @property
    def place(self) -> Place:
        return Place(self.alias, self.path)


class Workspaces(store.Stored):
    file_name: ClassVar[str] = "workspaces.json"
    folders: list[Folder] = Field([])


def make_mirror(place: Place) -> None:
    store.make_folder()
    folder = Path(mirrors_root())
    folder.mkdir(exist_ok=True)
    for name in Path(place.mirror).relative_to(folder).parts:
        (folder / name).mkdir(exist_ok=True)
        if name not in os.listdir(folder):
            raise _taken(place, folder / name)
        folder /= name
    if not (warning := folder / "AGENTS.md").exists():
        warning.write_text(_WARNING.format(url=place.url), encoding="utf-8", errors="replace")


def _taken(place: Place, local: Path) -> FileError:
    """The harness would resolve this mirror to the spelling on disk, which is another folder's."""
    return FileError(
        f"Cannot open {place.path} on {place.alias}: its stand-in would be {local}, and this computer "
        "does not tell that from another folder's, which differs in letter case or in how accents are "
        "encoded. Add the server under a second alias, and open the folder there.",
        "FS_IO_ERROR",
    )


def restore_mirrors() -> None:
    """Make any deleted mirror again."""
    for folder in Workspaces.load().folders:
        if not os.path.exists(os.path.join(folder.place.mirror, "AGENTS.md")):
            with suppress(OSError, FileError):
                make_mirror(folder.place)


async def _check_folder(host: Host, asked: Place, look: Look) -> None:
    path, alias = visible(asked.path), asked.alias
    denied = FileError(f"Cannot open {path} on {alias}: permission denied.", "FS_PERMISSION_DENIED")
    if look.error == "EACCES":
        raise denied
    if look.stat is None:
        raise FileError(f"There is no folder {path} on {alias}.", "FS_NOT_FOUND")
    if look.stat.kind != "directory":
        raise FileError(f"{path} on {alias} is not a folder.", "FS_NOT_DIRECTORY")
    if odd := next((each for each in (asked.path, look.real) if each != well_formed(each)), None):
        raise InputError(
            f"Cannot open {visible(odd)} on {alias}: the path of a workspace must be UTF-8, and this one is "
            "in another encoding. Rename the folder, or open one above it."
        )
    if not await _is_readable(host, look.real):
        raise denied


async def _is_readable(host: Host, folder: str) -> bool:
    """Whether the login may both list it and reach what is in it."""
    with explained("open", visible(folder)), suppress(PermissionError):
        _, [inside] = await asyncio.gather(host.scan(folder), host.look([posixpath.join(folder, ".git")]))
        return inside.error != "EACCES"
    return False


async def open_folder(host: Host, server: Server, asked: Place, look: Look) -> Place:
    """Make a folder on a server a workspace. It stays the folder that any link in `asked` leads to now."""
    alias = server.alias
    await _check_folder(host, asked, look)
    address, reached = server.address, host.login.address
    folder = Folder(alias=alias, path=look.real, spelled=asked.path, address=address, reached=reached)
    restore_mirrors()  # a deleted one still has the first claim on its name
    with Workspaces.editing() as state:
        make_mirror(folder.place)
        state.folders = [*(other for other in state.folders if other.place != folder.place), folder]
    return folder.place


def opened_around(place: Place) -> Folder | None:
    """The innermost opened folder that holds a place, by either of its paths."""
    around = [
        folder
        for folder in Workspaces.load().folders
        if folder.alias == place.alias
        and (is_within(place.path, folder.path) or place.path == folder.spelled)
    ]
    return max(around, key=lambda folder: len(folder.path), default=None)


def link_to(workspace: Place) -> Place | None:
    """The path that it was opened by, if that passed through a link."""
    others = (each for each in spellings(workspace) if posixpath.normpath(each) != workspace.path)
    return next(map(workspace.at, others), None)


def any_on(alias: str) -> bool:
    return any(folder.alias == alias for folder in Workspaces.load().folders)


def spellings(workspace: Place) -> set[str]:
    """The paths by which the server's own output may name this workspace."""
    folders = Workspaces.load().folders
    return {workspace.path, *(folder.spelled for folder in folders if folder.place == workspace)}
