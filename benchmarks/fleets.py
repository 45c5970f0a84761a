"""One command on more and more servers: where that stops being sensible."""

import asyncio
import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor

import psutil

from benchmarks.bench import bench, row
from benchmarks.endurance import MB, megabytes
from farhand import Client
from farhand.servers import registry

SIZES = (50, 100, 200, 400)


async def _seconds(client, count):
    start = time.perf_counter()
    results = await client.run_each("tag:all", "ls")
    seconds = time.perf_counter() - start
    assert [getattr(each, "exit_code", each) for each in results.values()] == [0] * count, results
    return seconds


async def _measure(count):
    us = psutil.Process()
    async with Client() as client:
        cold = await _seconds(client, count)
        cpu = time.process_time()
        connected = statistics.median([await _seconds(client, count) for _ in range(5)])
        cpu = (time.process_time() - cpu) / 5
        helpers = [each for each in us.children() if each.name() in ("ssh", "sh")]
        memory = us.memory_info().rss / MB + megabytes(helpers)
        return cold, connected, cpu, memory, us.num_fds(), len(helpers)


def _fleet(count):
    """All are connections to one sshd, so they log in eight at a time, as they would behind one jump host."""
    with bench() as place:
        servers = [
            place.server.described(f"s{each}", port=place.link.port, tags=["all"]) for each in range(count)
        ]
        registry.add_all(servers, {})
        cold, connected, cpu, memory, descriptors, processes = asyncio.run(_measure(count))
    row(f"{count} servers, cold", "python", cold, None, "s")
    row(f"{count} servers, connected", "python", connected, None, "s", f"{cpu:.2f} s of CPU in Farhand")
    detail = f"Farhand and its {processes} processes; {descriptors} descriptors"
    row(f"{count} servers, memory", "python", memory, None, "MB", detail)


def fleets():
    for count in SIZES:
        # In a new process, whose memory owes nothing to the sizes before it.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            fresh.submit(_fleet, count).result()
