"""The near side of `processes.sh`: one command, from its request to the moment its worker is free."""

import asyncio
import math
from collections.abc import AsyncIterable, Awaitable, Callable
from contextlib import suppress

from farhand import limits
from farhand.errors import LinkLostError
from farhand.host import errnos
from farhand.host.launching import Launch
from farhand.host.protocol import Command, Exit, Sink, Stream
from farhand.host.shell.wire import GarbageError, Message, Splitter, quote
from farhand.host.shell.worker import Reply, Worker

_LINGER = 0.2
"""How long output is awaited after the shell exits, while a background child holds the pipe."""
_EXIT_SECONDS = 2.0
"""How long the exit is awaited of a command that outlived every signal we may send it."""
_PIPE_BYTES = 4096
"""Input that surely fits in a pipe. More may keep an order from being heard."""
_BATCH = 2 * limits.MIB


class NotStartedError(Exception):
    def __init__(self, complaint: str) -> None:
        super().__init__(errnos.from_complaint(complaint).strerror)


def request(command: Command, launch: Launch, folder: str, *, has_input: bool) -> str:
    flags = ("yes" if flag else "" for flag in (has_input, launch.with_functions))
    variables = (f"{name}={value}" for name, value in launch.env.items())
    words = (folder, str(math.ceil(command.grace)), *flags, launch.mark, *variables)
    shell = "sh" if command.posix else "$best_shell"
    return f"run {' '.join(map(quote, words))} {shell} -c {quote(launch.text)}"


class Run:
    def __init__(self, worker: Worker, reply: Reply, sink: Sink) -> None:
        self._worker = worker
        self._reply = reply
        self._sink = sink
        self._splitters = {stream: Splitter(worker.mark(".")) for stream in ("stdout", "stderr")}
        self._group: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._exit: Exit | None = None
        self._unfinished = 2
        """Streams that may hold more of what the shell itself wrote."""
        self._undrained = 2
        self._fed = 0
        self._stopping = False
        self._group_ended: bool | None = None

    @property
    def _is_clogged(self) -> bool:
        return self._fed > _PIPE_BYTES

    async def feed(self, source: bytes | AsyncIterable[bytes]) -> None:
        if isinstance(source, bytes):
            for start in range(0, len(source), _BATCH):
                await self._send(source[start : start + _BATCH])
        else:
            await _in_batches(source, self._send)
        self._worker.send(b"close\n")

    async def _send(self, data: bytes) -> None:
        if self._stopping:
            await asyncio.Future()  # input that is cut short must never be closed as if it were whole
        self._fed += len(data)
        self._worker.send(b"input %d\n%s" % (len(data), data))
        await self._worker.drain()

    async def stop_on(
        self, stop: asyncio.Event, from_elsewhere: Callable[[int | None], Awaitable[bool]]
    ) -> None:
        """`from_elsewhere` ends the command through another worker, by its group and its mark."""
        await stop.wait()
        self._stopping = True
        if self._is_clogged:
            gone = await from_elsewhere(await self._group)
            self._reply.add("stdout", Message("stopped", "gone" if gone else ""))
            return
        self._worker.send(b"stop\n")
        if not self._reply.has_room.is_set():  # Podman passes no input on while its output lies unread
            await from_elsewhere(None)

    async def outcome(self) -> Exit:
        while not (self._exit and not self._unfinished) and self._group_ended is not False:
            await self._hear(*await self._reply.next())
        if not self._exit or self._unfinished:
            await self._hear_until(lambda: bool(self._exit) and not self._unfinished, _EXIT_SECONDS)
        await self._hear_until(lambda: not self._undrained, _LINGER)
        while self._stopping and self._group_ended is None:
            await self._hear(*await self._reply.next())
        return self._exit._replace(group_ended=bool(self._group_ended)) if self._exit else Exit(None)

    async def leave(self) -> bool:
        """Tell the worker that the command is over. True if it can take another request."""
        if self._group_ended is False:
            return False
        self._worker.send(b"done\n")
        if self._is_clogged:  # a child may hold the input open, and never read it
            self._worker.send(b"say idle\n")
            with suppress(TimeoutError, LinkLostError):
                async with asyncio.timeout(_EXIT_SECONDS):
                    while (await self._reply.next())[1] != Message("idle"):
                        pass
                    return True
            return False
        return bool(self._exit) or not self._group.done()

    async def _hear_until(self, condition: Callable[[], bool], seconds: float) -> None:
        deadline = asyncio.get_running_loop().time() + seconds
        while not condition():
            try:
                async with asyncio.timeout_at(deadline):
                    event = await self._reply.next()
            except TimeoutError:
                return
            await self._hear(*event)

    async def _hear(self, stream: Stream, part: bytes | Message) -> None:
        splitter = self._splitters[stream]
        match part:
            case bytes():
                for piece in splitter.split(part):
                    if isinstance(piece, bytes):
                        await self._sink(stream, piece)
                    else:
                        self._unfinished -= 1
            case Message("drained"):
                self._undrained -= 1
                if splitter.held:
                    await self._sink(stream, splitter.held)
            case Message("group", number) if number.isdecimal() and not self._group.done():
                self._group.set_result(int(number))
            case Message("exit", rest) if rest.partition(" ")[0].isdecimal():
                code, _, signal = rest.partition(" ")
                self._exit = Exit(None, f"SIG{signal}") if signal else Exit(int(code))
            case Message("stopped", rest):
                self._group_ended = rest == "gone"
            case Message("error", complaint):
                raise NotStartedError(complaint)
            case _:
                raise GarbageError


async def _in_batches(source: AsyncIterable[bytes], send: Callable[[bytes], Awaitable[None]]) -> None:
    """Each send costs the server a fork, so what arrives during one is joined for the next."""
    waiting = bytearray()

    async def flush() -> None:
        while waiting:
            batch = bytes(waiting)
            waiting.clear()
            await send(batch)

    flushing = asyncio.create_task(flush())
    try:
        async for data in source:
            waiting += data
            if flushing.done():
                await flushing
                flushing = asyncio.create_task(flush())
            if len(waiting) >= _BATCH:
                await flushing
        await flushing
    finally:
        flushing.cancel()
        await asyncio.gather(flushing, return_exceptions=True)
