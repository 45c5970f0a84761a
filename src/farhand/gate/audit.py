"""The audit log: one line of JSON for each run and each refusal."""

import os
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from farhand import store
from farhand.errors import ConfigError

FILE_NAME = "audit.jsonl"


class Record(BaseModel):
    version: Literal[1] = 1
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    door: str
    tool: str
    server: str
    command: str
    cwd: str | None = None
    stage: str
    category: str | None = None
    reason: str
    outcome: str
    """`exited`, `killed`, `timed-out`, `done`, `failed`, `cancelled`, `unknown`; or, if it was not
    allowed, `declined`, `nobody-to-ask`, `refused`."""
    exit_code: int | None = None


def _open() -> int:
    path = store.make_home() / FILE_NAME
    try:
        return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    except OSError as error:
        raise ConfigError(f"Cannot write the audit log {path}: {error.strerror}.") from None


def check_writable() -> None:
    """Nothing runs that cannot be recorded."""
    os.close(_open())


def append(record: Record) -> None:
    # One write in append mode does not interleave with another process's.
    with open(_open(), "wb", buffering=0) as log:
        log.write(record.model_dump_json(exclude_none=True).encode() + b"\n")


def recent(count: int, server: str | None = None) -> list[Record]:
    """The last `count` records, oldest first. A line torn by a crash is passed over."""
    records: deque[Record] = deque(maxlen=count)
    with suppress(FileNotFoundError), (store.home() / FILE_NAME).open("rb") as log:
        for line in log if server else deque(log, maxlen=count):
            with suppress(ValidationError):
                record = Record.model_validate_json(line)
                if server in (None, record.server):
                    records.append(record)
    return list(records)
