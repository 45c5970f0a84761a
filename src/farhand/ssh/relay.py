"""The socket through which `farhand-askpass` passes ssh's prompts to a person, and gets the answers.

Each prompt is one connection: a line of JSON one way, and the answer as a line the other. The socket is in a
private folder, and a prompt counts only with the nonce that this login's ssh was given.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress

from farhand.ssh import control_socket
from farhand.ssh.prompts import Prompt

Ask = Callable[[Prompt], Awaitable[str]]
"""It is cancelled if ssh withdraws the prompt."""


@asynccontextmanager
async def listening(nonce: str, ask: Ask) -> AsyncIterator[str]:
    """Yields the socket's path."""
    tasks: list[asyncio.Task[None]] = []

    async def answer(prompt: Prompt, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            writer.write(f"{await ask(prompt)}\n".encode())

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ValueError, TypeError, OSError):
            given, *prompt = json.loads(await reader.readline())
            if given == nonce:
                tasks.append(answering := asyncio.create_task(answer(Prompt(*prompt), writer)))
                await reader.read(1)
                answering.cancel()

    path = control_socket.unused()
    server = await asyncio.start_unix_server(
        lambda *ends: tasks.append(asyncio.create_task(serve(*ends))), path
    )
    try:
        yield str(path)
    finally:
        server.close()
        path.unlink(missing_ok=True)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
