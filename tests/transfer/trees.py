"""Making folders, and describing them so that two can be compared."""

import os
import random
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


def noise(size, seed=0):
    """Bytes that no compression would help."""
    return random.Random(seed).randbytes(size)


def overwrite(file, offset, data):
    """Leave its time as it was, so that only its content tells."""
    before = file.stat()
    with file.open("r+b") as opened:
        opened.seek(offset)
        opened.write(data)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def without_folder_times(found):
    """A folder that was there already keeps no particular time."""
    return {
        name: facts if isinstance(facts, str) or facts[2] is not None else facts[0]
        for name, facts in found.items()
    }
