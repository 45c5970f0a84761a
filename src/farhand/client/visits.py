"""A person at a job's terminal, from a page that can only ask: each call takes or gives a little."""

import asyncio
import codecs
import secrets
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress

from farhand.client.state import State
from farhand.errors import JobError
from farhand.jobs.terminal import Attachment
from farhand.text import well_formed

PATIENCE_SECONDS = 10.0
"""How long a read waits for output."""
ABANDONED_SECONDS = 30.0
"""A tab that is closed says nothing, so a visit ends when it has not been read for this long."""
_GATHERING_SECONDS = 0.01
_READ_BYTES = 256 * 1024

Attach = Callable[[str], AbstractAsyncContextManager[tuple[Attachment, str, bytes]]]


class Visit:
    def __init__(self, attachment: Attachment, recent: str, first: bytes) -> None:
        self.id = secrets.token_hex(8)
        self.is_over = asyncio.Event()
        self._attachment = attachment
        self._decoder = codecs.getincrementaldecoder(attachment.encoding)("replace")
        self.opening = recent.replace("\n", "\r\n") + self._decoder.decode(first)
        """What to draw first."""
        self._abandoning = self._abandon_later()

    async def read(self) -> str | None:
        """New output, as it is. It is empty after a quiet while, and None once the terminal has closed."""
        self._abandoning.cancel()
        self._abandoning = self._abandon_later()
        output, loop = b"", asyncio.get_running_loop()
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS) as patience:
                async for stream, data in self._attachment.process:
                    if not output:
                        patience.reschedule(loop.time() + _GATHERING_SECONDS)
                    output += data * (stream == "stdout")
                    if len(output) >= _READ_BYTES:
                        break
                if not output:
                    return None
        return self._decoder.decode(output)

    async def type(self, keys: str) -> None:
        await self._attachment.type(well_formed(keys).encode(self._attachment.encoding, "replace"))

    async def resize(self, rows: int, columns: int) -> None:
        await self._attachment.resize(rows, columns)

    def _abandon_later(self) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(ABANDONED_SECONDS, self.is_over.set)


class Visits:
    def __init__(self, state: State, attach: Attach) -> None:
        self._state = state
        self._attach = attach

    async def begin(self, job_id: str) -> Visit:
        attached, visits = AsyncExitStack(), self._state.visits
        attachment, recent, first = await attached.enter_async_context(self._attach(job_id))
        visit = Visit(attachment, recent, first)

        async def stay() -> None:
            async with attached:
                await visit.is_over.wait()
                del visits[visit.id]
                await attachment.leave()

        visits[visit.id] = visit
        self._state.start_task("visit", visit.id, stay())
        return visit

    def find(self, visit_id: str) -> Visit:
        if visit_id not in self._state.visits:
            raise JobError("This page is no longer attached to the terminal.")
        return self._state.visits[visit_id]
