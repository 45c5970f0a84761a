"""`Host` on a server that has Python 3.8 or newer."""

import asyncio
import json
from collections.abc import AsyncIterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from farhand import limits
from farhand.errors import StartError
from farhand.host.agent import frames
from farhand.host.multiplexer import Call, Multiplexer
from farhand.host.protocol import Command, Entry, Exit, Login, Look, Sink, Stat, Stream, Written, link_lost
from farhand.ssh.channel import Channel

_WINDOW = limits.MIB
"""Small enough that a flood leaves room in ssh's own 2 MiB window for other calls."""
_BULK_WINDOW = 6 * limits.MIB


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


def _looks(rows: Any) -> list[Look]:
    return [Look(real, stat and Stat(*stat), is_link, error) for real, stat, is_link, error in rows]


class PythonHost:
    def __init__(self, channel: Channel, login: Login) -> None:
        self.name = channel.destination.name
        self.login = login
        self._link = Multiplexer(channel)

    @property
    def alive(self) -> bool:
        return self._link.lost is None

    @property
    def went_silent(self) -> bool:
        return self._link.went_silent

    @contextmanager
    def _call(self, operation: str, window: int = _BULK_WINDOW, **arguments: Any) -> Iterator[Call]:
        with self._link.call(operation, window, **arguments) as call:
            try:
                yield call
            except (_GarbageError, ValueError, TypeError, LookupError) as error:
                if not call.answered and not isinstance(error, _GarbageError):
                    raise  # the caller's own sink or source failed
                why = "it sent an answer that makes no sense"
                self._link.abort(why)
                raise link_lost(self.name, why) from None

    async def look(self, paths: Sequence[str]) -> list[Look]:
        with self._call("look", paths=list(paths)) as call:
            return [look for look, _ in zip(_looks(await call.result()), paths, strict=True)]

    async def scan(self, path: str) -> list[Entry]:
        lines = _Collector(limits.WHOLE_FILE_BYTES)
        with self._call("scan", path=path, limit=limits.LISTING_ENTRIES) as call:
            await call.result(lines)
            return [
                Entry(name, stat and Stat(*stat), real)
                for line in lines.data.splitlines()
                for name, stat, real in json.loads(line)
            ]

    async def read(self, path: str, offset: int, length: int, *, whole: bool = False) -> tuple[Stat, bytes]:
        content = _Collector(length)
        with self._call("read", path=path, offset=offset, length=length, whole=whole) as call:
            return Stat(*await call.result(content)), bytes(content.data)

    async def write(
        self, path: str, data: bytes, expect: str | None, then_look: Sequence[str] = ()
    ) -> Written:
        with self._call("write", path=path, expect=expect, then_look=list(then_look)) as call:
            version, looks = await _exchange(call, data)
            return Written(version, _looks(looks))

    async def run(
        self,
        command: Command,
        sink: Sink,
        *,
        stdin: bytes | AsyncIterable[bytes] = b"",
        stop: asyncio.Event | None = None,
        then_look: Sequence[str] = (),
    ) -> Exit:
        with self._call(
            "run",
            _BULK_WINDOW if command.bulk else _WINDOW,
            script=command.script,
            cwd=command.cwd,
            env=dict(command.env),
            posix=command.posix,
            grace=command.grace,
            has_input=stdin != b"",
            then_look=list(then_look),
        ) as call:
            try:
                code, signal, group_ended, looks = await _exchange(call, stdin, sink, stop)
            except OSError as error:
                if not call.answered:
                    raise
                where = command.cwd or self.login.home
                raise StartError(
                    f"Cannot run a command in {where} on {self.name}: {error.strerror}."
                ) from None
            return Exit(code, signal, group_ended, _looks(looks))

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

    result = asyncio.create_task(call.result(sink))
    helpers = [asyncio.create_task(call.feed(source))] if source != b"" or sink is None else []
    helpers += [asyncio.create_task(relay_stop(stop))] if stop else []
    try:
        for finished in asyncio.as_completed([result, *helpers]):
            await finished
            if result.done():
                break
        return result.result()
    finally:
        for task in (result, *helpers):
            task.cancel()
        await asyncio.gather(result, *helpers, return_exceptions=True)
