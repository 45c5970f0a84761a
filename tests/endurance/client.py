"""Farhand in a process that the storm may kill. It takes one JSON order a line, and says how each ended."""

import asyncio
import json
import sys

from farhand.errors import ConnectError, LinkLostError
from farhand.host import liveness
from farhand.host.capture import capture
from farhand.host.fleet import Fleet
from farhand.host.protocol import Command
from farhand.workspace.edits import Edit
from farhand.workspace.files import File, Files
from farhand.workspace.place import Place


async def obey(files, verb, path, old="", new="", repeats=0):
    target = File(Place("stormy", path), path)
    version = (await files.look(target.place)).stat.version
    if verb == "write":
        await files.write(target, old + new * repeats, version)
    elif verb == "edit":
        await files.edit(target, Edit(old, new), version)
    elif verb == "run":
        command = Command(f"echo {new} >>{path}; sleep 0.02")
        assert (await capture(files.host, command, timeout_ms=60_000, max_bytes=99)).exit.code == 0


async def main():
    liveness.TICK_SECONDS = 0.1
    async with Fleet() as fleet:
        while line := await asyncio.to_thread(sys.stdin.readline):
            order = json.loads(line)
            # A link that is known to be frozen need not be waited on for the usual twenty seconds.
            liveness.SILENT_TICKS = 15 if order.pop("impatient", False) else 200
            try:
                await obey(Files(await fleet.host("stormy")), **order)
                outcome = "done"
            except (LinkLostError, ConnectError):
                outcome = "lost"
            liveness.SILENT_TICKS = 200
            print(outcome, flush=True)


if __name__ == "__main__":
    asyncio.run(main())
