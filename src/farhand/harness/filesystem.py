"""The harness's `ctx.fs` for remote paths. A target is `{targetKey, displayPath}`, both in the mirror."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from farhand.client.client import Client
from farhand.client.files import Change, File
from farhand.client.view import ABSENT, Look, Stat
from farhand.errors import InputError, NotApprovedError, RefusedError, UnknownServerError
from farhand.harness.conversation import Json, client_for
from farhand.harness.wire import Call, Method
from farhand.workspace import mirrors
from farhand.workspace.edits import Edit
from farhand.workspace.place import Place, locate
from farhand.workspace.refusals import refusal


def remote(path: str, cwd: str | None = None) -> Place:
    if place := locate(path, cwd):
        return place
    raise InputError(f"{path!r} is not a path on a server.")


def _file(target: Json) -> File:
    return File(remote(target["targetKey"]), target["displayPath"])


def _info(stat: Stat | None) -> Json | None:
    return stat and {"version": stat.version, "type": stat.kind, "size": stat.size}


def _outcome(change: Change) -> Json:
    return {"version": change.version, "before": change.before, "after": change.after}


async def _look(call: Call, place: Place) -> Look:
    try:
        return await call.client.view.look(place)
    except UnknownServerError:
        # Walking up from a workspace, the harness asks for `<mirrors>/AGENTS.md`: that is no server's root.
        if place.path == "/" and not mirrors.any_on(place.alias):
            return Look("/", None)
        raise


async def resolve(call: Call, path: str, cwd: str) -> Json:
    place = remote(path, cwd)
    look = await _look(call, place)
    real = (await call.client.view.resolve(place)).place if look.error else place.at(look.real)
    return {"targetKey": real.mirror, "displayPath": place.mirror}


async def stat(call: Call, target: Json) -> Json | None:
    return _info((await _look(call, _file(target).place)).stat)


async def lstat(call: Call, path: str, cwd: str) -> Json | None:
    look = await _look(call, remote(path, cwd))
    if look.is_link:
        return {"version": f"link:{look.real}", "type": "symlink", "size": len(look.real)}
    return _info(look.stat)


async def list_folder(call: Call, target: Json) -> list[list[Any]]:
    """Rows of name, stat, and the target's key where it is not simply the folder's key and the name."""
    folder = _file(target)
    return [
        [name, stat, folder.place.at(real or name).mirror if real or os.name == "nt" else None]
        for name, stat, real in await call.client.view.list(folder)
    ]


async def read_text(call: Call, target: Json) -> str:
    return await call.client.view.read_text(_file(target))


async def read_text_window(call: Call, target: Json, offset: int, length: int) -> Json:
    text, following = await call.client.view.read_text_window(_file(target), offset, length)
    return {"text": text, "next": following}


async def read_bytes(call: Call, target: Json, limit: int) -> str:
    return base64.b64encode(await call.client.view.read_bytes(_file(target), limit)).decode()


async def read_window(call: Call, target: Json, offset: int, length: int) -> str:
    return base64.b64encode(await call.client.view.read_window(_file(target), offset, length)).decode()


@contextmanager
def _changing(
    call: Call, file: File, policy: Json, mode: str | None, tool: str, session: str | None, turn: object
) -> Iterator[Client]:
    """`policy` is that of this one call. `mode`, `session` and `turn` are the conversation's, if any."""
    conversation = {
        "id": session,
        "mode": mode or policy["mode"],
        "workspace": policy["workspaceRoot"],
        "turn": turn,
    }
    try:
        yield client_for(call, conversation, tool, policy["mode"])
    except NotApprovedError:
        raise
    except RefusedError:  # by this code the harness knows to tell the model how to ask for a wider mode
        why = f"file access denied under {policy['mode']} mode"
        raise refusal("write", file.shown, why, "FS_SANDBOX_DENIED") from None


async def write(
    call: Call,
    target: Json,
    content: str,
    policy: Json,
    diff: int,
    expected: Json | None = None,
    mode: str | None = None,
    tool: str = "write",
    session: str | None = None,
    turn: object = None,
) -> Json:
    file, expect = _file(target), expected.get("version", ABSENT) if expected else None
    with _changing(call, file, policy, mode, tool, session, turn) as client:
        found = await client.files.locate_change(tool, *file)
        change = await client.files.write_located(found, content, expect, diff)
    return {"operation": "create" if change.created else "update", **_outcome(change)}


async def edit(
    call: Call,
    target: Json,
    edit: Json,
    policy: Json,
    expected: Json | None = None,
    mode: str | None = None,
    tool: str = "edit",
    session: str | None = None,
    turn: object = None,
) -> Json:
    file, wanted = _file(target), Edit(edit["oldString"], edit["newString"], edit["replaceAll"])
    with _changing(call, file, policy, mode, tool, session, turn) as client:
        found = await client.files.locate_change(tool, *file)
        versions = {found.file.place: expected["version"]} if expected else {}
        return _outcome(await client.files.edit_located(found, wanted, versions))


async def watch(call: Call, target: Json) -> None:
    """Send `ready`, then `changed` after each change, until the call is cancelled."""
    changes = call.client.view.changes(_file(target))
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
