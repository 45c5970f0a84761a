"""What the last check of each server found, kept with its time."""

from datetime import UTC, datetime
from typing import ClassVar, Literal

from pydantic import BaseModel, Field, field_validator

from farhand import store
from farhand.servers.server import Server
from farhand.ssh import pasted_keys


class Facts(BaseModel, defer_build=True):
    """A fact is None if the server would not tell it."""

    checked_at: datetime
    driver: Literal["python", "shell"]
    hostname: str | None = None
    os: str | None = None
    kernel: str | None = None
    architecture: str | None = None
    cpu_model: str | None = None
    cpu_count: int | None = None
    memory_bytes: int | None = None
    memory_available_bytes: int | None = None
    disk_bytes: int | None = None
    """Of the file system that holds `/`."""
    disk_used_bytes: int | None = None
    """It cannot be worked out from the other two: a file system reserves blocks that are neither."""
    disk_available_bytes: int | None = None
    uptime_seconds: int | None = None
    ripgrep: bool = False
    sandbox_gaps: tuple[str, ...] | None = None
    """What an offline sandbox could not enforce there."""


class Failure(BaseModel, defer_build=True):
    checked_at: datetime
    kind: str
    message: str
    fix: str | None = None
    alias: str | None = None
    """Of the server on the way that did not let us in."""

    @field_validator("message")
    @classmethod
    def _without_key(cls, message: str) -> str:
        """A stored one may quote the "path" of a key file that was the key itself."""
        if pasted_keys.holds_key(message):
            return f"Its entry held a private key in place of a path. {pasted_keys.ADVICE}"
        return message


class Status(BaseModel, defer_build=True):
    facts: Facts | None = None
    """From the last check that reached the server."""
    failure: Failure | None = None
    """Set if the latest check did not."""

    @property
    def state(self) -> Literal["unchecked", "reachable", "unreachable"]:
        return "unreachable" if self.failure else "reachable" if self.facts else "unchecked"


class Statuses(store.Stored):
    file_name: ClassVar[str] = "facts.json"
    servers: dict[str, tuple[str, Status]] = Field(default_factory=dict)
    """By alias: the address that was checked, and what was found."""

    def of(self, server: Server) -> Status:
        """What was found at another address says nothing about this one."""
        address, status = self.servers.get(server.alias, ("", None))
        return status if status and address == server.address else Status()


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def record(server: Server, found: Facts | Failure) -> Status:
    with Statuses.editing() as state:
        if isinstance(found, Facts):
            status = Status(facts=found)
        else:
            status = Status(facts=state.of(server).facts, failure=found)
        state.servers[server.alias] = (server.address, status)
    return status


def drop(alias: str) -> None:
    if alias in Statuses.load().servers:
        with Statuses.editing() as state:
            state.servers.pop(alias, None)
