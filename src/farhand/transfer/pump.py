"""One attempt at a copy: read, hash and stage in one pass, compare checksums, then publish."""

import asyncio
import hashlib
import threading
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from farhand.changes.entries import Kind, content_id, start_hash
from farhand.errors import CopyError
from farhand.host.tasks import shielded
from farhand.transfer import local, local_stage, remote
from farhand.transfer.comparing import Difference
from farhand.transfer.copied import Copied
from farhand.transfer.members import NO_ORDERS, Member, Source, Stage, confined
from farhand.transfer.outcome import changed_meanwhile, left_out
from farhand.transfer.piped import Piped


class Arrival(NamedTuple):
    """What a copy is about to put at a name."""

    name: str
    kind: Kind
    content: str | None = None
    size: int = 0
    is_program: bool = False


class Pump:
    """It counts what passes into `copied`. What blocks has a thread."""

    def __init__(
        self,
        copied: Copied,
        difference: Difference | None,
        publishing: threading.Event,
        before_publishing: Callable[[list[Arrival]], Coroutine[Any, Any, None]],
        *,
        notes_arrivals: bool,
    ) -> None:
        """Without a `difference`, everything is sent. `publishing` is set when it is too late to stop."""
        self.stage_name = ""
        """On a server."""
        self.has_met_a_large_file = False
        self._copied, self._difference = copied, difference
        self._orders = difference.orders if difference else NO_ORDERS
        self._publishing, self._before_publishing = publishing, before_publishing
        self._arrivals: dict[str, Arrival] | None = {} if notes_arrivals else None
        self._is_cancelled = False
        self._waiting_for: Future[None] | None = None
        self._hash = hashlib.sha256()
        self._loop = asyncio.get_running_loop()

    async def run(self) -> None:
        origin, target = self._copied.plan.source, self._copied.plan.target
        names = [each.name for each in self._difference.fetched] if self._difference else None
        commands: list[Piped] = []
        source: Source = local.LocalSource(origin, names)
        staging: AbstractContextManager[Stage] = local_stage.staging(target, self._orders)
        if origin.host:
            source = sender = remote.RemoteSource(origin.host, origin, names, self._orders.patches)
            commands.append(sender.command)
        if target.host:
            receiver = remote.RemoteStage(target.host, target, self._orders)
            staging, self.stage_name = receiver.staging(), receiver.name
            commands.append(receiver.command)
        thread = ThreadPoolExecutor(1)  # a few long copies would occupy all of the loop's own threads
        pumping = self._loop.run_in_executor(thread, self._pump, source, staging)
        thread.shutdown(wait=False)
        try:
            await shielded(pumping)
        finally:
            self._is_cancelled = True
            if self._waiting_for:
                self._waiting_for.cancel()
            for command in commands:
                command.cancel()  # which wakes the thread
            await asyncio.gather(pumping, return_exceptions=True)
            await asyncio.gather(*(command.close() for command in commands))

    def _pump(self, source: Source, staging: AbstractContextManager[Stage]) -> None:
        copied, origin = self._copied, self._copied.plan.source
        try:
            with staging as stage:
                self._patch(stage, source)
                members = self._chosen(self._difference, source) if self._difference else source.members()
                self._fill(stage, confined(members, is_folder=origin.is_folder, sender=str(origin)))
                copied.sha256 = streamed = self._hash.hexdigest()
                copied.warnings += source.confirm(streamed)
                self._heed_cancellation()
                work = self._before_publishing([*(self._arrivals or {}).values()])
                self._waiting_for = asyncio.run_coroutine_threadsafe(work, self._loop)
                self._waiting_for.result()
                self._heed_cancellation()
                self._publishing.set()
                copied.warnings += stage.publish(streamed)
        except OSError as error:
            raise CopyError(f"Cannot read {error.filename or origin}: {error.strerror}.") from None

    def _chosen(self, difference: Difference, source: Source) -> Iterator[Member]:
        """Folders and hard links come from the listing. The source gives the rest, and nothing else."""
        origin, fetched = self._copied.plan.source, source.members()
        for listed in difference.members:
            member = next(fetched, None) if listed.kind in ("file", "symlink") else listed
            if (
                not member
                or member.name != listed.name
                or (member.kind == "folder") != (listed.kind == "folder")
            ):
                break
            if member.kind == "file" and (member.size, member.mtime) != (listed.size, listed.mtime):
                self._copied.warnings.append(changed_meanwhile(origin.pure / member.name))
            yield member
        else:
            if not any(fetched):
                return
        raise CopyError(f"Files came or went in {origin} while it was read. Nothing was changed.")

    def _patch(self, stage: Stage, source: Source) -> None:
        for file, _, pieces, _, content in self._orders.patches:
            self.has_met_a_large_file |= file.is_large
            for piece in pieces:
                stage.add_piece(file.name, piece, self._counted(source.piece(file.name, piece)))
            self._note(file, content)

    def _fill(self, stage: Stage, members: Iterable[Member]) -> None:
        folders = []
        for member in members:
            self._heed_cancellation()
            if member.kind == "special":
                self._copied.warnings.append(left_out(member.name))
            elif member.kind == "folder":
                folders.append(member._replace(mode=member.carried_mode))
                stage.add(member._replace(mode=member.carried_mode | 0o700))
                self._note(member, None)
            else:
                self.has_met_a_large_file |= member.is_large
                own = [] if self._arrivals is None else [start_hash(member.size)]
                content = self._counted(member.content, self._hash, *own)
                stage.add(member._replace(mode=member.carried_mode, content=content))
                self._note(member, own[0].hexdigest() if own else None)
                self._copied.files += 1
                self._copied.sent_files += 1
        for member in reversed(folders):
            stage.add(member)

    def _note(self, member: Member, content: str | None) -> None:
        if self._arrivals is None:
            return
        name = member.name
        if member.kind == "hardlink":
            arrival = self._arrivals.get(member.link, Arrival(name, "other"))._replace(name=name)
        elif member.kind == "symlink":
            arrival = Arrival(name, "link", content_id(member.link.encode(errors="surrogateescape")))
        else:
            kind: Kind = "folder" if member.kind == "folder" else "file"
            arrival = Arrival(name, kind, content, member.size, bool(member.mode & 0o111))
        self._arrivals[name] = arrival

    def _counted(self, content: Iterable[bytes], *hashes: "hashlib._Hash") -> Iterator[bytes]:
        for chunk in content:
            self._heed_cancellation()
            for each in hashes:
                each.update(chunk)
            self._copied.size += len(chunk)
            self._copied.sent_bytes += len(chunk)
            yield chunk

    def _heed_cancellation(self) -> None:
        if self._is_cancelled:
            raise CopyError("The copy was cancelled.")
