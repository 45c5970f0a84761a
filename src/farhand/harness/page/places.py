"""What the page says of a remote path: where it is, whether it can be reached, and what holds there."""

from contextlib import suppress
from typing import Any

from farhand.errors import FarhandError
from farhand.harness.conversation import Json, client_for
from farhand.harness.filesystem import remote
from farhand.harness.wire import Call, Method
from farhand.text import visible
from farhand.workspace import mirrors
from farhand.workspace.place import Place, locate

_MODES = {
    **{name: name for name in ("read-only", "workspace-write", "danger-full-access")},
    "auto": "danger-full-access",
}
"""Of the harness's own permission presets."""


def _is_lost(call: Call, place: Place) -> bool:
    view = call.client.view
    return view.has_lost(place.alias) or view.trouble(place) is not None


async def place_of(call: Call, path: str) -> dict[str, Any] | None:
    """Where one of the harness's paths really is. None if it is local."""
    if not (place := locate(path)):
        return None
    return {"alias": visible(place.alias), "path": visible(place.path), "lost": _is_lost(call, place)}


async def reach(call: Call, path: str) -> None:
    """Raises why its server cannot be reached."""
    await call.client.view.glance(remote(path))


async def retry(call: Call, path: str) -> None:
    """The same for a click, which may repeat a rejected login."""
    await call.client.view.look(remote(path))


async def _sandbox(call: Call, workspace: Place, conversation: str, preset: str | None) -> Json:
    mode = _MODES.get(preset or "")
    about = {"id": conversation, "mode": mode, "workspace": workspace.mirror, "cwd": workspace.mirror}
    with suppress(FarhandError):
        found = await client_for(call, about, "badge").view.confinement(workspace)
        if found is None:
            return {"state": "lifted" if mode == "danger-full-access" else "off"}
        if mode:
            return {"state": found.enforcement, "mode": found.mode, "gaps": found.gaps}
    return {"state": "unknown"}


async def _pin(call: Call, workspace: Place) -> Json | None:
    if not (link := mirrors.link_to(workspace)):
        return None
    now = workspace.path
    with suppress(FarhandError):
        look = await call.client.view.glance(link)
        now = look.real if look.stat else ""
    return {"link": visible(link.path), "moved_to": None if now == workspace.path else visible(now)}


async def about_workspace(call: Call, path: str, conversation: str, preset: str | None = None) -> Json:
    """For the badge, which is how a lost link comes back while no pane is open."""
    if _is_lost(call, workspace := remote(path)):
        with suppress(FarhandError):
            await call.client.view.glance(workspace)
    return {
        "sandbox": await _sandbox(call, workspace, conversation, preset),
        "pin": await _pin(call, workspace),
    }


METHODS: dict[str, Method] = {
    "folders.place": place_of,
    "folders.reach": reach,
    "folders.retry": retry,
    "folders.workspace": about_workspace,
}
