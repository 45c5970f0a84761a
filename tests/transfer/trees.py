"""Making folders, and describing them so that two can be compared."""

import os
import stat


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def texts(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def described(folder):
    """All that a copy promises to keep."""
    found = {}
    for path in [folder, *folder.rglob("*")]:
        status = path.lstat()
        content = path.read_bytes() if stat.S_ISREG(status.st_mode) else None
        facts = os.readlink(path) if path.is_symlink() else (status.st_mode, int(status.st_mtime), content)
        found[str(path.relative_to(folder))] = facts
    return found


def modes(folder):
    return {str(path.relative_to(folder)): stat.S_IMODE(path.stat().st_mode) for path in folder.rglob("*")}


def stages(*folders):
    return [name for folder in folders for name in os.listdir(folder) if name.startswith(".farhand-")]
