"""Searching on the server, with ripgrep's arguments, output and exit codes."""

import asyncio
import json
import shlex
import zlib
from collections.abc import Sequence
from functools import cache
from importlib import resources
from weakref import WeakSet

from farhand.errors import FileError
from farhand.host.capture import Tail
from farhand.host.protocol import Command, Exit, Host, Sink, Stream
from farhand.workspace.finder.failures import NEEDS_RIPGREP

_NOT_FOUND = 127
_STDERR_BYTES = 64 * 1024
_INSTALL = "Install it there, for example with `apt install ripgrep`"

_FINDER_MODULES = ("failures", "globs", "rules", "ignores", "walk", "alphabet", "patterns", "lines", "main")

_LOADER = """
import json, sys, zlib
sys.excepthook = lambda *error: (sys.__excepthook__(*error), sys.exit(2))  # 1 means "nothing found"
sys.modules["finder"] = type(sys)("finder")
for name, source in json.loads(zlib.decompress(sys.stdin.buffer.read())):
    module = sys.modules["finder." + name] = type(sys)("finder." + name)
    module.__package__ = "finder"
    exec(compile(source, name, "exec"), vars(module))
sys.exit(module.run(sys.argv[1:], sys.stdout.buffer, sys.stderr))
"""

_without_ripgrep: WeakSet[Host] = WeakSet()


@cache
def _finder() -> bytes:
    folder = resources.files("farhand.workspace.finder")
    sources = [(name, (folder / f"{name}.py").read_text(encoding="utf-8")) for name in _FINDER_MODULES]
    return zlib.compress(json.dumps(sources).encode())


def _command(arguments: Sequence[str], cwd: str, otherwise: str) -> Command:
    """ripgrep is always tried first, so installing it takes effect at once. It would search a piped input."""
    ripgrep = 'command -v rg >/dev/null 2>&1 && exec rg "$@" </dev/null'
    return Command(f"set -- {shlex.join(arguments)}; {ripgrep}; {otherwise}", cwd, posix=True)


async def ripgrep(
    host: Host, arguments: Sequence[str], cwd: str, sink: Sink, stop: asyncio.Event | None = None
) -> Exit:
    """Run `rg ARGUMENTS` in the server's folder `cwd`; or, where there is only Python, the finder."""
    if host not in _without_ripgrep:
        outcome = await host.run(_command(arguments, cwd, f"exit {_NOT_FOUND}"), sink, stop=stop)
        if outcome.code != _NOT_FOUND:
            return outcome
    if host.login.python is None:
        raise FileError(f"{host.name} has no ripgrep. {_INSTALL}.", "SEARCH_FAILED")
    _without_ripgrep.add(host)
    stderr = Tail(_STDERR_BYTES)

    async def hold_stderr(stream: Stream, chunk: bytes) -> None:
        if stream == "stderr":
            stderr.add(chunk)
        else:
            await sink(stream, chunk)

    python = shlex.join([host.login.python, "-ISB", "-X", "utf8", "-c", _LOADER])
    command = _command(arguments, cwd, f'exec {python} "$@"')
    outcome = await host.run(command, hold_stderr, stdin=_finder(), stop=stop)
    if outcome.code == NEEDS_RIPGREP:
        what = stderr.text.rstrip().rpartition("\n")[2]
        message = (
            f"{host.name} has no ripgrep, which is needed for {what}. {_INSTALL}, or simplify the search."
        )
        raise FileError(message, "SEARCH_FAILED")
    if stderr.data:
        await sink("stderr", bytes(stderr.data))
    return outcome
