"""The gate as it applies to paths: a conversation is at home on one server, and a guest on the others."""

import os
import posixpath

from farhand.errors import InputError
from farhand.gate import policy
from farhand.gate.caller import Caller
from farhand.gate.clearance import Action, Clearance, clear_command, require_person, settle
from farhand.gate.credentials import reads_credentials
from farhand.host.protocol import Command
from farhand.servers import config
from farhand.workspace import mirrors
from farhand.workspace.files import Files
from farhand.workspace.place import Place, is_within, locate


def home_of(caller: Caller) -> Place | None:
    """The remote folder that a person opened for this conversation."""
    return locate(caller.workspace) if caller.workspace else None


def is_home(caller: Caller, place: Place) -> bool:
    home = home_of(caller)
    return home is not None and home.alias == place.alias


def remote_folders(caller: Caller) -> list[Place]:
    """Of the conversation's workspace and its working directory, those that are on a server."""
    return list(filter(None, (home_of(caller), locate(caller.cwd or ""))))


def refuse_if_ambiguous(caller: Caller, local_path: str) -> None:
    """A bare `/srv/app/x` is local, but was hardly meant so in a workspace at the server's `/srv/app`."""
    path = posixpath.normpath(local_path.replace(os.sep, "/"))
    for folder in remote_folders(caller):
        if path.startswith("/") and any(is_within(path, root) for root in mirrors.spellings(folder)):
            raise InputError(
                f"{local_path} is ambiguous: a bare absolute path is on the local machine, but this one lies "
                f"in the workspace's folder on {folder.alias}. For the server's, write {folder.at(path).url}"
            )


async def clear_read(
    caller: Caller,
    files: Files,
    tool: str,
    place: Place,
    *,
    recursive: bool = False,
    include: str | None = None,
) -> None:
    """Away from home, reading or searching credentials needs a person."""
    if not is_home(caller, place):
        await clear_credentials(caller, files, tool, place, recursive=recursive, include=include)


async def clear_credentials(
    caller: Caller,
    files: Files,
    tool: str,
    place: Place,
    *,
    recursive: bool = False,
    include: str | None = None,
) -> bool:
    """Ask if a read can reach credentials, whatever link leads there. Returns whether a person approved."""
    look = await files.look(place)
    recursive = recursive and look.stat is not None and look.stat.kind == "directory"
    if any(reads_credentials(path, recursive=recursive, include=include) for path in {place.path, look.real}):
        action = Action(tool, [place.alias], look.real + (f" ({include})" if include else ""))
        clearance = await require_person(caller, action, "it can reveal credentials", "credential-read")
        clearance.record(place.alias, "done")
        return True
    return False


async def clear_bash(caller: Caller, files: Files, folder: Place, command: str) -> Clearance:
    """Clear the harness's own `bash` to run in a folder on a server."""
    server = mirrors.server_of(folder)
    Command(command, folder.path)
    home = home_of(caller)
    cwd = folder.path if folder == home else (await files.look(folder)).real
    if home is None or home.alias != folder.alias:
        return await clear_command(caller, "bash", [server], command, cwd)
    settings = config.load().settings
    verdict = policy.judge_at_home(command, settings, server, mode=caller.mode, cwd=cwd, workspace=home.path)
    return await settle(caller, Action("bash", [server.alias], command, cwd), verdict)
