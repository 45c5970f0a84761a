"""A command on a server, held while it runs."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from typing import NamedTuple, Protocol, Self

from farhand.errors import InputError, LinkLostError
from farhand.host.protocol import Command, Exit, LastingExit, Login, Sink, Stream
from farhand.servers.confinement import Confinement

CONFIRMATION_SECONDS = 5.0
"""How long past the grace we wait to hear that a stop worked."""
_UNREAD_CHUNKS = 4
_NOT_FOUND = 127
_LAST_WORDS_BYTES = 8192


class Output(NamedTuple):
    stream: Stream
    data: bytes


class _Host(Protocol):
    login: Login

    async def run(
        self,
        command: Command,
        sink: Sink,
        *,
        stdin: bytes | AsyncIterable[bytes],
        stop: asyncio.Event,
        then_look: Sequence[str],
    ) -> Exit: ...


class Process:
    """Iterate over it for its output, as it comes. While output lies unread, the command waits."""

    def __init__(
        self,
        host: _Host,
        command: Command,
        *,
        stdin: bytes | AsyncIterable[bytes] | None = b"",
        then_look: Sequence[str] = (),
        confinement: Confinement | None = None,
    ) -> None:
        """Start it. With `stdin` None, its input stays open for `write`."""
        self.sandbox = confinement
        """How it is confined. Once it has ended, also whether it seems to have been denied something."""
        self.change_set: str | None = None
        self.checkpoint_note = ""
        """The client sets these two once it has let go of the process."""
        self._last_words = {"stdout": b"", "stderr": b""}
        self._grace = command.grace
        self._input: asyncio.Queue[bytes] | None = asyncio.Queue(1) if stdin is None else None
        self._output: asyncio.Queue[Output | None] = asyncio.Queue()
        self._room = asyncio.Semaphore(_UNREAD_CHUNKS)
        self._stop = asyncio.Event()
        self._giving_up: asyncio.TimerHandle | None = None
        source = _until_empty(self._input) if self._input else stdin or b""
        self._task = asyncio.create_task(self._run(host, command, source, then_look))
        self._task.add_done_callback(lambda _: self._output.put_nowait(None))
        if turn := command.turn:
            self._task.add_done_callback(lambda _: turn.end())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """Let go of it. If it still runs, the server ends it, and we do not wait to hear that."""
        if self._giving_up:
            self._giving_up.cancel()
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Output:
        if output := await self._output.get():
            self._room.release()
            return output
        self._output.put_nowait(None)  # for the next reader
        self._outcome()
        raise StopAsyncIteration

    @property
    def has_ended(self) -> bool:
        """Whether all that we will hear of it has come."""
        return self._task.done()

    @property
    def was_stopped(self) -> bool:
        has_result = self.has_ended and not self._task.cancelled() and not self._task.exception()
        ended = self._task.result() if has_result else None
        return ended.was_stopped if isinstance(ended, LastingExit) else self._stop.is_set()

    @property
    def may_be_running(self) -> bool:
        """Until it has ended, and also after a stop that the server did not see through."""
        if not self.has_ended or self._task.cancelled():
            return True
        if error := self._task.exception():
            return isinstance(error, LinkLostError)
        return self.was_stopped and not self._task.result().group_ended

    async def write(self, data: bytes) -> None:
        """Send input, and wait while the command is behind with reading. After its end, input is dropped."""
        if self._input is None:
            raise InputError("This command's input is closed.")
        if data:
            await self._send(self._input, data)

    async def close_input(self) -> None:
        queue, self._input = self._input, None
        if queue:
            await self._send(queue, b"")

    def stop(self) -> None:
        """Ask the server to end it and all that it started. `wait` then says whether that was seen."""
        if not (self.has_ended or self.was_stopped):
            self._stop.set()
            loop = asyncio.get_running_loop()
            self._giving_up = loop.call_later(self._grace + CONFIRMATION_SECONDS, self._task.cancel)

    async def wait(self) -> Exit:
        """How it ended. Output that nobody has read is dropped.

        A stop that the server never confirmed gives neither a code nor a signal.
        """
        async for _ in self:
            pass
        return self._outcome()

    async def _run(
        self, host: _Host, command: Command, stdin: bytes | AsyncIterable[bytes], then_look: Sequence[str]
    ) -> Exit:
        ended = await host.run(command, self._take, stdin=stdin, stop=self._stop, then_look=then_look)
        if ended.code == _NOT_FOUND and host.login.warning and not command.posix:
            await self._take("stderr", f"farhand: {host.login.warning}\n".encode())
        if self.sandbox:
            streams = ["stderr", "stdout"] if ended.code or "2>&1" in command.script else ["stderr"]
            said = b"\n".join(self._last_words[each] for each in streams).decode(errors="replace")
            self.sandbox = self.sandbox.after(said, has_failed=bool(ended.code))
        return ended

    def _outcome(self) -> Exit:
        if self._task.cancelled() or (self.was_stopped and isinstance(self._task.exception(), LinkLostError)):
            return Exit(None)
        return self._task.result()

    async def _take(self, stream: Stream, data: bytes) -> None:
        if self.sandbox:
            self._last_words[stream] = (self._last_words[stream] + data)[-_LAST_WORDS_BYTES:]
        await self._room.acquire()
        self._output.put_nowait(Output(stream, data))

    async def _send(self, queue: asyncio.Queue[bytes], data: bytes) -> None:
        sending = asyncio.create_task(queue.put(data))
        try:
            await asyncio.wait([sending, self._task], return_when=asyncio.FIRST_COMPLETED)
        finally:
            sending.cancel()


async def _until_empty(queue: asyncio.Queue[bytes]) -> AsyncIterator[bytes]:
    while data := await queue.get():
        yield data
