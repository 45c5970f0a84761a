"""The JavaScript bundle as this package ships it, and the record that leads it back to Python."""

import hashlib
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from farhand import store

NAME = "dsh-farhand"
SOURCE = Path(__file__).parents[1] / "bundle"
LAUNCH = "launch.json"


def read_json(path: Path) -> dict[str, Any]:
    """One of an installed bundle's JSON files. A missing or damaged one holds nothing."""
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def read_files(folder: Path) -> dict[str, bytes]:
    """The files of a bundle, by their paths inside it."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def launch_record() -> bytes:
    """The content of launch.json. Its digest changes with the Python code, which then needs a restart."""
    code = hashlib.sha256()
    for path in sorted(SOURCE.parents[1].rglob("*.py")):
        code.update(path.read_bytes())
    record = {"version": 1, "python": sys.executable, "home": str(store.folder()), "digest": code.hexdigest()}
    return json.dumps(record, indent=2).encode() + b"\n"


def files() -> dict[str, bytes]:
    """What an installed copy holds."""
    return {**read_files(SOURCE), LAUNCH: launch_record()}


def differ_only_in_the_browser(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> bool:
    """Our route serves `client/` from disk. All else, `client.js` too, is read when the harness boots."""
    return all(path.startswith("client/") for path, _ in old.items() ^ new.items())
