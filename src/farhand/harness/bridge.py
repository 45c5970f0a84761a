"""The plugin's Python side. The bundle starts it as `python -m farhand.harness.bridge`."""

import signal
import sys
from contextlib import suppress

from farhand import __version__
from farhand.client.client import Client
from farhand.errors import FarhandError
from farhand.harness import admission, filesystem, page, panes, processes, publishing
from farhand.harness.attending import attending
from farhand.harness.wire import Call, Method, Wire
from farhand.signals import run_until_signalled
from farhand.workspace import mirrors


async def version(_: Call) -> str:
    return __version__


METHODS: dict[str, Method] = {
    "version": version,
    **admission.METHODS,
    **filesystem.METHODS,
    **processes.METHODS,
    **publishing.METHODS,
    **panes.METHODS,
    **page.METHODS,
}


async def serve() -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray print must not reach the wire
    with suppress(FarhandError):
        mirrors.restore_mirrors()
    methods = {name: attending(name, method) for name, method in METHODS.items()}
    async with Client() as client:
        await Wire(methods, client, output).serve(sys.stdin.buffer)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the harness's; we end when it does
    run_until_signalled(serve())
