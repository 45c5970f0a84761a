"""Carrying out a plan: read, hash and stage in one pass, compare checksums, then publish."""

import asyncio
import hashlib
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from farhand.changes.entries import Kind, content_id, start_hash
from farhand.errors import CopyError, FarhandError
from farhand.host.tasks import shielded
from farhand.text import visible
from farhand.transfer import local, remote
from farhand.transfer.archive import BrokenArchiveError
from farhand.transfer.ends import Plan
from farhand.transfer.members import Member, Source, Stage, confined

Progress = Callable[[int, int | None], Awaitable[None]]
"""Is told the bytes so far, and their total once that is known."""

_REPORT_SECONDS = 0.2
_MEASURE_AFTER_SECONDS = 1.0
"""A folder is walked a second time, for its size, only if the copy lasts long enough to be watched."""
_WARNINGS_SHOWN = 10


class Arrival(NamedTuple):
    """What a copy is about to put at a name."""

    name: str
    kind: Kind
    content: str | None = None
    size: int = 0
    is_program: bool = False


BeforePublishing = Callable[[list[Arrival]], Coroutine[Any, Any, list[str]]]
"""Is awaited once all has arrived, and gives warnings. An error stops the copy."""


@dataclass
class Copied:
    plan: Plan
    files: int = 0
    size: int = 0
    sha256: str = ""
    """Of the files' contents in the order they were sent; so, of one file, its own."""
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        files = f"{self.files:,} file{'s' * (self.files != 1)}"
        return f"Copied {self.plan.source} to {self.plan.target}: {files}, {self.size:,} bytes, verified."

    @property
    def facts(self) -> dict[str, object]:
        ends = {"source": visible(str(self.plan.source)), "destination": visible(str(self.plan.target))}
        counts = {"files": self.files, "bytes": self.size}
        return {**ends, **counts, "sha256": self.sha256, "warnings": list(map(visible, self.first_warnings))}

    @property
    def first_warnings(self) -> list[str]:
        more = len(self.warnings) - _WARNINGS_SHOWN
        return self.warnings[:_WARNINGS_SHOWN] + ([f"And {more} more."] if more > 0 else [])


class _Pump:
    """The part that blocks, and so has a thread."""

    def __init__(self, plan: Plan, publishing: threading.Event, before: BeforePublishing | None) -> None:
        self.copied = Copied(plan)
        self._publishing = publishing
        self.is_cancelled = False
        self.waiting_for: Future[list[str]] | None = None
        self._hash = hashlib.sha256()
        self._before_publishing = before
        self._arrivals: dict[str, Arrival] = {}
        self._loop = asyncio.get_running_loop()

    def run(self, source: Source, staging: AbstractContextManager[Stage]) -> None:
        origin = self.copied.plan.source
        try:
            with staging as stage:
                self._fill(stage, confined(source.members(), is_folder=origin.is_folder, sender=str(origin)))
                self.copied.sha256 = self._hash.hexdigest()
                self.copied.warnings += source.confirm(self.copied.sha256)
                self._heed_cancellation()
                if self._before_publishing:
                    work = self._before_publishing([*self._arrivals.values()])
                    self.waiting_for = asyncio.run_coroutine_threadsafe(work, self._loop)
                    self.copied.warnings += self.waiting_for.result()
                self._heed_cancellation()
                self._publishing.set()
                self.copied.warnings += stage.publish(self.copied.sha256)
        except BrokenArchiveError:
            assert isinstance(source, remote.RemoteSource)
            raise source.explain() from None
        except OSError as error:
            raise CopyError(f"Cannot read {error.filename or origin}: {error.strerror}.") from None

    def _fill(self, stage: Stage, members: Iterable[Member]) -> None:
        folders = []
        for member in members:
            self._heed_cancellation()
            if member.kind == "special":
                self.copied.warnings.append(f"Left out {member.name}: it is a device, a pipe or a socket.")
            elif member.kind == "folder":
                folders.append(member._replace(mode=member.mode & 0o3777))
                stage.add(member._replace(mode=member.mode & 0o3777 | 0o700))
                self._note(member, None)
            else:
                # Owners are not kept, so setuid would lend the receiver's rights to the sender's program.
                own = start_hash(member.size) if self._before_publishing else None
                stage.add(
                    member._replace(mode=member.mode & 0o777, content=self._counted(member.content, own))
                )
                self._note(member, own.hexdigest() if own else None)
                self.copied.files += 1
        for member in reversed(folders):
            stage.add(member)

    def _note(self, member: Member, content: str | None) -> None:
        if not self._before_publishing:
            return
        name = member.name
        if member.kind == "hardlink":
            arrival = self._arrivals.get(member.link, Arrival(name, "other"))._replace(name=name)
        elif member.kind == "symlink":
            arrival = Arrival(name, "link", content_id(member.link.encode(errors="surrogateescape")))
        else:
            arrival = Arrival(
                name, "file" if content else "folder", content, member.size, bool(member.mode & 0o111)
            )
        self._arrivals[name] = arrival

    def _counted(self, content: Iterable[bytes], own: "hashlib._Hash | None") -> Iterator[bytes]:
        for chunk in content:
            self._heed_cancellation()
            self._hash.update(chunk)
            if own:
                own.update(chunk)
            self.copied.size += len(chunk)
            yield chunk

    def _heed_cancellation(self) -> None:
        if self.is_cancelled:
            raise CopyError("The copy was cancelled.")


async def _total(pump: _Pump) -> int | None:
    source = pump.copied.plan.source
    if not source.is_folder:
        return source.size
    await asyncio.sleep(_MEASURE_AFTER_SECONDS)
    with suppress(OSError, FarhandError):
        if source.host:
            return await remote.size_of(source.host, source.path)
        return await asyncio.to_thread(local.size_of, source.path, lambda: not pump.is_cancelled)
    return None


async def _report(pump: _Pump, progress: Progress) -> None:
    copied, measuring = pump.copied, asyncio.create_task(_total(pump))
    reported = 0
    try:
        while True:
            await asyncio.sleep(_REPORT_SECONDS)
            total = measuring.result() if measuring.done() else None
            if copied.size > reported:
                reported = copied.size
                await progress(reported, total and max(total, reported))
    finally:
        measuring.cancel()


async def carry_out(
    plan: Plan, progress: Progress | None, publishing: threading.Event, before: BeforePublishing | None = None
) -> Copied:
    """`publishing` is set once cancelling may no longer stop it."""
    commands: list[remote.Piped] = []
    source: Source = local.LocalSource(plan.source)
    staging: AbstractContextManager[Stage] = local.staging(plan.target)
    if plan.source.host:
        source = sender = remote.RemoteSource(plan.source.host, plan.source)
        commands.append(sender.command)
    if plan.target.host:
        receiver = remote.RemoteStage(plan.target.host, plan.target)
        staging = receiver.staging()
        commands.append(receiver.command)
    pump = _Pump(plan, publishing, before)
    thread = ThreadPoolExecutor(1)  # a few long copies would occupy all of the loop's own threads
    pumping = asyncio.get_running_loop().run_in_executor(thread, pump.run, source, staging)
    thread.shutdown(wait=False)
    reporting = [asyncio.create_task(_report(pump, progress))] if progress else []
    try:
        await shielded(pumping)
    finally:
        pump.is_cancelled = True
        if pump.waiting_for:
            pump.waiting_for.cancel()
        for command in commands:
            command.cancel()  # which wakes the thread
        for task in reporting:
            task.cancel()
        await asyncio.gather(pumping, *reporting, return_exceptions=True)
        await asyncio.gather(*(command.close() for command in commands))
    if progress:
        await progress(pump.copied.size, pump.copied.size)
    return pump.copied
