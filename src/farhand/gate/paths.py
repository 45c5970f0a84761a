"""Where a path on a server leads, as far as its text shows."""

import posixpath

from farhand.gate.wildcards import DEEP, HOME, MANY, UNKNOWN, is_known, may_match


def from_home(path: str) -> str:
    """`path` with a leading `~` or `~user` replaced."""
    if not path.startswith("~"):
        return path
    user, slash, rest = path[1:].partition("/")
    if user[:1] in ("+", "-") or user.isdigit():  # bash's directory stack
        return UNKNOWN + slash + rest
    return {"": HOME, "root": "/root"}.get(user, f"/home/{user}") + slash + rest


def resolve(path: str, folder: str) -> set[str]:
    """The absolute paths that `path` may mean in `folder`. One that could be anywhere holds `UNKNOWN`."""
    path = path.replace(MANY, "")
    if not path.startswith(("/", UNKNOWN)):
        path = f"{folder}/{path}"
    if UNKNOWN in path:
        return {path}
    if not is_known(path):
        folders = path.split("/")[:-1]
        climbs = any(part.startswith(".") and part != ".." and may_match(part, "..") for part in folders)
        if climbs or ".." in path.partition(DEEP)[2].split("/"):
            return {f"{path}/{UNKNOWN}"}
    readings = {path, path.replace(HOME, "/root")} if ".." in path else {path}
    return {posixpath.normpath("/" + each.lstrip("/")) for each in readings}


def is_within(path: str, folder: str) -> bool:
    """Whether a resolved path is surely `folder` or below it."""
    return UNKNOWN not in path and f"{path}/".startswith(folder.rstrip("/") + "/")
