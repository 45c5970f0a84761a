"""Our own standard streams, read and written by threads.

A pager may leave its pipe unread for an hour. The event loop must go on meanwhile, or the link is taken
for dead and Ctrl-C goes unheard. The threads are daemons, so one that is stuck does not hold up our exit.
"""

import asyncio
import os
import select
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from queue import SimpleQueue
from typing import BinaryIO, Literal

_Writes = SimpleQueue[tuple[BinaryIO, bytes, Future[None]]]


def _serve(writes: _Writes) -> None:
    while True:
        file, data, written = writes.get()
        if not written.set_running_or_notify_cancel():
            continue
        try:
            rest = memoryview(data)
            while rest:
                if (count := file.write(rest)) is None:  # another program made the stream non-blocking
                    select.select([], [file], [])
                rest = rest[count or 0 :]
        except Exception as error:
            written.set_exception(error)
        else:
            written.set_result(None)


@cache
def _writes() -> _Writes:
    """One thread serves both streams, so that their lines stay whole and in order in one pipe."""
    writes: _Writes = SimpleQueue()
    threading.Thread(target=_serve, args=[writes], daemon=True).start()
    return writes


async def write(stream: Literal["stdout", "stderr"], data: bytes) -> None:
    """Return once the reader has taken all of it."""
    if data:
        buffer, written = getattr(sys, stream).buffer, Future[None]()
        # Past the buffer, whose lock Python needs at exit.
        _writes().put((getattr(buffer, "raw", buffer), data, written))
        await asyncio.wrap_future(written)


async def piped_input() -> AsyncIterator[bytes]:
    loop, chunks = asyncio.get_running_loop(), asyncio.Queue[bytes]()
    room = threading.Semaphore(4)

    def read() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError):
                while room.acquire() and (chunk := os.read(0, 1 << 18)):
                    loop.call_soon_threadsafe(chunks.put_nowait, chunk)
            loop.call_soon_threadsafe(chunks.put_nowait, b"")

    threading.Thread(target=read, daemon=True).start()
    while chunk := await chunks.get():
        yield chunk
        room.release()
