"""What happens before one of the harness's own tools runs, in or towards a remote workspace."""

import asyncio
import posixpath
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from farhand.errors import FarhandError, InputError
from farhand.gate.pending import awaiting_approval
from farhand.harness.conversation import Conversation
from farhand.harness.filesystem import remote
from farhand.harness.wire import Call, Method
from farhand.workspace import access, mirrors
from farhand.workspace.place import SCHEME, Place, locate, unmirror

_ON_A_FILE = ("read", "read_image", "write", "edit")
_PATH_ARGUMENT = {
    **dict.fromkeys(_ON_A_FILE, "file_path"),
    **dict.fromkeys(("glob", "grep", "str_replace_editor"), "path"),
    **dict.fromkeys(("bash", "pwsh"), "workdir"),
    "working_directory": "cd",
    "subagent": "cwd",
}
_PROBED_NAMES = (".git", "AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")


def _probes(folder: str) -> list[str]:
    """What the harness looks for in a folder and its parents whenever it works there."""
    path = PurePosixPath(folder)
    return [folder, *(str(parent / name) for parent in (*path.parents, path) for name in _PROBED_NAMES)]


async def admit(
    call: Call, conversation: dict[str, Any], tool: str, arguments: dict[str, Any]
) -> dict[str, Any]:
    """Raise to deny the call. A `note` is added to its result; a `ticket` lets its command run."""
    call.files.begin_step()
    caller = Conversation(call=call, **conversation)
    path = arguments.get(_PATH_ARGUMENT.get(tool, "")) or ""
    if tool not in _PATH_ARGUMENT or not isinstance(path, str):
        return {}
    place = locate(path, caller.cwd)
    if place is None:
        access.refuse_if_ambiguous(caller, path)
        workspaces = access.remote_folders(caller)
        local = path or caller.cwd
        return (
            {"note": f"[{local} is on the local machine, not on {workspaces[0].alias}]"} if workspaces else {}
        )
    if tool == "pwsh":
        raise InputError(
            f"pwsh runs on the local machine only. To run a command on {place.alias}, use remote_exec."
        )
    if tool == "bash":
        return await _admit_bash(caller, place, arguments)
    if tool == "subagent" and path.lower().startswith(SCHEME):  # the harness would take it for a name
        raise InputError(f"A subagent's cwd cannot be an {SCHEME} path. Write it as {place.mirror}.")
    if tool in ("working_directory", "subagent"):
        return {}
    include = arguments.get("include")
    await access.clear_read(
        caller, call.files, tool, place, recursive=tool == "grep", include=include and str(include)
    )
    if tool in _ON_A_FILE:
        snapshot = await call.files.snapshot(place)
        snapshot.expect(_probes(posixpath.dirname(place.path)))
        with suppress(OSError):
            await snapshot.prefetch(place.path)
    return {}


async def _admit_bash(caller: Conversation, folder: Place, arguments: dict[str, Any]) -> dict[str, Any]:
    # The harness itself asks a person before it widens the mode. The ticket is void unless it did.
    wider = arguments.get("sandbox_permissions")
    if wider in ("workspace-write", "danger-full-access") and access.is_home(caller, folder):
        caller.mode = wider
    command = unmirror(str(arguments.get("command", "")), folder.alias)
    clearance = await access.clear_bash(caller, caller.call.files, folder, command)
    return {"ticket": {"cleared": [folder.url, command, caller.mode], "verdict": clearance.verdict}}


async def begin_turn(call: Call, cwd: str) -> None:
    call.files.begin_step()
    if place := locate(cwd):
        with suppress(FarhandError, OSError):  # the turn's first real call reports it
            mirrors.restore_mirrors()
            (await call.files.snapshot(place)).expect(_probes(place.path))


async def describe(_: Call, cwd: str) -> str:
    """What the model is told about a remote working directory."""
    place = remote(cwd)
    return (
        f"The working directory is the folder {place.path} on the server {place.alias}, reached over ssh. "
        f"Relative paths, paths under {place.at('/').mirror} and ssh://{place.alias}/... paths are on that "
        "server, for the file tools and as bash's workdir. Any other absolute path given to a tool is on the "
        f"local machine, so write the server's /etc/hosts as ssh://{place.alias}/etc/hosts. bash runs on the "
        "server, where commands use its own plain paths. No sandbox confines commands there, whatever else "
        "you were told: keep to the workspace unless the person asks otherwise."
    )


async def hold_approval(_: Call) -> None:
    """Lasts until it is cancelled, which is when the harness's prompt has been answered."""
    with awaiting_approval():
        await asyncio.Event().wait()


METHODS: dict[str, Method] = {
    "admit": admit,
    "turn": begin_turn,
    "describe": describe,
    "approval": hold_approval,
}
