"""The folder chooser: listing a server's folders, making one, and opening one as a workspace."""

import asyncio
import posixpath
from typing import Any
from weakref import WeakValueDictionary

from farhand.harness.page import places
from farhand.harness.wire import Call, Method
from farhand.text import visible
from farhand.workspace import mirrors
from farhand.workspace.place import Place

SHOWN = 2000
"""The folders of one listing. Any other can still be typed."""

_openings: WeakValueDictionary[str, asyncio.Task[Place]] = WeakValueDictionary()
"""By the name that the page gave each attempt."""


async def list_folders(call: Call, alias: str, path: str, hidden: bool = False) -> dict[str, Any]:
    folder, real, names = await call.client.folders.below(alias, path)
    names = sorted((name for name in names if hidden or not name.startswith(".")), key=str.casefold)
    return {
        "path": folder,
        "leads_to": None if real == folder else visible(real),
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
    link = posixpath.basename((mirrors.link_to(place) or place).path)
    opened_as = f"{link} → " * (link != name)
    return visible(f"{place.alias}: {opened_as}{place.path if taken or not name else name}")


async def open_folder(call: Call, alias: str, path: str, attempt: str | None = None) -> str:
    """Returns the mirror, which by then is a workspace of the harness."""
    opening = asyncio.create_task(call.client.folders.open(alias, path))
    if attempt:
        _openings[attempt] = opening
    place = await opening
    await call.request("workspace", {"mirror": place.mirror, "title": _title(place)})
    return place.mirror


async def cancel_opening(_: Call, attempt: str) -> None:
    if opening := _openings.get(attempt):
        opening.cancel()


METHODS: dict[str, Method] = {
    "folders.list": list_folders,
    "folders.make": make_folder,
    "folders.open": open_folder,
    "folders.cancel": cancel_opening,
    **places.METHODS,
}
