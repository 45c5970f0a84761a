"""The fence and the gate, as they apply to both ends of a copy that a model asks for."""

import os
import shlex
from pathlib import PurePath, PurePosixPath

from farhand import store
from farhand.gate.assessment import assess
from farhand.gate.caller import Caller
from farhand.gate.credentials import reads_credentials
from farhand.gate.policy import ALWAYS_ASK, Verdict, always_asks
from farhand.servers import config
from farhand.transfer.ends import End, Plan
from farhand.workspace.access import home_of
from farhand.workspace.files import Fence, Files


def _spellings(end: End) -> set[str]:
    """Its real path and the one that led there, as the gate writes paths."""
    paths = {end.path, end.spelled}
    return paths if end.host else {os.path.splitdrive(path)[1].replace(os.sep, "/") for path in paths}


def _holds_credentials(end: End) -> bool:
    return any(reads_credentials(path, recursive=end.is_folder) for path in _spellings(end))


def _touches_our_state(target: End) -> bool:
    """Whether it is in or around the folder of the gate's own settings. A server may be this machine."""
    folders: list[PurePath] = [store.home().resolve()]
    if target.host:
        folders = [PurePosixPath(folders[0].as_posix()), PurePosixPath(target.host.login.home, ".farhand")]
    paths = [[part.casefold() for part in path.parts] for path in (target.pure, PurePath(target.spelled))]
    return any(
        all(ours.casefold() == part for ours, part in zip(folder.parts, path, strict=False))
        for folder in folders
        for path in paths
    )


async def _in_workspace(caller: Caller, files: Files, end: End) -> bool:
    home = home_of(caller)
    if end.place:
        return await files.may_write(end.place, Fence("workspace-write", home))
    return bool(caller.workspace and not home and end.pure.is_relative_to(os.path.realpath(caller.workspace)))


def _risk_of_writing(target: End) -> Verdict | None:
    """What the gate would make of a `cp` to the same place."""
    for path in sorted(_spellings(target)):
        found = assess(shlex.join(["cp", "-r", "copied", path]))
        if found.risk:
            return Verdict("ask", "high-risk", found.reason, found.risk)
    if _holds_credentials(target):
        return Verdict("ask", "high-risk", "it can replace credentials", "credential-write")
    return None


async def judge(caller: Caller, files: Files, plan: Plan) -> Verdict:
    """One verdict for the whole copy, which gives every reason to ask."""
    if caller.mode == "read-only":
        return Verdict("refuse", "read-only-mode", "read-only mode allows no copy")
    if _touches_our_state(plan.target):
        return Verdict("refuse", "own-state", "a copy may not reach the folder of Farhand's own state")
    from_inside = await _in_workspace(caller, files, plan.source)
    to_inside = await _in_workspace(caller, files, plan.target)
    asks = []
    if not (from_inside and to_inside) and _holds_credentials(plan.source):
        asks.append(Verdict("ask", "high-risk", "it can reveal credentials", "credential-read"))
    if not to_inside and (risk := _risk_of_writing(plan.target)):
        asks.append(risk)
    if not (from_inside or plan.source.host):
        asks.append(Verdict("ask", "person", "it sends local files from outside the workspace"))
    if not to_inside and caller.mode != "danger-full-access":
        asks.append(Verdict("ask", "person", "it writes outside the workspace"))
    loaded = config.load()
    if any(always_asks(loaded.settings, loaded.server(alias)) for alias in plan.servers):
        asks.append(ALWAYS_ASK)
    if asks:
        return asks[0]._replace(reason="; ".join(each.reason for each in asks))
    if to_inside:
        return Verdict("auto", "workspace", "it writes inside the workspace")
    return Verdict("auto", "trusted", "the conversation has full access")
