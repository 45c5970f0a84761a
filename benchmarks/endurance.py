"""The long endurance run, memory under load, and cost against size. A broken promise is an AssertionError."""

import asyncio
import multiprocessing
import os
import threading
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress

import psutil

from benchmarks.bench import DRIVERS, RTT, bench, row
from farhand import limits
from farhand.errors import FileError
from farhand.host.fleet import Fleet
from farhand.workspace.edits import Edit
from farhand.workspace.files import File, Files
from farhand.workspace.place import Place
from tests.endurance.crowd import crowd
from tests.endurance.storm import VERBS, every_combination, storm
from tests.host.far import Far

SEED = 7
MB = 1_000_000
FAULTS_EACH = 1000
"""For each driver."""


def _target(path):
    return File(Place("box", path), path)


def megabytes(processes):
    """The proportional set size, so that pages which forks share count once."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / MB


@contextmanager
def _peaks(server):
    """Yields the most memory seen on each side: we and our ssh, and all of the server's sessions."""
    peaks, finished, us = {"near": 0, "far": 0}, threading.Event(), psutil.Process()

    def sample():
        while not finished.wait(0.02):
            with suppress(psutil.Error):
                clients = [each for each in us.children() if each.name() == "ssh"]
                peaks["near"] = max(peaks["near"], us.memory_info().rss / MB + megabytes(clients))
            peaks["far"] = max(peaks["far"], megabytes(server.session_processes()))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peaks
    finally:
        finished.set()
        sampler.join()


@asynccontextmanager
async def _connected(server):
    async with Fleet() as fleet:
        host = await fleet.host("box")
        yield Far(server, host, "/srv/work"), Files(host)


def _crowd(driver):
    async def measure(server):
        async with _connected(server) as (far, _):
            with _peaks(server) as peaks:
                return peaks, await crowd(far, seed=SEED, calls=200, flood_bytes=300 * MB)

    with bench(driver) as place:
        peaks, flooded = asyncio.run(measure(place.server))
    detail = f"all correct; the flood sent {flooded / MB:.0f} MB"
    row("200 calls and a flood: Farhand", driver, peaks["near"], 150, "MB", detail)
    row("200 calls and a flood: far side", driver, peaks["far"], 50, "MB", "the commands included")


def _storm(driver):
    calls = every_combination(SEED, FAULTS_EACH)
    with bench(driver) as place:
        tally = storm(place.server, SEED, calls)
    for verb in VERBS:
        endings = {ending: count for (each, ending), count in sorted(tally.items()) if each == verb}
        detail = "; ".join(f"{count} {ending}" for ending, count in endings.items())
        torn = sum(count for ending, count in endings.items() if ending.endswith("torn"))
        row(f"{FAULTS_EACH:,} faults: {verb}", driver, torn, None, "torn", detail)
    row(
        "locks left by a driver that ended",
        driver,
        tally["left", "lock"],
        None,
        "",
        "the next writer breaks one",
    )


async def _cost(work):
    """The least seconds of three runs, then the most bytes that a fourth holds on our side."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        await work()
        times.append(time.perf_counter() - start)
    tracemalloc.start()
    await work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak


def _works(far, files, scale):
    """At scale 10, each is at least half of its limit. What is read must not be at hand already."""
    text = "0\n" + "a line of text\n" * (scale * 5 * MB // 15)
    file, folder = _target(far / f"file{scale}"), _target(far / f"folder{scale}")
    far.put(f"file{scale}", text)
    for number in range(scale * 10_000):
        far.put(f"folder{scale}/{number}")
    return {
        "read, 5 to 50 MB": lambda: Files(far.host).read_text(file),
        "write, 5 to 50 MB": lambda: files.write(file, text, None),
        "edit, 5 to 50 MB": lambda: Files(far.host).edit(file, Edit("0", "0 "), None),
        "list, 10,000 to 100,000": lambda: files.list(folder),
        "command, 10 to 100 kB": lambda: far.run(": #".ljust(scale * 10_000, "x")),
    }


async def _growth(server, driver):
    async with _connected(server) as (far, files):
        usual, tenfold = _works(far, files, 1), _works(far, files, 10)
        for work in usual:
            (seconds, peak), (longer, higher) = await _cost(usual[work]), await _cost(tenfold[work])
            row(f"{work}: time", driver, longer / seconds, 15, "x", f"{seconds:.2f} s, then {longer:.2f} s")
            detail = f"{peak / MB:.1f} MB, then {higher / MB:.1f} MB"
            row(f"{work}: memory", driver, higher / peak, 15, "x", detail)


async def _refusals(server, driver):
    async with _connected(server) as (far, files):
        os.truncate(far.put("huge"), 10 * 1024**3)
        (far.disk / "crowded").mkdir()
        for number in range(limits.LISTING_ENTRIES + 1):
            (far.disk / f"crowded/{number}").touch()
        attempts = {
            "refuse a 10 GB file": lambda: files.read_text(_target(far / "huge")),
            "refuse /dev/zero": lambda: files.read_text(_target("/dev/zero")),
            "refuse a folder past the limit": lambda: files.list(_target(far / "crowded")),
        }
        await far.look(".")
        for work, attempt in attempts.items():
            start = time.perf_counter()
            (refusal,) = await asyncio.gather(attempt(), return_exceptions=True)
            assert isinstance(refusal, FileError), work
            row(work, driver, (time.perf_counter() - start) / RTT, detail=refusal.code)


def endurance():
    for driver in DRIVERS:
        # In a new process, whose memory owes nothing to the benchmarks before it.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            fresh.submit(_crowd, driver).result()
        _storm(driver)


def sizes():
    for driver in DRIVERS:
        for measure in (_refusals, _growth):
            with bench(driver) as place:
                asyncio.run(measure(place.server, driver))
