"""The change sets, in `$FARHAND_HOME/changes`. Each is a file of JSON lines: a heading, then its steps."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from farhand import limits, store
from farhand.changes import contents, location
from farhand.changes.entries import Change, in_sum
from farhand.errors import ConfigError

_LOCK = "changes"
_ID = re.compile("[0-9a-f]{12}")
_UNNAMED_SECONDS = 3600
"""How long a content is kept that no set names. Its set may be about to be written."""


class Heading(BaseModel, defer_build=True):
    version: Literal[1] = 1
    id: str
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    door: str
    conversation: str
    undoes: str | None = None


class Step(BaseModel, defer_build=True):
    """What one action changed on one server. A later line with the same `key` takes its place."""

    key: str
    server: str
    address: str
    summary: str
    changes: list[Change]
    workspace: str | None = None
    """For a command: the folder whose checkpoints, on the server, hold the contents."""
    is_finished: bool = True
    """False for an undo that was cut short, or that still runs."""
    problem: str | None = None
    """Why a command's changes are missing."""


@dataclass(frozen=True)
class ChangeSet:
    heading: Heading
    steps: list[Step]
    written: float

    @property
    def id(self) -> str:
        return self.heading.id

    @property
    def is_cut_short(self) -> bool:
        return not all(step.is_finished for step in self.steps)

    @property
    def problems(self) -> list[str]:
        return [*dict.fromkeys(step.problem for step in self.steps if step.problem)]

    @cached_property
    def changes(self) -> dict[str, list[Change]]:
        """By server."""
        servers = dict.fromkeys(step.server for step in self.steps)
        summed = {
            server: in_sum(each for step in self.steps if step.server == server for each in step.changes)
            for server in servers
        }
        return {server: changes for server, changes in summed.items() if changes}


def _line(model: BaseModel) -> bytes:
    """By `json`, which can spell a name that is not UTF-8. It never continues a line that a crash tore."""
    return (
        b"\n" + json.dumps(model.model_dump(exclude_defaults=isinstance(model, Step)), default=str).encode()
    )


def add(heading: Heading, step: Step) -> None:
    path = location.make_folder() / f"{heading.id}.jsonl"
    with store.locked(_LOCK):
        if not path.exists():
            store.write_atomically(path, _line(heading).lstrip() + _line(step))
            return
        try:
            with path.open("ab") as file:
                file.write(_line(step))
        except OSError as error:
            raise ConfigError(f"Cannot write {path}: {error.strerror}.") from None


def _load(path: Path) -> ChangeSet | None:
    first, *lines = (store.read(path) or b"").splitlines() or [b""]
    if not first:
        return None
    try:
        heading = Heading.model_validate(json.loads(first))
    except ValueError as error:
        if isinstance(error, ValidationError) and error.errors()[0]["loc"] == ("version",):
            raise ConfigError(f"{path} was written by a newer Farhand. Upgrade Farhand.") from None
        raise ConfigError(f"{path} is damaged. Repair it or move it away.") from None
    steps = {}
    for line in lines:
        with suppress(ValueError):  # torn, and so its step was never begun
            step = Step.model_validate(json.loads(line))
            steps[step.key] = step
    return ChangeSet(heading, [*steps.values()], path.stat().st_mtime)


def get(name: str) -> ChangeSet | None:
    """None if there is no such set, or if it changed nothing."""
    found = _load(location.folder() / f"{name}.jsonl") if _ID.fullmatch(name) else None
    return found if found and found.changes else None


def _statuses(folder: Path) -> dict[Path, os.stat_result]:
    """Of its files, the least recently written first."""
    found = []
    for path in folder.glob("*"):
        with suppress(OSError):
            found += [(path, path.stat())] if path.is_file() else []
    return dict(sorted(found, key=lambda each: each[1].st_mtime_ns))


def newest_first() -> Iterator[ChangeSet]:
    return filter(None, (get(path.stem) for path in reversed(_statuses(location.folder()))))


def _named_by(path: Path) -> set[str]:
    """Without parsing, so that the contents of a set that is damaged, or of a newer Farhand, stay too."""
    return {each.decode() for each in re.findall(rb'"([0-9a-f]{40})"', store.read(path) or b"")}


def sweep() -> None:
    """Drop the sets that are too old, and then the oldest until the rest fit. The newest always stays."""
    sets, kept, now = _statuses(location.folder()), _statuses(contents.folder()), time.time()
    oldest = now - limits.KEPT_DAYS * 86_400
    size = sum(each.st_size for each in (*sets.values(), *kept.values()))
    if size <= limits.KEPT_BYTES and all(
        each.st_mtime >= oldest for each in (*sets.values(), *kept.values())
    ):
        return
    with store.locked(_LOCK):
        sizes = {path.name: status.st_size for path, status in kept.items()}
        needed: set[str] = set()
        dropped: set[str] = set()
        size = 0
        for index, (path, status) in enumerate(reversed(_statuses(location.folder()).items())):
            names = _named_by(path) - needed
            size += status.st_size + sum(sizes.get(name, 0) for name in names)
            if status.st_mtime >= oldest and (size <= limits.KEPT_BYTES or not index):
                needed |= names
            else:
                dropped |= names
                path.unlink(missing_ok=True)
        for path, status in kept.items():
            if path.name not in needed and (path.name in dropped or status.st_mtime < now - _UNNAMED_SECONDS):
                path.unlink(missing_ok=True)
