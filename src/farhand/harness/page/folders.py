"""The folder chooser: listing a server's folders, making one, and opening one as a workspace."""

import posixpath
import shlex
from typing import Any

from farhand.errors import FileError, InputError
from farhand.gate.clearance import BY_A_PERSON, Action, Clearance
from farhand.harness.page.person import PERSON
from farhand.harness.wire import Call, Method
from farhand.host.capture import capture
from farhand.host.protocol import Command, from_home, link_lost
from farhand.servers import config
from farhand.text import visible
from farhand.workspace import mirrors
from farhand.workspace.place import Place, locate
from farhand.workspace.refusals import explained

SHOWN = 2000
"""The folders of one listing. Any other can still be typed."""


def _typed(path: str) -> str:
    if "\0" in path:
        raise InputError("A path cannot hold a NUL character.")
    return path


async def list_folders(call: Call, alias: str, path: str, hidden: bool = False) -> dict[str, Any]:
    host = await call.fleet.host(alias)
    asked = Place(alias, "/").at(from_home(host, _typed(path))).path
    # Links stay as they were walked, so that going up leads back. Only the server can resolve `..`.
    folder = (await host.look([asked]))[0].real if ".." in asked.split("/") else asked
    shown = visible(f"{alias}:{folder}")
    with explained("list", shown):
        try:
            entries = await host.scan(folder)
        except NotADirectoryError:
            raise FileError(f"{shown} is not a folder.", "FS_NOT_DIRECTORY") from None
    names = [
        entry.name
        for entry in entries
        if entry.stat and entry.stat.kind == "directory" and (hidden or not entry.name.startswith("."))
    ]
    names.sort(key=str.casefold)
    return {
        "path": folder,
        "parent": None if folder == "/" else posixpath.dirname(folder),
        "folders": [{"label": visible(name), "path": posixpath.join(folder, name)} for name in names[:SHOWN]],
        "more": len(names[SHOWN:]),
    }


async def make_folder(call: Call, alias: str, parent: str, name: str) -> str:
    name = name.strip()
    if name in ("", ".", "..") or "/" in name:
        raise InputError("Give the new folder a name of its own, without a slash.")
    host = await call.fleet.host(alias)
    path = posixpath.join(from_home(host, parent), name)
    command = Command(f"mkdir {shlex.quote(path)}", posix=True)
    timeout_ms = config.load().settings.probe_timeout_ms
    with Clearance(PERSON, Action("new folder", [alias], command.script), BY_A_PERSON).running(alias):
        ran = await capture(host, command, timeout_ms=timeout_ms, max_bytes=1000)
        if ran.timed_out:
            raise link_lost(alias, "it did not say whether it made the folder")
        if ran.exit.code != 0:
            raise FileError(f"On {alias}: {visible(ran.stderr.text.strip())}", "FS_IO_ERROR")
    return path


def _title(place: Place) -> str:
    """The whole path where the name alone could be another workspace's: staging's `app`, or production's."""
    name = posixpath.basename(place.path)
    others = (each.place for each in mirrors.Workspaces.load().folders if each.place != place)
    taken = any(each.alias == place.alias and posixpath.basename(each.path) == name for each in others)
    return visible(f"{place.alias}: {place.path if taken or not name else name}")


async def open_folder(call: Call, alias: str, path: str) -> str:
    """Returns the mirror, which by then is a workspace of the harness."""
    place = await mirrors.open_folder(call.fleet, alias, _typed(path))
    await call.request("workspace", {"mirror": place.mirror, "title": _title(place)})
    return place.mirror


async def place_of(call: Call, path: str) -> dict[str, Any] | None:
    """Where one of the harness's paths really is. None if it is local."""
    if not (place := locate(path)):
        return None
    return {
        "alias": visible(place.alias),
        "path": visible(place.path),
        "lost": call.files.has_lost(place.alias),
    }


QUESTIONS: dict[str, Method] = {
    "folders.list": list_folders,
    "folders.make": make_folder,
    "folders.open": open_folder,
    "folders.place": place_of,
}
