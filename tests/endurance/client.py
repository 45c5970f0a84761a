"""Farhand in a process that the storm may kill. It takes one JSON order a line, and says how each ended."""

import asyncio
import json
import sys
from functools import cache

import farhand
from farhand.errors import ConnectError, CopyError, FileError, LinkLostError, PartlyCopiedError
from farhand.gate.caller import Caller
from farhand.host import liveness
from farhand.host.fleet import Fleet
from farhand.workspace.edits import Edit
from farhand.workspace.files import File, Files
from farhand.workspace.place import Place

LINES = 8


@cache
def model_on(fleet):
    """A model's, so that a copy can be undone. It is slow to import, and a restart may not need it."""
    caller = Caller(mode="danger-full-access", workspace=sys.argv[1], conversation="through every restart")
    return farhand.Client.over(fleet).acting_for(caller)


class Orders:
    """Each method is a verb."""

    def __init__(self, fleet, server):
        self.fleet, self.server = fleet, server

    async def prepare(self):
        model_on(self.fleet)

    async def look(self, path):
        files, file = Files(await self.fleet.host(self.server)), File(Place(self.server, path), path)
        return files, file, (await files.look(file.place)).stat.version

    async def write(self, path, old, new, repeats):
        files, file, version = await self.look(path)
        await files.write(file, old + new * repeats, version)

    async def edit(self, path, old, new):
        files, file, version = await self.look(path)
        await files.edit(file, Edit(old, new), version)

    async def run(self, path, mark):
        counting = f"for n in $(seq {LINES}); do echo $n; sleep 0.01; done"
        ran = await model_on(self.fleet).run(self.server, f"echo '{mark}' >>{path}; {counting}; exit 7")
        assert ran.exit_code != 7 or ran.stdout.split() == [str(each + 1) for each in range(LINES)], ran
        return "done" if ran.exit_code == 7 else "killed"

    async def copy(self, source, path):
        await model_on(self.fleet).copy(f"{source}/.", f"{self.server}:{path}")

    async def latest(self):
        return model_on(self.fleet).changes.get(None).id

    async def undo(self, change_set):
        await model_on(self.fleet).undo(change_set)


async def obey(orders, verb, **arguments):
    try:
        said = await getattr(orders, verb)(**arguments)
    except (LinkLostError, ConnectError, PartlyCopiedError):
        return "lost"
    except (CopyError, FileError) as error:
        return f"failed {error}".replace("\n", " ")
    return said if isinstance(said, str) else "done"


async def main():
    liveness.TICK_SECONDS = 0.1
    async with Fleet(resumes=True) as fleet:
        while line := await asyncio.to_thread(sys.stdin.readline):
            order = json.loads(line)
            # A link that is known to be frozen need not be waited on for the usual twenty seconds.
            liveness.SILENT_TICKS = 10 if order.pop("impatient", False) else 200
            outcome = await obey(Orders(fleet, order.pop("server")), **order)
            liveness.SILENT_TICKS = 200
            print(outcome, flush=True)


if __name__ == "__main__":
    asyncio.run(main())
