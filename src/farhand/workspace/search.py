"""Searching on the server, with ripgrep's arguments, output and exit codes."""

import asyncio
import shlex
from collections.abc import Sequence

from farhand.errors import FileError
from farhand.host.protocol import Command, Exit, Host, Sink

_NOT_FOUND = 127


async def ripgrep(
    host: Host, arguments: Sequence[str], cwd: str, sink: Sink, stop: asyncio.Event | None = None
) -> Exit:
    """Run `rg ARGUMENTS` in the server's folder `cwd`."""
    script = f"command -v rg >/dev/null 2>&1 || exit {_NOT_FOUND}; exec {shlex.join(['rg', *arguments])}"
    outcome = await host.run(Command(script, cwd, posix=True), sink, stop=stop)
    if outcome.code == _NOT_FOUND:
        raise FileError(
            f"{host.name} has no ripgrep. Install it there, for example with `apt install ripgrep`.",
            "SEARCH_FAILED",
        )
    return outcome
