"""Copies, against `tar` through ssh and `rsync -ac`: with a login on each side, and already connected."""

import asyncio
import os
import random
import shlex
import shutil
import statistics
import subprocess
import time
from functools import partial

from benchmarks.bench import DRIVERS, bench, row
from farhand import Client
from farhand.servers import registry
from tests.transfer.trees import described, without_folder_times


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


async def _run(*commands):
    pipeline = " | ".join(shlex.join(map(str, command)) for command in commands)
    await asyncio.to_thread(subprocess.run, ["bash", "-o", "pipefail", "-c", pipeline], check=True)


async def _race(contenders, prepare, runs):
    """The median seconds of each, and of this process's CPU. They take turns, so noise hits both alike."""
    times = [[] for _ in contenders]
    for _ in range(runs):
        for contender, its_times in zip(contenders, times, strict=True):
            prepare()
            began, cpu = time.perf_counter(), time.process_time()
            await contender()
            its_times.append((time.perf_counter() - began, time.process_time() - cpu))
    return [[statistics.median(column) for column in zip(*each, strict=True)] for each in times]


def _compared(work, driver, limit, times):
    (ours, cpu), (peer, _) = times
    detail = f"{ours:.2f} s against {peer:.2f} s; {cpu:.2f} s of CPU in Farhand"
    row(work, driver, ours / peer, limit, "x", detail)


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
                contenders = partial(farhand, client, *sides), partial(_run, *pipeline)
                times = await _race(contenders, partial(shutil.rmtree, copy, True), runs)
                _compared(work.format(direction), driver, limit, times)


def _leave_alone(source):
    pass


def _change_eleven_files(source):
    for path in [source / "large", *(source / f"small/{number}/{number * 50}" for number in range(10))]:
        with path.open("r+b") as file:
            file.seek(path.stat().st_size // 2)
            file.write(os.urandom(8))


def _give_every_file_a_new_time(source):
    """As a fresh checkout does."""
    now = time.time() - random.randrange(10**6)
    for path in source.rglob("*"):
        os.utime(path, (now, now))


async def _again(place, driver, shared):
    """A model's copy, in a workspace with the sandbox on, so that what it replaces is kept."""
    here, there = place.folder / "again/tree", place.server.disk / "app/tree"
    shutil.copytree(place.folder / "here/small", here / "small")
    (here / "large").write_bytes(random.Random(1).randbytes(100_000_000))
    shutil.copytree(here, there)
    registry.update("box", sandbox="on")

    def model():
        return Client("box:/srv/app", ask=lambda _: True)

    async def with_login(*ends):
        async with model() as client:
            await client.copy(*ends)

    def rsync(ends, *options):
        *ssh, host, _ = map(str, place.ssh("", "-oLogLevel=ERROR", *options))
        return _run(
            ["rsync", "-ac", "-e", shlex.join(ssh), *(each.replace("box:", f"{host}:") for each in ends)]
        )

    async with model() as client:
        for direction, source, copy, ends in (
            ("up", here, there, (str(here), "box:/srv/app/")),
            ("down", there, here, ("box:/srv/app/tree", f"{here.parent}/")),
        ):
            await client.copy(*ends)
            for work, change, farhand, options, limit in (
                ("again {}, with login", _leave_alone, with_login, [], 1.5),
                ("again {}, connected", _leave_alone, client.copy, [shared], 1.5),
                ("11 changed {}, connected", _change_eleven_files, client.copy, [shared], None),
                ("new times {}, connected", _give_every_file_a_new_time, client.copy, [shared], None),
            ):
                contenders = partial(farhand, *ends), partial(rsync, ends, *options)
                times = await _race(contenders, partial(change, source), 7)
                _compared(work.format(direction), driver, limit, times)
                change(source)
                await client.copy(*ends)
                assert without_folder_times(described(copy)) == without_folder_times(described(source))


def copies():
    for driver, limit in zip(DRIVERS, (1.25, 2), strict=True):
        with bench(driver) as place, place.control_master() as shared:
            _make_folders(place.folder / "here")
            asyncio.run(_measure(place, driver, limit, shared))
            print("100 MB and 2,000 files, against rsync -ac:")
            asyncio.run(_again(place, driver, shared))
