"""A command on a server that runs on the event loop, while a thread reads or writes its stream."""

import asyncio
import io
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import suppress

from farhand.errors import CopyError
from farhand.host.capture import Tail
from farhand.host.protocol import Command, Host, Stream
from farhand.transfer.members import CHUNK
from farhand.transfer.scripts import STDERR_BYTES


class Piped:
    """A running command, with a blocking socket for its input or its output."""

    def __init__(self, host: Host, script: str, orders: bytes | None = None) -> None:
        """With `orders` as its input, the socket is for its output."""
        self.socket, self._far = socket.socketpair()
        self._far.setblocking(False)
        for end in (self.socket, self._far):  # so that the thread and the loop wake each other less
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * CHUNK)
        self.output = io.BufferedReader(self.socket.makefile("rb", 0), CHUNK)
        self._stderr = Tail(STDERR_BYTES)
        self._ended = threading.Event()
        command = Command(script, "/", posix=True, bulk=True)
        self._task = asyncio.create_task(
            host.run(command, self._take, stdin=self._input() if orders is None else orders)
        )
        self._task.add_done_callback(self._hang_up)

    async def _take(self, stream: Stream, chunk: bytes) -> None:
        if stream == "stderr":
            self._stderr.add(chunk)
        else:
            await asyncio.get_running_loop().sock_sendall(self._far, chunk)

    async def _input(self) -> AsyncIterator[bytes]:
        while chunk := await asyncio.get_running_loop().sock_recv(self._far, CHUNK):
            yield chunk

    def _hang_up(self, _: object) -> None:
        self._ended.set()
        with suppress(OSError):
            self._far.shutdown(socket.SHUT_RDWR)

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    def wait(self) -> tuple[int | None, str]:
        """Block until the command has ended, and return its exit code and what it complained of."""
        self._ended.wait()
        if self._task.cancelled():
            raise CopyError("The copy was cancelled.")
        return self._task.result().code, self._stderr.text

    def cancel(self) -> None:
        self._task.cancel()

    async def close(self) -> None:
        self.cancel()
        await asyncio.gather(self._task, return_exceptions=True)
        self.output.close()
        self.socket.close()
        self._far.close()
