"""Searching on the server, with ripgrep's arguments, output and exit codes."""

import asyncio
import shlex
from collections.abc import Sequence

from farhand.errors import FileError
from farhand.host import payloads
from farhand.host.capture import Tail
from farhand.host.protocol import Command, Exit, Sink, Stream
from farhand.workspace.files import Files
from farhand.workspace.finder.failures import NEEDS_RIPGREP

_NOT_FOUND = 127
_STDERR_BYTES = 64 * 1024
_INSTALL = "Install it there, for example with `apt install ripgrep`"

_FINDER_MODULES = ("failures", "globs", "rules", "ignores", "walk", "alphabet", "patterns", "lines", "main")


def _command(arguments: Sequence[str], cwd: str, otherwise: str) -> Command:
    """ripgrep is always tried first, so installing it takes effect at once. It would search a piped input."""
    ripgrep = 'command -v rg >/dev/null 2>&1 && exec rg "$@" </dev/null'
    return Command(f"set -- {shlex.join(arguments)}; {ripgrep}; {otherwise}", cwd, posix=True)


async def ripgrep(
    files: Files, arguments: Sequence[str], cwd: str, sink: Sink, stop: asyncio.Event | None = None
) -> Exit:
    """Run `rg ARGUMENTS` in the server's folder `cwd`; or, where there is only Python, the finder."""
    host = files.host
    if not files.lacks_ripgrep:
        outcome = await host.run(_command(arguments, cwd, f"exit {_NOT_FOUND}"), sink, stop=stop)
        if outcome.code != _NOT_FOUND:
            return outcome
    if host.login.python is None:
        raise FileError(f"{host.name} has no ripgrep. {_INSTALL}.", "SEARCH_FAILED")
    files.lacks_ripgrep = True
    stderr = Tail(_STDERR_BYTES)

    async def hold_stderr(stream: Stream, chunk: bytes) -> None:
        if stream == "stderr":
            stderr.add(chunk)
        else:
            await sink(stream, chunk)

    python = shlex.join([host.login.python, "-ISB", "-X", "utf8", "-c", payloads.PYTHON_LOADER])
    command = _command(arguments, cwd, f'exec {python} "$@"')
    finder = payloads.python_program("farhand.workspace.finder", *_FINDER_MODULES)
    outcome = await host.run(command, hold_stderr, stdin=finder, stop=stop)
    if outcome.code == NEEDS_RIPGREP:
        what = stderr.text.rstrip().rpartition("\n")[2]
        message = (
            f"{host.name} has no ripgrep, which is needed for {what}. {_INSTALL}, or simplify the search."
        )
        raise FileError(message, "SEARCH_FAILED")
    if stderr.data:
        await sink("stderr", bytes(stderr.data))
    return outcome
