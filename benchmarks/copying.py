"""Copies, against `tar` through ssh: with a login on each side, and with each side already connected."""

import asyncio
import random
import shlex
import shutil
import statistics
import subprocess
import time
from functools import partial

from benchmarks.bench import DRIVERS, bench, row
from farhand import Client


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


async def _log_in_and_copy(_, source, destination):
    async with Client(gated=False) as client:
        await client.copy(source, destination)


async def _tar(*commands):
    pipeline = " | ".join(shlex.join(map(str, command)) for command in commands)
    await asyncio.to_thread(subprocess.run, ["bash", "-o", "pipefail", "-c", pipeline], check=True)


async def _race(contenders, copy, runs):
    """The median seconds of each, and of this process's CPU. They take turns, so noise hits both alike."""
    times = [[] for _ in contenders]
    for _ in range(runs):
        for contender, its_times in zip(contenders, times, strict=True):
            shutil.rmtree(copy, ignore_errors=True)
            began, cpu = time.perf_counter(), time.process_time()
            await contender()
            its_times.append((time.perf_counter() - began, time.process_time() - cpu))
    return [[statistics.median(column) for column in zip(*each, strict=True)] for each in times]


def _directions(place, name, *options):
    """Farhand's arguments, the same copy as a pipeline, and where the copy lands."""
    here, back = place.folder / "here", place.folder / "back"
    back.mkdir(exist_ok=True)
    options = ("-oLogLevel=ERROR", *options)
    up = ["tar", "-C", here, "-cf-", name], place.ssh("tar -C /srv -xf-", *options)
    down = place.ssh(f"tar -C /srv -cf- {name}", *options), ["tar", "-C", back, "-xf-"]
    yield "up", (f"{here}/{name}", "box:/srv"), up, place.server.disk / name
    yield "down", (f"box:/srv/{name}", str(back)), down, back / name


async def _measure(place, driver, limit, shared):
    async with Client(gated=False) as client:
        await client.run("box", "true")
        for work, name, runs, farhand, options in (
            ("200 MB {}, with login", "large", 3, _log_in_and_copy, []),
            ("2,000 files {}, with login", "small", 9, _log_in_and_copy, []),
            ("2,000 files {}, connected", "small", 9, Client.copy, [shared]),
        ):
            for direction, sides, pipeline, copy in _directions(place, name, *options):
                contenders = partial(farhand, client, *sides), partial(_tar, *pipeline)
                (ours, cpu), (tar, _) = await _race(contenders, copy, runs)
                detail = f"{ours:.2f} s against {tar:.2f} s; {cpu:.2f} s of CPU in Farhand"
                row(work.format(direction), driver, ours / tar, limit, "x", detail)


def copies():
    for driver, limit in zip(DRIVERS, (1.25, 2), strict=True):
        with bench(driver) as place, place.control_master() as shared:
            _make_folders(place.folder / "here")
            asyncio.run(_measure(place, driver, limit, shared))
