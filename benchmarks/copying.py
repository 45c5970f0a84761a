"""Copies, against `tar` through plain ssh. Each side's time includes its own login."""

import asyncio
import random
import shlex
import shutil
import statistics
import subprocess
import time
from functools import partial

from benchmarks.bench import DRIVERS, bench, row
from farhand.gate.caller import Caller
from farhand.gate.clearance import BY_A_PERSON, Clearance
from farhand.host.fleet import Fleet
from farhand.transfer import copying, ends

WORKS = {"200 MB": ("large", 3), "2,000 files": ("small", 7)}
"""The folder that is copied, and how many times."""


def _make_folders(here):
    """Of bytes that no compression would help."""
    noise = random.Random(0).randbytes
    (here / "large").mkdir(parents=True)
    with (here / "large/file").open("wb") as file:
        file.writelines(noise(1_000_000) for _ in range(200))
    for number in range(2000):
        path = here / f"small/{number // 50}/{number}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(noise(2000))


async def _farhand(source, destination):
    async with Fleet() as fleet:
        plan = await ends.plan(fleet, ends.parse(source, "/"), ends.parse(destination, "/"))
        await copying.copy(plan, Clearance(Caller(), copying.action_of(plan), BY_A_PERSON))


def _race(contenders, copy, runs):
    """The median seconds of each, and of this process's CPU. They take turns, so noise hits both alike."""
    times = [[] for _ in contenders]
    for _ in range(runs):
        for contender, its_times in zip(contenders, times, strict=True):
            shutil.rmtree(copy, ignore_errors=True)
            began, cpu = time.perf_counter(), time.process_time()
            contender()
            its_times.append((time.perf_counter() - began, time.process_time() - cpu))
    return [[statistics.median(column) for column in zip(*each, strict=True)] for each in times]


def _directions(place, name):
    """Farhand's arguments, the same copy as a pipeline, and where the copy lands."""
    here, back = place.folder / "here", place.folder / "back"
    back.mkdir(exist_ok=True)

    def pipeline(*commands):
        return " | ".join(shlex.join(map(str, command)) for command in commands)

    def ssh(command):
        return place.ssh(command, "-oLogLevel=ERROR")

    up = pipeline(["tar", "-C", here, "-cf-", name], ssh("tar -C /srv -xf-"))
    down = pipeline(ssh(f"tar -C /srv -cf- {name}"), ["tar", "-C", back, "-xf-"])
    yield "up", (f"{here}/{name}", "box:/srv"), up, place.server.disk / name
    yield "down", (f"box:/srv/{name}", str(back)), down, back / name


def copies():
    for driver, limit in zip(DRIVERS, (1.25, 2), strict=True):
        with bench(driver) as place:
            _make_folders(place.folder / "here")
            for work, (name, runs) in WORKS.items():
                for direction, sides, pipeline, copy in _directions(place, name):
                    contenders = [
                        lambda sides=sides: asyncio.run(_farhand(*sides)),
                        partial(subprocess.run, ["bash", "-o", "pipefail", "-c", pipeline], check=True),
                    ]
                    (ours, cpu), (tar, _) = _race(contenders, copy, runs)
                    detail = f"{ours:.2f} s against {tar:.2f} s; {cpu:.2f} s of CPU in Farhand"
                    row(f"copy {work} {direction}", driver, ours / tar, limit, "x", detail)
