"""The harness's `ctx.fs` for remote paths. A target is `{targetKey, displayPath}`, both in the mirror."""

import base64
import os
from collections.abc import Awaitable, Callable
from typing import Any

from farhand.client.files import Change, File, FileOperations
from farhand.client.located import Located
from farhand.client.view import ABSENT, Look, Stat
from farhand.errors import InputError, NotApprovedError, RefusedError, UnknownServerError
from farhand.harness.conversation import Json, client_for
from farhand.harness.wire import Call, Method
from farhand.workspace import mirrors
from farhand.workspace.edits import Edit
from farhand.workspace.lines import PastTheEndError, Wanted
from farhand.workspace.place import Place, locate
from farhand.workspace.refusals import refusal

_READ_BYTES = 40_000


def remote(path: str, cwd: str | None = None) -> Place:
    if place := locate(path, cwd):
        return place
    raise InputError(f"{path!r} is not a path on a server.")


def _file(target: Json) -> File:
    return File(remote(target["targetKey"]), remote(target["displayPath"]).url)


def _info(stat: Stat | None) -> Json | None:
    return stat and {"version": stat.version, "type": stat.kind, "size": stat.size}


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
    return _target(place, real)


def _target(spelled: Place, real: Place) -> Json:
    return {"targetKey": real.mirror, "displayPath": spelled.mirror}


def foreseen(path: str, place: Place, look: Look) -> Json:
    """The answers that `resolve` of `path`, and then `stat`, would give after that look."""
    return {"path": path, "target": _target(place, place.at(look.real)), "info": _info(look.stat)}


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


async def read_page(call: Call, target: Json, offset: int, limit: int, most_bytes: int) -> Json:
    """For the page's preview."""
    try:
        _, found = await call.client.view.read_lines(_file(target), Wanted(offset, limit, most_bytes))
    except PastTheEndError:
        return {"text": "", "lines": 0, "eof": True}
    return {"text": "\n".join(found.lines), "lines": len(found.lines), "eof": not found.has_more}


async def read_lines(call: Call, target: Json, offset: int, limit: int) -> Json:
    """For the `read` tool. What is read of a compressed file gives no version to write over."""
    stat, found = await call.client.view.read_lines(_file(target), Wanted(offset, limit))
    found = found.numbered_within(_READ_BYTES)
    return {
        "version": None if found.is_compressed else stat.version,
        "first": found.first,
        "lines": found.lines,
        "total": found.total,
        "text": found.numbered,
    }


async def read_bytes(call: Call, target: Json, limit: int) -> str:
    return base64.b64encode(await call.client.view.read_bytes(_file(target), limit)).decode()


async def read_window(call: Call, target: Json, offset: int, length: int) -> str:
    return base64.b64encode(await call.client.view.read_window(_file(target), offset, length)).decode()


async def _change(
    call: Call,
    make: Callable[[FileOperations, Located], Awaitable[Change]],
    target: Json,
    policy: Json,
    tool: str,
    mode: str | None = None,
    session: str | None = None,
    turn: object = None,
    is_guessed: bool = False,
) -> tuple[Change, Json]:
    """`policy` is that of this one call. `mode`, `session` and `turn` are the conversation's, if any."""
    conversation = {
        "id": session,
        "mode": mode or policy["mode"],
        "workspace": policy["workspaceRoot"],
        "turn": turn,
    }
    client, file = client_for(call, conversation, tool, policy["mode"]), _file(target)
    try:
        if is_guessed:
            real, change = await client.admission.make_change(tool, remote(target["displayPath"]), make)
        else:
            found = await client.files.locate_change(tool, file.place, file.shown)
            real, change = file.place, await make(client.files, found)
    except NotApprovedError:
        raise
    except RefusedError:  # by this code the harness knows to tell the model how to ask for a wider mode
        why = f"file access denied under {policy['mode']} mode"
        raise refusal("write", file.shown, why, "FS_SANDBOX_DENIED") from None
    outcome = {"version": change.version, "before": change.before, "after": change.after}
    return change, outcome | ({"targetKey": real.mirror} if is_guessed else {})


async def write(
    call: Call, content: str, diff: int, expected: Json | None = None, tool: str = "write", **about: Any
) -> Json:
    expect = expected.get("version", ABSENT) if expected else None
    change, outcome = await _change(
        call, lambda files, found: files.write_located(found, content, expect, diff), tool=tool, **about
    )
    return {"operation": "create" if change.created else "update", **outcome}


async def edit(
    call: Call, edit: Json, expected: Json | None = None, tool: str = "edit", **about: Any
) -> Json:
    wanted = Edit(edit["oldString"], edit["newString"], edit["replaceAll"])

    def make(files: FileOperations, found: Located) -> Awaitable[Change]:
        return files.edit_located(found, wanted, {found.file.place: expected["version"]} if expected else {})

    return (await _change(call, make, tool=tool, **about))[1]


async def watch(call: Call, target: Json) -> None:
    """Send `ready`, then `changed` after each change, until the call is cancelled or the server is lost."""
    changes = call.client.view.changes(_file(target))
    await anext(changes)
    call.notify("ready", None)
    async for _ in changes:
        call.notify("changed", None)


async def wait_out(call: Call, path: str, cwd: str) -> None:
    await call.client.view.wait_out(remote(path, cwd))


async def skill_versions(call: Call, folders: list[str]) -> dict[str, str | None]:
    found = await call.client.view.skills_in([*map(remote, folders)])
    return {place.mirror: version for place, version in found.items()}


async def have_changed(call: Call, versions: dict[str, str | None]) -> bool:
    before = {remote(path): version for path, version in versions.items()}
    return await call.client.view.versions_of([*before]) != before


METHODS: dict[str, Method] = {
    "fs.resolve": resolve,
    "fs.stat": stat,
    "fs.lstat": lstat,
    "fs.list": list_folder,
    "fs.read": read_text,
    "fs.text": read_text_window,
    "fs.page": read_page,
    "fs.lines": read_lines,
    "fs.watch": watch,
    "fs.outage": wait_out,
    "fs.skills": skill_versions,
    "fs.changed": have_changed,
    "fs.bytes": read_bytes,
    "fs.window": read_window,
    "fs.write": write,
    "fs.edit": edit,
}
