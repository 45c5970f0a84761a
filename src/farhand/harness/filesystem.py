"""The harness's `ctx.fs` for remote paths. A target is `{targetKey, displayPath}`, both in the mirror."""

import base64
import os
from typing import Any

from farhand.errors import InputError, UnknownServerError
from farhand.harness.wire import Call, Method
from farhand.host.protocol import ABSENT, Look, Stat
from farhand.workspace import watching
from farhand.workspace.files import Change, Fence, Target
from farhand.workspace.mirrors import Workspaces
from farhand.workspace.place import Place, locate
from farhand.workspace.refusals import unresolvable

Json = dict[str, Any]


def remote(path: str, cwd: str | None = None) -> Place:
    if place := locate(path, cwd):
        return place
    raise InputError(f"{path!r} is not a path on a server.")


def _target(target: Json) -> Target:
    return Target(remote(target["targetKey"]), target["displayPath"])


def _fence(policy: Json) -> Fence:
    return Fence(policy["mode"], locate(policy["workspaceRoot"]))


def _info(stat: Stat | None) -> Json | None:
    return stat and {"version": stat.version, "type": stat.kind, "size": stat.size}


def _outcome(change: Change) -> Json:
    return {"version": change.version, "before": change.before, "after": change.after}


async def _look(call: Call, place: Place) -> Look:
    try:
        return await call.files.look(place)
    except UnknownServerError:
        # Walking up from a workspace, the harness asks for `<mirrors>/AGENTS.md`: that is no server's root.
        if place.path == "/" and all(folder.alias != place.alias for folder in Workspaces.load().folders):
            return Look("/", None)
        raise


async def resolve(call: Call, path: str, cwd: str) -> Json:
    place = remote(path, cwd)
    look = await _look(call, place)
    if look.error:
        raise unresolvable(place.mirror, look.error)
    return {"targetKey": place.at(look.real).mirror, "displayPath": place.mirror}


async def stat(call: Call, target: Json) -> Json | None:
    return _info((await _look(call, _target(target).place)).stat)


async def lstat(call: Call, path: str, cwd: str) -> Json | None:
    look = await _look(call, remote(path, cwd))
    if look.is_link:
        return {"version": f"link:{look.real}", "type": "symlink", "size": len(look.real)}
    return _info(look.stat)


async def list_folder(call: Call, target: Json) -> list[list[Any]]:
    """Rows of name, stat, and the target's key where it is not simply the folder's key and the name."""
    folder = _target(target)
    return [
        [name, stat, folder.place.at(real or name).mirror if real or os.name == "nt" else None]
        for name, stat, real in await call.files.list(folder)
    ]


async def read_text(call: Call, target: Json) -> str:
    return (await call.files.read_text(_target(target)))[1]


async def read_text_window(call: Call, target: Json, offset: int, length: int) -> Json:
    text, following = await call.files.read_text_window(_target(target), offset, length)
    return {"text": text, "next": following}


async def read_bytes(call: Call, target: Json, limit: int) -> str:
    return base64.b64encode((await call.files.read_bytes(_target(target), limit))[1]).decode()


async def read_window(call: Call, target: Json, offset: int, length: int) -> str:
    return base64.b64encode(await call.files.read_window(_target(target), offset, length)).decode()


async def write(
    call: Call, target: Json, content: str, policy: Json, diff: int, expected: Json | None = None
) -> Json:
    expect = expected.get("version", ABSENT) if expected else None
    change = await call.files.write(_target(target), content, expect, _fence(policy), diff)
    return {"operation": "create" if change.created else "update", **_outcome(change)}


async def edit(call: Call, target: Json, edit: Json, policy: Json, expected: Json | None = None) -> Json:
    change = await call.files.edit(
        _target(target),
        edit["oldString"],
        edit["newString"],
        replace_all=edit["replaceAll"],
        expect=expected["version"] if expected else None,
        fence=_fence(policy),
    )
    return _outcome(change)


async def watch(call: Call, target: Json) -> None:
    """Send `ready`, then `changed` after each change, until the call is cancelled."""
    changes = watching.changes(call.files, _target(target))
    await anext(changes)
    call.notify("ready", None)
    async for _ in changes:
        call.notify("changed", None)


METHODS: dict[str, Method] = {
    "fs.resolve": resolve,
    "fs.stat": stat,
    "fs.lstat": lstat,
    "fs.list": list_folder,
    "fs.read": read_text,
    "fs.text": read_text_window,
    "fs.watch": watch,
    "fs.bytes": read_bytes,
    "fs.window": read_window,
    "fs.write": write,
    "fs.edit": edit,
}
