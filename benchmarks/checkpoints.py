"""A warm checkpoint of 20,000 files, against `git status` on the same server."""

import asyncio
import subprocess
import time
from statistics import median

from benchmarks.bench import DRIVERS, bench, row
from farhand.changes.checkpoints import Checkpoints
from farhand.host.fleet import Fleet
from farhand.host.protocol import Command, discard

_RUNS = 21
_SETTLING_SECONDS = 3


async def _measure(server):
    """Medians in ms, by work. Each is one call on the same connection, with no relay."""
    async with Fleet() as fleet:
        host = await fleet.host("near")
        store = Checkpoints(host, "near", "/srv/app")

        async def timed(work):
            start = time.perf_counter()
            result = await work
            return 1000 * (time.perf_counter() - start), result

        def status():
            return timed(host.run(Command("git status --porcelain", "/srv/app"), discard))

        cold, (last, _) = await timed(store.take())
        times = {"unchanged": [], "changed": [], "status": [], "status changed": []}
        for _ in range(_RUNS):
            times["status"].append((await status())[0])
            times["unchanged"].append((await timed(store.take(last)))[0])
        for number in range(_RUNS):
            server.put(f"/srv/app/0/0/{number % 10}.txt", f"changed {number}\n")
            times["status changed"].append((await status())[0])
            seconds, (last, changes) = await timed(store.take(last))
            times["changed"].append(seconds)
            assert len(changes) == 1
    return {"cold": cold} | {name: median(each) for name, each in times.items()}


def checkpoints():
    for driver in DRIVERS:
        with bench(driver) as place:
            server = place.server.register("near")
            for number in range(20_000):
                server.put(
                    f"/srv/app/{number // 400}/{number // 10 % 40}/{number % 10}.txt", f"{number}\n" * 50
                )
            time.sleep(_SETTLING_SECONDS)
            commit = (
                "git init -q && git add . && git -c user.name=x -c user.email=x -c gc.auto=0 commit -qm x"
            )
            subprocess.run(commit, shell=True, cwd=server.local("/srv/app"), check=True)
            ms = asyncio.run(_measure(server))
        for work, peer in (("unchanged", "status"), ("changed", "status changed")):
            detail = f"{ms[work]:.0f} ms against {ms[peer]:.0f} ms; the first took {ms['cold']:.0f} ms"
            row(f"checkpoint, {work}", driver, ms[work] / ms[peer], 2, "x", detail)
