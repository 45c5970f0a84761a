"""One forward: a port on this machine that outlasts the logins behind it."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

from farhand.errors import ConnectError, FarhandError, ForwardError
from farhand.forwarding import listener
from farhand.forwarding.endpoint import Endpoint
from farhand.host import retries
from farhand.servers import config
from farhand.ssh.tunnel import Streams, Tunnel

Way = tuple[Endpoint, Tunnel | None]
"""A hop from this machine needs no tunnel."""

_PROBE_SECONDS = 10


class Forward:
    def __init__(
        self, server: str, port: int, near: socket.socket, find_way: Callable[[], Awaitable[Way]]
    ) -> None:
        self.server = server
        self.port = port
        self.local_port: int = near.getsockname()[1]
        self.url = listener.url_of(near)
        self._near = near
        self._find_way = find_way
        self._way: Way | None = None
        self._finding = asyncio.Lock()
        self._failure: retries.Failure | None = None
        self._listening: asyncio.Server | None = None
        self._passages: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        """Raises unless the far port takes a connection."""
        await self._check()
        self._listening = await asyncio.start_server(self._accept, sock=self._near, backlog=512)

    async def works(self) -> bool:
        with suppress(FarhandError):
            await self._check()
            return True
        return False

    async def _check(self) -> None:
        endpoint, tunnel = await self._current_way()
        with suppress(OSError):
            async with asyncio.timeout(_PROBE_SECONDS):
                reader, writer = await self._connect()
                try:
                    if not (tunnel and await _is_refused(reader, tunnel)):
                        return
                finally:
                    writer.close()
        place = f"port {self.port} of {self.server}"
        if endpoint != ("localhost", self.port):
            place += f" ({endpoint.host}:{endpoint.port} from its host)"
        rules = (
            "an administrator must allow that: see AllowTcpForwarding, PermitOpen and the key's `restrict`"
        )
        if tunnel and tunnel.is_forbidden:
            raise ForwardError(f"The ssh server forbids forwarding to {place}, and {rules}.")
        doubt = f" Or its ssh server forbids forwarding, and {rules}." * bool(
            tunnel and tunnel.is_forbidden is None
        )
        raise ForwardError(
            f"Nothing listens on {place}. Start that first, and wait until it is ready.{doubt}"
        )

    async def close(self) -> None:
        self._listening.close() if self._listening else self._near.close()
        for passage in self._passages:
            passage.cancel()
        await asyncio.gather(*self._passages, return_exceptions=True)
        if self._way and self._way[1]:
            await self._way[1].close()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        passage = asyncio.create_task(listener.Passage((reader, writer), self.url).run(self._connect))
        self._passages.add(passage)
        passage.add_done_callback(self._passages.discard)

    async def _connect(self) -> Streams:
        endpoint, tunnel = await self._current_way()
        return await (tunnel.connect() if tunnel else asyncio.open_connection(*endpoint))

    async def _current_way(self) -> Way:
        """A page that polls must not repeat a failed login too soon."""
        async with self._finding:
            if self._way and (tunnel := self._way[1]) and not tunnel.is_alive:
                self._way = None
                await tunnel.close()
            if self._way is None:
                server = config.load().find(self.server)
                if server and self._failure and self._failure.stands(server):
                    raise self._failure.error.with_traceback(None)
                try:
                    self._way, self._failure = await self._find_way(), None
                except ConnectError as error:
                    if server:
                        self._failure = retries.Failure(
                            server, error, self._failure, retries.pause_while_resuming
                        )
                    raise
            return self._way


async def _is_refused(reader: asyncio.StreamReader, tunnel: Tunnel) -> bool:
    """ssh says nothing of success, but a refusal arrives before the answer to what was sent after it."""
    for _ in range(3):
        await tunnel.round_trip()
    await asyncio.sleep(0.02)  # ssh closes the connection in its next turn
    return reader.at_eof() or reader.exception() is not None
