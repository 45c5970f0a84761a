"""The audit log: one line of JSON for each run and each refusal.

A line is written when its action ends, so by itself it would miss what a killed process was doing,
or what ended on a full disk. So before an action begins, its record is put in a file of its own under
`intents/`, with the outcome `unknown`. That file is deleted once the log has the line. Whoever next
uses the log files the records that their owner has left behind.
"""

import logging
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from farhand import limits, store
from farhand.errors import ConfigError

FILE_NAME = "audit.jsonl"
INTENTS = "intents"
VOID = "void"
"""The outcome of what the server refused to begin, and is about to be tried again. It is not logged."""
_ROOM_FOR_THE_OUTCOME = 64
_BLOCK_BYTES = 256 * 1024


class Record(BaseModel):
    version: Literal[1] = 1
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    door: str
    tool: str
    server: str
    user: str | None = None
    """Whom it acted as, if that is not the login."""
    container: str | None = None
    command: str
    cwd: str | None = None
    stage: str
    category: str | None = None
    reason: str
    grant: str | None = None
    """What a person had remembered by their yes to it, or earlier so that it passed."""
    sandbox: str | None = None
    """`on`, `offline` or `read-only`; or `lifted` if a person let it out."""
    enforcement: str | None = None
    outcome: str = "unknown"
    """`exited`, `killed`, `timed-out`, `started`, `done`, `failed`, `cancelled`, `skipped`, `unknown`;
    or, if it was not allowed, `declined`, `nobody-to-ask`, `refused`."""
    exit_code: int | None = None

    @property
    def was_approved(self) -> bool:
        return self.stage == "person" and self.outcome not in ("declined", "nobody-to-ask", "cancelled")

    @property
    def line(self) -> bytes:
        return self.model_dump_json(exclude_none=True).encode() + b"\n"


def _append(line: bytes, *, unless_there: bool = False) -> None:
    """Add a whole line or nothing. It never continues a line that a crash has torn."""
    with (
        store.locked(FILE_NAME) as path,
        open(path, "a+b", buffering=0, opener=store.open_private) as log,
    ):
        size = log.seek(0, os.SEEK_END)
        start = log.seek(max(0, size - (len(line) + limits.MIB if unless_there else 1)))
        end = log.read(size - start)
        if unless_there and line in end:
            return
        unwritten = line if end[-1:] in (b"", b"\n") else b"\n" + line
        try:
            while unwritten:
                unwritten = unwritten[log.write(unwritten) :]
        except OSError:
            log.truncate(size)
            raise


@contextmanager
def _owning(owner: str) -> Iterator[None]:
    """Hold the lock that says "these intents are not abandoned", or raise `Timeout`."""
    path = store.folder() / INTENTS / f"{owner}.lock"
    with FileLock(path, timeout=0, thread_local=False):
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()


def _file_abandoned_intents(except_of: str = "") -> None:
    folder = store.folder() / INTENTS
    for owner in {path.name.partition(".")[0] for path in folder.glob("*.json")} - {except_of}:
        with suppress(Timeout), _owning(owner):
            for path in sorted(folder.glob(f"{owner}.*.json")):
                line, newline, padding = path.read_bytes().partition(b"\n")
                if padding:  # else it was not written whole, and its action never began
                    # The owner may have died between adding the line and deleting this file.
                    _append(line + newline, unless_there=True)
                path.unlink()


class Log:
    """One client's use of the log. Its intents share a lock, so that many need only one descriptor."""

    def __init__(self) -> None:
        self._owner = ""
        self._ownership = ExitStack()
        self._open = 0
        self._written = 0

    @contextmanager
    def recording(self, record: Record) -> Iterator[None]:
        """Act inside this block, and set the record's outcome. What cannot be recorded never begins."""
        with ExitStack() as stack:
            try:
                open(store.make_folder() / FILE_NAME, "a+b", opener=store.open_private).close()
                _file_abandoned_intents(except_of=self._owner)
                intent = stack.enter_context(self._new_intent())
                with open(intent, "xb", opener=store.open_private) as file:
                    file.write(record.line + b" " * _ROOM_FOR_THE_OUTCOME)
            except OSError as error:
                raise ConfigError(
                    f"Nothing was done on {record.server}, because the audit log in {store.folder()} cannot "
                    f"be written: {error.strerror}. Repair that and try again."
                ) from None
            try:
                yield
            finally:
                self._finish(intent, record)

    @contextmanager
    def _new_intent(self) -> Iterator[Path]:
        folder = store.folder() / INTENTS
        if not self._open:
            folder.mkdir(mode=0o700, exist_ok=True)
            owner = secrets.token_hex(8)
            self._ownership.enter_context(_owning(owner))
            self._owner = owner
        self._open += 1
        self._written += 1
        try:
            yield folder / f"{self._owner}.{self._written:09}.json"
        finally:
            self._open -= 1
            if not self._open:
                self._owner = ""
                self._ownership.close()

    def _finish(self, intent: Path, record: Record) -> None:
        """The action has happened, so a failure here must not take the place of its result."""
        record.time = datetime.now(UTC)
        try:
            if record.outcome != VOID:
                with suppress(OSError), intent.open("r+b") as file:  # in place, which needs no free space
                    file.write(record.line.ljust(os.fstat(file.fileno()).st_size))
                _append(record.line)
            intent.unlink(missing_ok=True)
        except (OSError, ConfigError) as error:
            logging.getLogger("farhand").warning(
                "farhand: warning: the audit log cannot be written (%s). Its record waits in %s.",
                error,
                intent,
            )


def _blocks_backwards(log: BinaryIO) -> Iterator[bytes]:
    """Each holds whole lines."""
    end, rest = log.seek(0, os.SEEK_END), b""
    while end:
        start = log.seek(max(0, end - _BLOCK_BYTES))
        rest, _, block = (log.read(end - start) + rest).partition(b"\n")
        end = start
        yield block
    yield rest


def newest_first(lines_in: Callable[[bytes], list[bytes]] = bytes.splitlines) -> Iterator[Record]:
    """The records of the lines that `lines_in` picks from each block. One torn by a crash is passed over."""
    with suppress(OSError, ConfigError):  # a log that cannot be written can still be read
        _file_abandoned_intents()
    with suppress(FileNotFoundError), (store.folder() / FILE_NAME).open("rb") as log:
        for block in _blocks_backwards(log):
            for line in reversed(lines_in(block)):
                with suppress(ValidationError):
                    yield Record.model_validate_json(line)


def recent(count: int, server: str | None = None, among: Iterator[Record] | None = None) -> list[Record]:
    """The last `count` records, oldest first. `among` has the newest first."""
    found = (
        record
        for record in among or newest_first()
        if server in (None, record.server) or record.server == f"{record.user}@{server}"
    )
    return [*islice(found, count)][::-1]
