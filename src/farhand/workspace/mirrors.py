"""Opened folders, and the empty local folders that stand in for them."""

from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel, Field

from farhand import store
from farhand.errors import ConfigError, FileError
from farhand.host.fleet import Fleet
from farhand.host.protocol import Host, from_home
from farhand.servers import config
from farhand.servers.server import Server
from farhand.workspace.place import Place, is_within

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
    folders: list[Folder] = Field(default_factory=list)


def make_mirror(place: Place) -> None:
    store.make_home()
    warning = Path(place.mirror, "AGENTS.md")
    if not warning.exists():
        warning.parent.mkdir(parents=True, exist_ok=True)
        warning.write_text(_WARNING.format(url=place.url), encoding="utf-8", errors="replace")


def restore_mirrors() -> None:
    """Make any deleted mirror again."""
    for folder in Workspaces.load().folders:
        with suppress(OSError):
            make_mirror(folder.place)


async def open_folder(fleet: Fleet, alias: str, path: str) -> Place:
    """Make a folder on a server a workspace. `path` may be relative to the login's home."""
    server = config.load().server(alias)
    host = await fleet.host(server)
    asked = Place(alias, "/").at(from_home(host, path))
    [look] = await host.look([asked.path])
    if look.error == "EACCES":
        raise FileError(f"Cannot open {asked.path} on {alias}: permission denied.", "FS_PERMISSION_DENIED")
    if look.stat is None:
        raise FileError(f"There is no folder {asked.path} on {alias}.", "FS_NOT_FOUND")
    if look.stat.kind != "directory":
        raise FileError(f"{asked.path} on {alias} is not a folder.", "FS_NOT_DIRECTORY")
    address, reached = server.destination.address, host.login.address
    folder = Folder(alias=alias, path=look.real, spelled=asked.path, address=address, reached=reached)
    with Workspaces.editing() as state:
        state.folders = [*(other for other in state.folders if other.place != folder.place), folder]
    make_mirror(folder.place)
    return folder.place


def _workspace_around(place: Place) -> Folder | None:
    around = [
        folder
        for folder in Workspaces.load().folders
        if folder.alias == place.alias and is_within(place.path, folder.path)
    ]
    return max(around, key=lambda folder: len(folder.path), default=None)


def _moved(folder: Folder, then: str, now: str) -> ConfigError:
    return ConfigError(
        f"{folder.place.url} was opened on {then}, but {folder.alias} is now {now}. "
        f"If that is intended, open it again: `farhand open {folder.alias}:{folder.path}`."
    )


def server_of(place: Place) -> Server:
    """The server that a place is on, unless its workspace was opened on another machine of that name."""
    server = config.load().server(place.alias)
    if (folder := _workspace_around(place)) and folder.address != server.destination.address:
        raise _moved(folder, folder.address, server.destination.address)
    return server


def check_reached(place: Place, address: str) -> None:
    """An edit of the ssh config, too, can lead an alias to another machine."""
    if (folder := _workspace_around(place)) and folder.reached != address:
        raise _moved(folder, folder.reached, address)


async def host_of(fleet: Fleet, place: Place) -> Host:
    host = await fleet.host(server_of(place))
    check_reached(place, host.login.address)
    return host


def spellings(workspace: Place) -> set[str]:
    """The paths by which the server's own output may name this workspace."""
    folders = Workspaces.load().folders
    return {workspace.path, *(folder.spelled for folder in folders if folder.place == workspace)}
