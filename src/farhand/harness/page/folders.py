"""The folder chooser: listing a server's folders, making one, and opening one as a workspace."""

import posixpath
from typing import Any

from farhand.harness.wire import Call, Method
from farhand.text import visible
from farhand.workspace import mirrors
from farhand.workspace.place import Place, locate

SHOWN = 2000
"""The folders of one listing. Any other can still be typed."""


async def list_folders(call: Call, alias: str, path: str, hidden: bool = False) -> dict[str, Any]:
    folder, names = await call.client.folders.below(alias, path)
    names = sorted((name for name in names if hidden or not name.startswith(".")), key=str.casefold)
    return {
        "path": folder,
        "parent": None if folder == "/" else posixpath.dirname(folder),
        "folders": [{"label": visible(name), "path": posixpath.join(folder, name)} for name in names[:SHOWN]],
        "more": len(names[SHOWN:]),
    }


async def make_folder(call: Call, alias: str, parent: str, name: str) -> str:
    return await call.client.acting_for(tool="new folder").folders.make(alias, parent, name.strip())


def _title(place: Place) -> str:
    """The whole path where the name alone could be another workspace's: staging's `app`, or production's."""
    name = posixpath.basename(place.path)
    others = (each.place for each in mirrors.Workspaces.load().folders if each.place != place)
    taken = any(each.alias == place.alias and posixpath.basename(each.path) == name for each in others)
    return visible(f"{place.alias}: {place.path if taken or not name else name}")


async def open_folder(call: Call, alias: str, path: str) -> str:
    """Returns the mirror, which by then is a workspace of the harness."""
    place = await call.client.folders.open(alias, path)
    await call.request("workspace", {"mirror": place.mirror, "title": _title(place)})
    return place.mirror


async def place_of(call: Call, path: str) -> dict[str, Any] | None:
    """Where one of the harness's paths really is. None if it is local."""
    if not (place := locate(path)):
        return None
    return {
        "alias": visible(place.alias),
        "path": visible(place.path),
        "lost": call.client.view.has_lost(place.alias),
    }


METHODS: dict[str, Method] = {
    "folders.list": list_folders,
    "folders.make": make_folder,
    "folders.open": open_folder,
    "folders.place": place_of,
}
