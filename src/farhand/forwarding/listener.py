"""The port on this machine, and the bytes of each connection to it.

A browser sends a host's cookies to all of its ports, and the harness's login cookie is for 127.0.0.1. So we
listen on another loopback address. A harness that was opened as `localhost` shares that name with `::1`, so
a connection that carries its cookie all the same is ended before the cookie's value is passed on.
"""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

from farhand.errors import FarhandError, InputError
from farhand.ssh.tunnel import Streams

_CHUNK = 256 * 1024
_COOKIE = re.compile(rb"dsh-auth-[\w-]{43}=")
_COOKIE_BYTES = 53
_REQUEST = re.compile(rb"[A-Z]{3,7} \S+ HTTP/1\.[01]\r\n")


def _loopback() -> tuple[str, socket.AddressFamily]:
    with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return "::1", socket.AF_INET6
    return "127.0.0.2", socket.AF_INET


def bind(port: int, *, or_any: bool) -> socket.socket:
    """A port is taken if anything on this machine has it as `localhost`, since we would come between them."""
    address, family = _loopback()
    try:
        socket.create_server(("127.0.0.1", port)).close()
        return socket.create_server((address, port), family=family)
    except OSError as error:
        if or_any:
            return socket.create_server((address, 0), family=family)
        why = (error.strerror or str(error)).partition(" (")[0]
        raise InputError(f"Cannot take port {port} on this machine: {why}. Choose another.") from None


def url_of(listener: socket.socket) -> str:
    address, port, *_ = listener.getsockname()
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


class Passage:
    """One connection, from a program on this machine to the server's port."""

    def __init__(self, near: Streams, url: str) -> None:
        self._reader, self._writer = near
        self._url = url
        self._first = b""
        self._was_answered = False

    async def run(self, connect: Callable[[], Awaitable[Streams]]) -> None:
        try:
            far_reader, far_writer = await connect()
        except (FarhandError, OSError) as error:
            with suppress(OSError):  # which a timeout is, too
                self._first = await asyncio.wait_for(self._reader.read(_CHUNK), 0.2)
            self._explain("502 Bad Gateway", str(error))
        else:
            up, down = asyncio.create_task(self._up(far_writer)), asyncio.create_task(self._down(far_reader))
            try:
                with suppress(OSError):
                    await asyncio.gather(up, down)
            finally:
                for task in (up, down):
                    task.cancel()
                far_writer.close()
        finally:
            self._writer.close()

    async def _up(self, far: asyncio.StreamWriter) -> None:
        end = b""
        while data := await self._reader.read(_CHUNK):
            self._first = self._first or data[:8192]
            if _COOKIE.search(end + data):
                self._explain(
                    "403 Forbidden", f"This address would get the harness's cookie. Open {self._url}"
                )
                raise ConnectionAbortedError
            end = (end + data[-_COOKIE_BYTES:])[-_COOKIE_BYTES:]
            with suppress(OSError):  # what the far end has said must still be passed on
                far.write(data)
                await far.drain()
            if far.is_closing():
                return
        far.write_eof()

    async def _down(self, far: asyncio.StreamReader) -> None:
        try:
            while data := await far.read(_CHUNK):
                self._was_answered = True
                self._writer.write(data)
                await self._writer.drain()
        finally:
            self._explain("502 Bad Gateway", "Nothing answered at that port on the server.")
        self._writer.write_eof()

    def _explain(self, status: str, why: str) -> None:
        """To a browser that has had no answer. Any other program just sees its connection end."""
        if _REQUEST.match(self._first) and not self._was_answered and not self._writer.is_closing():
            head = (
                f"HTTP/1.1 {status}\r\nContent-Type: text/plain; charset=utf-8\r\nConnection: close\r\n\r\n"
            )
            self._writer.write(f"{head}Farhand: {why}\n".encode(errors="replace"))
            self._first = b""
