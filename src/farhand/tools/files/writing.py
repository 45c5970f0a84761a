"""`remote_write` and `remote_edit`."""

import asyncio
from collections import defaultdict
from functools import partial
from typing import Any

from pydantic import Field

from farhand import limits
from farhand.errors import FileError, InputError
from farhand.gate.clearance import Action, Clearance, require_person
from farhand.gate.policy import Verdict
from farhand.host.protocol import ABSENT
from farhand.tools.files.paths import SPELLING, Seen, in_workspace, place_of, resolve
from farhand.tools.tool import Arguments, Context, Result, Tool
from farhand.workspace import refusals
from farhand.workspace.access import home_of
from farhand.workspace.edits import apply_edit
from farhand.workspace.files import Fence, Target
from farhand.workspace.place import Place
from farhand.workspace.refusals import refusal

PREVIEW_CHARACTERS = 8000
_IN_WORKSPACE = Verdict("auto", "workspace", "it is inside the workspace")
_CLEARED = Fence("danger-full-access", None)
"""The real path is what was cleared, and the server refuses the write if it has stopped being real."""


class Write(Arguments):
    file_path: str = Field(min_length=1, description=SPELLING)
    content: str = Field(description="The whole of the file's new text.")


class Edit(Arguments):
    file_path: str = Field(min_length=1, description=SPELLING)
    old_string: str = Field(min_length=1, description="The exact text to replace, without line numbers.")
    new_string: str = Field(description="What to put in its place. Empty to delete it.")
    replace_all: bool = Field(default=False, description="Replace every match. Else there must be only one.")


async def _find(seen: Seen, context: Context, place: Place, verb: str) -> tuple[Target, str]:
    """The real path and its version, which must be `ABSENT` or the one that the model has seen."""
    target = await resolve(context, place)
    stat = (await context.files.look(target.place)).stat
    if stat is None:
        return target, ABSENT
    if stat.kind != "file":
        raise refusal(verb, target.shown, "not a regular file", "FS_NOT_REGULAR_FILE")
    if target.place not in seen:
        raise refusal(verb, target.shown, "it exists, so read it with remote_read first", "FS_NOT_OBSERVED")
    if seen[target.place] != stat.version:
        raise refusal(verb, target.shown, f"{refusals.CHANGED}, so read it again", "FS_STALE_VERSION")
    return target, stat.version


def _preview(text: str) -> str:
    hidden = len(text) - PREVIEW_CHARACTERS
    return f"{text[:PREVIEW_CHARACTERS]} [and {hidden} more characters, not shown]" if hidden > 0 else text


async def _clear(context: Context, target: Target, action: Action) -> Clearance:
    caller, files, home = context.caller, context.files, home_of(context.caller)
    if home is None or not await in_workspace(context, target):
        reason = "it writes outside the workspace" if home else "it writes a file, and there is no workspace"
        clearance = await require_person(caller, action, reason)
        files.begin_step()
        return clearance
    root = (await files.look(home)).stat
    if root is None or root.kind != "directory":
        raise FileError(f"The workspace {home.url} is not a folder. Check --workspace.", "FS_NOT_FOUND")
    return Clearance(caller, action, _IN_WORKSPACE)


async def _write(seen: Seen, context: Context, arguments: Write) -> Result:
    size = len(arguments.content.encode(errors="replace"))
    if size > limits.WHOLE_FILE_BYTES:
        raise refusals.too_large("write", arguments.file_path, size, limits.WHOLE_FILE_BYTES)
    target, version = await _find(seen, context, place_of(context.caller, arguments.file_path), "write")
    place, created = target.place, version == ABSENT
    summary = f"{'create' if created else 'overwrite'} {place.path} with {size} bytes"
    action = Action("remote_write", [place.alias], summary, stdin=_preview(arguments.content))
    with (await _clear(context, target, action)).running(place.alias):
        seen[place] = (await context.files.write(target, arguments.content, version, _CLEARED)).version
    text = f"{'Created' if created else 'Overwrote'} {target.shown} ({size} bytes)."
    return Result(text, {"path": place.url, "created": created, "bytes": size})


async def _edit(seen: Seen, turns: dict[Place, asyncio.Lock], context: Context, arguments: Edit) -> Result:
    """Edits that a client sends to one file at once take turns, though not while a person decides."""
    old, new, everywhere = arguments.old_string, arguments.new_string, arguments.replace_all
    if old == new:
        raise InputError("old_string and new_string are the same, so there is nothing to change.")
    spelled = place_of(context.caller, arguments.file_path)
    async with turns[spelled]:
        target, _ = await _find(seen, context, spelled, "edit")
        _, before = await context.files.read_text(target)
    # Nobody is asked about an edit that cannot be made.
    apply_edit(before, old, new, replace_all=everywhere, shown=target.shown)
    place = target.place
    summary = f"replace {'every match' if everywhere else 'one match'} in {place.path}"
    action = Action("remote_edit", [place.alias], summary, stdin=f"{_preview(old)!r} → {_preview(new)!r}")
    with (await _clear(context, target, action)).running(place.alias):
        async with turns[spelled]:
            change = await context.files.edit(
                target, old, new, replace_all=everywhere, expect=seen.get(place, ABSENT), fence=_CLEARED
            )
            seen[place] = change.version
    return Result(f"Edited {target.shown}.", {"path": place.url, "edited": True})


def tools(seen: Seen) -> tuple[Tool[Any], ...]:
    rules = "Read an existing file with remote_read first. Outside the workspace, a person must approve."
    return (
        Tool(
            name="remote_write",
            description=f"Create a text file on a server, and any missing folders, or overwrite one. {rules}",
            arguments=Write,
            handler=partial(_write, seen),
        ),
        Tool(
            name="remote_edit",
            description=f"Replace literal text in a file on a server, and change nothing else. {rules}",
            arguments=Edit,
            handler=partial(_edit, seen, defaultdict(asyncio.Lock)),
        ),
    )
