"""Searching on the server, with ripgrep's arguments, output and exit codes."""

import asyncio
import shlex
from collections.abc import Sequence
from typing import Literal

from farhand.charsets import UTF_8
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


Manner = Literal["plain", "dated", "with_links"]
"""See `search.sh`."""

_WEB_NAMES = {
    "cp932": "ms932",
    "cp949": "euc-kr",
    "cp950": "big5",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
}
"""ripgrep names encodings as the web does. Python knows these names too, for the finder."""


def encoding_flags(encoding: str) -> list[str]:
    return [] if encoding == UTF_8 else [f"--encoding={_WEB_NAMES.get(encoding, encoding.replace('_', '-'))}"]


def _command(manner: Manner, arguments: Sequence[str], cwd: str, otherwise: str) -> Command:
    script = payloads.shell_script("farhand.workspace", "search")
    return Command(
        f"otherwise() {{ {otherwise}; }}\n{script}\n{manner} {shlex.join(arguments)}", cwd, posix=True
    )


async def ripgrep(
    files: Files,
    arguments: Sequence[str],
    cwd: str,
    sink: Sink,
    stop: asyncio.Event | None = None,
    manner: Manner = "plain",
) -> Exit:
    """Run `rg ARGUMENTS` in the server's folder `cwd`; or, where there is only Python, the finder."""
    host = files.host
    if "rg" not in files.lacking:
        outcome = await files.run(_command(manner, arguments, cwd, f"exit {_NOT_FOUND}"), sink, stop=stop)
        if outcome.code != _NOT_FOUND:
            return outcome
    if host.login.python is None:
        raise FileError(f"{host.name} has no ripgrep. {_INSTALL}.", "SEARCH_FAILED")
    files.lacking.add("rg")
    stderr = Tail(_STDERR_BYTES)

    async def hold_stderr(stream: Stream, chunk: bytes) -> None:
        if stream == "stderr":
            stderr.add(chunk)
        else:
            await sink(stream, chunk)

    python = shlex.join([host.login.python, "-ISB", "-X", "utf8", "-c", payloads.PYTHON_LOADER])
    command = _command(manner, arguments, cwd, f'exec {python} "$@"')
    finder = payloads.python_program("farhand.workspace.finder", *_FINDER_MODULES)
    outcome = await files.run(command, hold_stderr, stdin=finder, stop=stop)
    if outcome.code == NEEDS_RIPGREP:
        what = stderr.text.rstrip().rpartition("\n")[2]
        message = (
            f"{host.name} has no ripgrep, which is needed for {what}. {_INSTALL}, or simplify the search."
        )
        raise FileError(message, "SEARCH_FAILED")
    if stderr.data:
        await sink("stderr", bytes(stderr.data))
    return outcome
