"""What this machine remembers of the jobs it started. How they stand is known only to their servers."""

import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from typing import ClassVar

from pydantic import BaseModel, Field

from farhand import store
from farhand.errors import InputError
from farhand.servers.confinement import Confinement


class Record(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(5), pattern=r"^[0-9a-f]+$")
    server: str
    address: str
    """The machine that the alias named at the time."""
    node: str | None = None
    """The name of the host that started it. One address may lead to several."""
    command: str
    """Redacted. The whole command is kept only on the server."""
    cwd: str
    terminal: bool = False
    sandbox: Confinement | None = None
    confined_to: str | None = None
    """The workspace of that sandbox."""
    started: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))


class Records(store.Stored):
    file_name: ClassVar[str] = "jobs.json"
    jobs: list[Record] = Field(default_factory=list)


class Secrets(store.Stored):
    """Apart from the records, which are shown to models."""

    file_name: ClassVar[str] = "terminals.json"
    of_job: dict[str, str] = Field(default_factory=dict)


def on(alias: str | None) -> list[Record]:
    """That server's jobs, or every server's, oldest first."""
    return [record for record in Records.load().jobs if alias in (None, record.server)]


def find(job_id: str) -> Record:
    for record in Records.load().jobs:
        if record.id == job_id.strip().lower():
            return record
    raise InputError(f"There is no job {job_id!r}. List the jobs to see their ids.")


def remember(record: Record) -> None:
    """Add it, or replace the one with its id."""
    with Records.editing() as state:
        state.jobs = [*({each.id: each for each in state.jobs} | {record.id: record}).values()]


def drop(ids: Collection[str]) -> None:
    with Records.editing() as state:
        state.jobs = [record for record in state.jobs if record.id not in ids]
    if not Secrets.load().of_job.keys().isdisjoint(ids):
        with Secrets.editing() as stored:
            stored.of_job = {job_id: secret for job_id, secret in stored.of_job.items() if job_id not in ids}
