"""`Host` on a server that has only a POSIX `sh` and the usual tools."""

import asyncio
import math
import posixpath
import secrets
import time
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import chain

from farhand import limits
from farhand.errors import ConnectError, LinkLostError
from farhand.host import errnos, liveness
from farhand.host.launching import launch_of
from farhand.host.pace import Pace
from farhand.host.pipes import Pipes
from farhand.host.protocol import (
    LISTING_BYTES,
    STOPPED_BEFORE_ITS_TURN,
    Command,
    Entry,
    Exit,
    Login,
    Look,
    Premise,
    Sink,
    Stat,
    Written,
    link_lost,
    not_started,
)
from farhand.host.shell import records, running
from farhand.host.shell.pool import Pool
from farhand.host.shell.wire import GarbageError, decode, encode, quote
from farhand.host.shell.worker import Reply, Worker
from farhand.host.tasks import assisted

_SLACK = 4096
"""Room in a reply for a version, or for one real path."""


class ShellHost:
    def __init__(self, channel: Pipes, login: Login, connect: Callable[[], Awaitable[Pipes]]) -> None:
        """`connect` logs in again, for another worker."""
        self.name = channel.name
        self.login = login
        self._pool = Pool(channel, connect)
        self._pace = Pace()

    @property
    def alive(self) -> bool:
        return self._pool.lost is None

    @property
    def went_silent(self) -> bool:
        return self._pool.went_silent

    @contextmanager
    def _doubting(self, *signs: type[Exception]) -> Iterator[None]:
        """Take these errors as signs that the server sent garbage."""
        try:
            yield
        except signs:
            self._pool.abort(liveness.GARBAGE)
            raise link_lost(self.name, liveness.GARBAGE) from None

    async def _ask(self, *words: str | int, limit: int) -> tuple[list[bytes], str]:
        """The parts of a file call's reply, and the token that divides the records in them."""
        worker = await self._pool.worker()
        with self._request(worker, *words) as reply:
            return await self._answer(reply, limit), worker.token

    def _request(self, worker: Worker, *words: str | int, data: bytes = b"") -> AbstractContextManager[Reply]:
        return worker.request(" ".join(quote(str(word)) for word in words), data)

    async def _answer(self, reply: Reply, limit: int) -> list[bytes]:
        parts: list[list[bytes]] = [[]]
        with self._doubting(GarbageError):
            while limit >= 0:
                _, part = await reply.next()
                if isinstance(part, bytes):
                    parts[-1].append(part)
                    limit -= len(part)
                elif part.word == "ok":
                    return [b"".join(chunks) for chunks in parts]
                elif part.word == "error":
                    raise errnos.from_complaint(part.rest)
                elif part.word == "part" and len(parts) == 1:
                    parts.append([])
                else:
                    break
            raise GarbageError

    async def look(self, paths: Sequence[str]) -> list[Look]:
        worker = await self._pool.worker()
        with self._request(worker, "look", *paths) as reply:
            return await self._looks(reply, paths, worker.token)

    async def _looks(self, reply: Reply, paths: Sequence[str], token: str) -> list[Look]:
        parts = await self._answer(reply, sum(4 * _SLACK + 4 * len(path) for path in paths))
        with self._doubting(ValueError):
            resolved, stats = parts
            return records.looks(list(paths), resolved, stats, token)

    async def scan(self, path: str) -> list[Entry]:
        parts, token = await self._ask("scan", path, limits.LISTING_ENTRIES, limit=LISTING_BYTES)
        with self._doubting(ValueError):
            resolved, stats = parts
            entries = records.entries(path, resolved, stats, token)
        if len(entries) > limits.LISTING_ENTRIES:
            raise errnos.named("EFBIG")
        return entries

    async def read(self, path: str, offset: int, length: int, *, whole: bool = False) -> tuple[Stat, bytes]:
        # One byte more shows a file that grew, or that like those in /proc reports no size.
        wanted, largest = (length + 1, length) if whole else (length, "")
        stat, content = await self._fetch_in_pieces(path, offset, wanted, largest) or await self._fetch(
            "fetch", path, offset, wanted, largest
        )
        if len(content) > length:
            raise errnos.named("EFBIG")
        return stat, content

    async def _fetch_in_pieces(
        self, path: str, offset: int, length: int, largest: int | str
    ) -> tuple[Stat, bytes] | None:
        """Other calls get their turn between the pieces. None if the file changed meanwhile."""
        first, pieces = None, []
        while True:
            size, began = min(length, self._pace.bytes), time.monotonic()
            stat, piece = await self._fetch("fetch_more" if first else "fetch", path, offset, size, largest)
            first = first or stat
            if not first.version.startswith(stat.version):  # only the first has a checksum
                return None
            pieces.append(piece)
            if len(piece) == size < length:
                self._pace.observe(len(piece), began)
            offset, length = offset + size, length - size
            if len(piece) < size or not length:
                return first, b"".join(pieces)

    async def _fetch(
        self, how: str, path: str, offset: int, length: int, largest: int | str
    ) -> tuple[Stat, bytes]:
        parts, _ = await self._ask(how, path, offset - 1, length, largest, limit=length + _SLACK)
        with self._doubting(ValueError):
            version, content = parts
            if len(content) > length:
                raise GarbageError
            return records.stat_of(decode(version)), content

    async def write(
        self,
        path: str,
        data: bytes,
        expect: str | None,
        then_look: Sequence[str] = (),
        premises: Sequence[Premise] = (),
    ) -> Written:
        name = f".farhand-{secrets.token_hex(6)}"
        words = ("put", path, expect or "", len(data), name, posixpath.basename(path)[:50])
        worker = await self._pool.worker()
        with (
            self._request(worker, *words, *chain(*premises), data=data + encode(f"{name}\n")) as written,
            self._request(worker, "look", *then_look) as looked,  # the worker answers in order
        ):
            version = decode((await self._answer(written, _SLACK))[0])
            with suppress(LinkLostError):  # the write is done, and its caller must hear that
                return Written(version, await self._looks(looked, then_look, worker.token))
        return Written(version)

    async def run(
        self,
        command: Command,
        sink: Sink,
        *,
        stdin: bytes | AsyncIterable[bytes] = b"",
        stop: asyncio.Event | None = None,
        then_look: Sequence[str] = (),
    ) -> Exit:
        if command.walls:
            raise not_started(self, command, "the shell driver has no sandbox")
        if command.turn and not await command.turn.comes(self, stop):
            return STOPPED_BEFORE_ITS_TURN
        folder = posixpath.join(self.login.home, command.cwd) if command.cwd else self.login.home
        launch = launch_of(command, self.login)
        line = running.request(command, launch, folder, has_input=stdin != b"")
        worker = await self._pool.worker()
        is_reusable = False
        with worker.request(line) as reply, self._doubting(GarbageError):
            worker.is_running_a_command = True
            run = running.Run(worker, reply, sink)
            helpers = [run.feed(stdin)] if stdin != b"" else []
            helpers += [run.stop_on(stop, partial(self._stop, launch.mark, command.grace))] if stop else []
            try:
                outcome = await assisted(run.outcome(), *helpers)
                is_reusable = await run.leave()
            except running.NotStartedError as error:
                is_reusable = await run.leave()
                raise not_started(self, command, str(error)) from None
            finally:
                (self._pool.release if is_reusable else self._pool.drop)(worker)
        return outcome

    async def _stop(self, mark: str, grace: float, group: int | None) -> bool:
        try:
            parts, _ = await self._ask("stop_command", group or "", mark, math.ceil(grace), limit=_SLACK)
        except ConnectError:
            return False  # closing the command's own worker will end it, unseen
        return parts == [b"gone"]

    async def close(self) -> None:
        await self._pool.close()
