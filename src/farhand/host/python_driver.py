"""`Host` on a server that has Python 3.8 or newer."""

import asyncio
import json
from collections.abc import AsyncIterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from farhand import limits
from farhand.host import liveness
from farhand.host.launching import launch_of
from farhand.host.multiplexer import Call, Manner, Multiplexer
from farhand.host.pipes import Pipes
from farhand.host.protocol import (
    LISTING_BYTES,
    STOPPED_BEFORE_ITS_TURN,
    Command,
    Entry,
    Exit,
    LastingExit,
    Login,
    Look,
    Premise,
    Sink,
    Stat,
    Stream,
    Written,
    carry_on,
    link_lost,
    not_started,
)
from farhand.host.python import frames
from farhand.host.resuming import LogIn, ResumingLink
from farhand.host.tasks import assisted

_WINDOW = limits.MIB
"""Small enough that a flood leaves room in ssh's own 2 MiB window for other calls."""
_BULK_WINDOW = 6 * limits.MIB
_IN_BULK = Manner(_BULK_WINDOW)


class _Collector:
    """A sink that keeps what it is given, and doubts a server that sends more than was asked for."""

    def __init__(self, limit: int) -> None:
        self.data = bytearray()
        self._limit = limit

    async def __call__(self, _: Stream, chunk: bytes) -> None:
        self.data += chunk
        if len(self.data) > self._limit:
            raise _GarbageError


class _GarbageError(Exception):
    pass


def _a(kind: Any, value: Any) -> Any:
    """`value`, if the server sent the type that it should."""
    if not isinstance(value, kind):
        raise _GarbageError
    return value


def _stat(row: Any) -> Stat:
    kind, size, version = row
    if kind not in ("file", "directory", "other"):
        raise _GarbageError
    return Stat(kind, _a(int, size), _a(str, version))


def _looks(rows: Any, paths: Sequence[str]) -> list[Look]:
    return [
        Look(_a(str, real), _stat(stat) if stat else None, bool(is_link), _a(str | None, error))
        for (real, stat, is_link, error), _ in zip(rows, paths, strict=True)
    ]


class PythonHost:
    def __init__(self, channel: Pipes, login: Login, log_in: LogIn | None = None) -> None:
        """With `log_in`, a lost link is resumed."""
        self.name = channel.name
        self.login = login
        self._link = Multiplexer(channel, str(login.python), log_in)

    @property
    def alive(self) -> bool:
        return self._link.lost is None

    @property
    def went_silent(self) -> bool:
        return self._link.went_silent

    @property
    def unconfirmed(self) -> asyncio.Future[None] | None:
        return self._link.link.unconfirmed if isinstance(self._link.link, ResumingLink) else None

    @contextmanager
    def _call(self, operation: str, manner: Manner = _IN_BULK, **arguments: Any) -> Iterator[Call]:
        with self._link.call(operation, manner, **arguments) as call:
            try:
                yield call
            except (_GarbageError, ValueError, TypeError, LookupError, RecursionError) as error:
                if not call.answered and not isinstance(error, _GarbageError):
                    raise  # the caller's own sink or source failed
                self._link.abort(liveness.GARBAGE)
                raise link_lost(self.name, liveness.GARBAGE) from None

    async def look(self, paths: Sequence[str]) -> list[Look]:
        with self._call("look", paths=list(paths)) as call:
            return _looks(await call.result(), paths)

    async def scan(self, path: str) -> list[Entry]:
        lines = _Collector(LISTING_BYTES)
        with self._call("scan", path=path, limit=limits.LISTING_ENTRIES) as call:
            await call.result(lines)
            return [
                Entry(_a(str, name), _stat(stat) if stat else None, real if real is None else _a(str, real))
                for line in lines.data.splitlines()
                for name, stat, real in json.loads(line)
            ]

    async def read(self, path: str, offset: int, length: int, *, whole: bool = False) -> tuple[Stat, bytes]:
        content = _Collector(length)
        with self._call("read", path=path, offset=offset, length=length, whole=whole) as call:
            return _stat(await call.result(content)), bytes(content.data)

    async def write(
        self,
        path: str,
        data: bytes,
        expect: str | None,
        then_look: Sequence[str] = (),
        premises: Sequence[Premise] = (),
    ) -> Written:
        with self._call(
            "write",
            Manner(_BULK_WINDOW, on_cut=carry_on),
            path=path,
            expect=expect,
            premises=list(premises),
            then_look=list(then_look),
        ) as call:
            version, looks = await _exchange(call, data)
            return Written(_a(str, version), _looks(looks, then_look))

    async def run(
        self,
        command: Command,
        sink: Sink,
        *,
        stdin: bytes | AsyncIterable[bytes] = b"",
        stop: asyncio.Event | None = None,
        then_look: Sequence[str] = (),
    ) -> Exit:
        launch, turn = launch_of(command, self.login), command.turn
        if turn and not await turn.comes(self, stop):
            return STOPPED_BEFORE_ITS_TURN
        with self._call(
            "run",
            Manner(_BULK_WINDOW if command.bulk else _WINDOW, not command.carries_a_hop, command.on_cut),
            script=launch.text,
            cwd=command.cwd,
            env=launch.env,
            with_functions=launch.with_functions,
            mark=launch.mark,
            posix=command.posix,
            grace=command.grace,
            has_input=stdin != b"",
            then_look=list(then_look),
            timeout=command.timeout,
            walls=command.walls and vars(command.walls),
            starts_a_job=command.starts_a_job,
            after=turn and turn.follows(self),
        ) as call:
            if turn:
                turn.sent(self, call.number)
            try:
                code, signal, group_ended, was_stopped, looks = await _exchange(call, stdin, sink, stop)
            except OSError as error:
                if not call.answered:
                    raise
                raise not_started(self, command, error.strerror) from None
            ended = Exit(
                _a(int | None, code), _a(str | None, signal), bool(group_ended), _looks(looks, then_look)
            )
        if command.on_cut:
            ended = LastingExit(*ended)
            ended.was_stopped = bool(was_stopped)
        return ended

    async def close(self) -> None:
        await self._link.close()


async def _exchange(
    call: Call,
    source: bytes | AsyncIterable[bytes],
    sink: Sink | None = None,
    stop: asyncio.Event | None = None,
) -> Any:
    """Feed a call while awaiting its result, which may come before all of the input is taken."""

    async def relay_stop(stop: asyncio.Event) -> None:
        await stop.wait()
        call.send(frames.STOP)

    helpers = [call.feed(source)] if source != b"" or sink is None else []
    helpers += [relay_stop(stop)] if stop else []
    return await assisted(call.result(sink), *helpers)
