"""Keeping what a model's write, edit or copy replaces. It is on record before the server is touched."""

import asyncio
import errno
import hashlib
import posixpath
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from farhand import limits
from farhand.changes import contents, journal, paths
from farhand.changes.checkpoints import TOO_LARGE
from farhand.changes.entries import ABSENT, Change, Entry
from farhand.changes.journal import Heading, Step
from farhand.client.located import Located
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import ConfigError, FileError
from farhand.gate.credentials import reads_credentials
from farhand.gate.redaction import redact_command
from farhand.host import protocol
from farhand.host.protocol import Host
from farhand.host.tasks import for_each
from farhand.transfer.copying import Arrival
from farhand.transfer.ends import End
from farhand.workspace.files import Files
from farhand.workspace.place import Place

_CREDENTIAL = "it holds credentials"
_UNREADABLE = "it could not be read"
_SWEEP_SECONDS = 60
_FILE = Entry("file")


def id_of(*words: object) -> str:
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:12]


def owner_of(road: Road) -> str:
    """The conversation that this caller's change sets belong to."""
    return road.caller.turn[0] if road.caller.turn else road.caller.conversation or road.conversation.name


def why_unkept(path: str, size: int, *, in_workspace: bool) -> str | None:
    if reads_credentials(path, of_the_login=in_workspace):
        return _CREDENTIAL
    return TOO_LARGE if size > limits.KEPT_FILE_BYTES else None


def why_write_is_unkept(found: Located, size: int) -> str | None:
    spellings = dict.fromkeys([found.file.place.path, found.spelled.path])
    return next(
        filter(None, (why_unkept(each, size, in_workspace=found.in_workspace) for each in spellings)), None
    )


def remark_on(why: str | None) -> str:
    """For the person who is asked."""
    return f"It is not kept and cannot be undone, since {why}" if why else ""


class Keeping:
    """One step of a change set: the turn's, or else one of its own."""

    def __init__(self, road: Road, target: Target, summary: str, heading: Heading | None = None) -> None:
        self._road = road
        self._machine = target.machine
        turn = road.caller.turn
        self.heading = heading or Heading(
            id=id_of(*turn or [secrets.token_hex()]),
            door=road.caller.door,
            conversation=owner_of(road),
        )
        self._step = Step(
            key=target.name if heading else secrets.token_hex(4),
            server=target.name,
            address=target.server.address,
            summary=redact_command(summary)[:200],
            changes=[],
        )
        self._is_recorded = False

    async def record(self, changes: Sequence[Change], **more: object) -> None:
        """`more` are fields of `Step`. Recording again replaces the step."""
        state = self._road.state
        step = self._step.model_copy(update={"changes": list(changes), **more})
        self._is_recorded = True
        await asyncio.to_thread(journal.add, self.heading, step)
        for meanwhile in state.watches:
            meanwhile.tell(self._machine, step)
        if time.monotonic() > state.next_sweep:
            state.next_sweep = time.monotonic() + _SWEEP_SECONDS
            with suppress(OSError, ConfigError):
                await asyncio.to_thread(journal.sweep)

    async def withdraw(self) -> None:
        """Nothing was changed after all."""
        if self._is_recorded:
            with suppress(ConfigError):
                await self.record([])

    @asynccontextmanager
    async def write(
        self, found: Located, files: Files, data: bytes, expect: str | None
    ) -> AsyncIterator[str | None]:
        """Gives the version that the write must find, so that it replaces just what was kept."""
        place, stat = found.file.place, (await files.look(found.file.place)).stat
        why, old = why_write_is_unkept(found, max(len(data), stat.size if stat else 0)), b""
        if stat and stat.size and not why:
            try:
                stat, old = await files.read_bytes(found.file)
            except FileError:
                why = _UNREADABLE
        changes = (
            [] if stat else [Change(each, ABSENT, Entry("folder")) for each in await _missing(files, place)]
        )
        before, after = _FILE, _FILE
        if not why:
            before, after = await asyncio.to_thread(lambda: [_kept(each) for each in (old, data)])
        await self.record(
            [*changes, Change(place.path, before if stat else ABSENT, after, why, is_in_place=bool(stat))]
        )
        try:
            yield expect or (stat.version if stat else protocol.ABSENT)
        except OSError as error:
            if error.errno != errno.EIO:  # after which the file may be torn
                await self.withdraw()
            raise

    async def copy(
        self, host: Host, target: End, arrivals: Sequence[Arrival], *, in_workspace: bool
    ) -> list[str]:
        """Gives a warning for each file whose old content is lost."""
        if len(arrivals) > limits.CHECKPOINT_FILES:
            why = f"the copy has over {limits.CHECKPOINT_FILES:,} files"
            await self.record(
                [Change(target.path, Entry("folder") if target.kind else ABSENT, Entry("folder"), why)]
            )
            return [f"It cannot be undone, since {why}."]
        by_path = {f"{target.path.rstrip('/')}/{each.name}".rstrip("/") or "/": each for each in arrivals}
        there = await paths.survey(host, [*by_path]) if target.kind else {}
        changes, room = [], limits.KEPT_COPY_BYTES

        async def keep(path: str) -> None:
            nonlocal room
            new, (old, size, link, *_) = by_path[path], there.get(path, paths.Found(ABSENT))
            is_folder = new.kind == "folder" and old.kind in ("absent", "folder")
            why = None if is_folder else why_unkept(path, max(new.size, size), in_workspace=in_workspace)
            if old.kind == "file" and not why:
                room -= size
                why = (
                    f"the copy replaces over {limits.KEPT_COPY_BYTES // limits.MIB} MiB" if room < 0 else None
                )
            if old.kind in ("file", "link") and not why:
                try:
                    data = link or (await host.read(path, 0, limits.KEPT_FILE_BYTES, whole=True))[1]
                    old = replace(old, content=await asyncio.to_thread(contents.keep, data))
                except OSError:
                    why = _UNREADABLE
            changes.append(_copied(path, old, new, _UNREADABLE if old.kind == "other" else why))

        await for_each(by_path, keep)
        await self.record(changes)
        lost = (each for each in changes if each.unkept and each.before != ABSENT)
        return [f"What was at {each.path} is not kept for undo, since {each.unkept}." for each in lost]


def _kept(data: bytes) -> Entry:
    return Entry("file", contents.keep(data))


def _copied(path: str, old: Entry, new: Arrival, why: str | None) -> Change:
    """A file that is replaced keeps its owner, and its mode unless it becomes a program or is set-id."""
    after = Entry(new.kind, None if why else new.content)
    if old.kind != new.kind:
        return Change(path, old, after, why)
    mode = old.mode or 0
    changes_mode = new.kind == "file" and (mode > 0o777 or (new.is_program and not mode & 0o111))
    return Change(path, replace(old, mode=mode if changes_mode else None, owner=None), after, why)


async def _missing(files: Files, file: Place) -> list[str]:
    """The folders that writing it will make."""
    missing, folder = [], posixpath.dirname(file.path)
    while folder != "/" and (await files.look(file.at(folder))).stat is None:
        missing.append(folder)
        folder = posixpath.dirname(folder)
    return missing
