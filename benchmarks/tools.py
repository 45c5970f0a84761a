"""The file tools, beside what a person would run through a ControlMaster."""

import asyncio
import itertools
import os
import subprocess
import time
from collections import defaultdict
from statistics import median

from benchmarks.bench import DRIVERS, RTT, bench, in_turns, median_of, row, with_a_workspace
from tests.support.mcp import call, mcp_client


async def _changes_over_mcp():
    times = defaultdict(list)
    async with mcp_client("box:/srv/app") as client:
        await call(client, "remote_read", file_path="src/main.py")
        for number in range(21):
            calls = {
                "remote_edit": {"old_string": f"x = {number}\n", "new_string": "x = -\n"},
                "remote_write": {"content": f"x = {number + 1}\n" + "# a comment\n" * 200},
                "remote_grep": {"pattern": "x = "},
            }
            for tool, arguments in calls.items():
                arguments["path" if tool == "remote_grep" else "file_path"] = "src/main.py"
                start = time.perf_counter()
                await call(client, tool, **arguments)
                times[tool].append(time.perf_counter() - start)
    return {tool: median(each[1:]) for tool, each in times.items()}


def changes():
    for driver in DRIVERS:
        with bench(driver) as place:
            place.server.put("/srv/app/src/main.py", "x = 0\n" + "# a comment\n" * 200)
            for tool, seconds in asyncio.run(_changes_over_mcp()).items():
                row(f"{tool} of what was read", driver, seconds / RTT, 1.5)


def _beside(place, driver, work, limit, ours, command):
    with place.control_master() as shared:
        mine, theirs = in_turns([ours, lambda: place.run_ssh(command, shared)], 11)
    detail = f"{mine * 1000:.0f} ms against {theirs * 1000:.0f} ms"
    row(work, driver, mine / theirs, limit, "x", detail)
    return mine


def large_log():
    for driver in DRIVERS:
        with bench(driver) as place, with_a_workspace() as tool:
            place.server.put(
                "/srv/app/log", "".join(f"{number:09} {'.' * 39}\n" for number in range(1_000_000))
            )

            def read():
                assert tool("remote_read", file_path="log", offset=500_000, limit=3).text.startswith(
                    "500000: "
                )

            sed = "sed -n '500000,500002p;500002q' /srv/app/log"
            _beside(place, driver, "3 lines of 50 MB, against sed", 1, read, sed)


def _glob(driver):
    def find():
        assert tool("remote_glob", pattern="**/needle.py").text == "500/needle.py"

    with bench(driver) as place, with_a_workspace() as tool:
        root, rg = place.server.local("/srv/app"), "rg --files --glob **/needle.py"
        for folder, number in itertools.product(range(1000), range(100)):
            os.makedirs(root / str(folder), exist_ok=True)
            (root / f"{folder}/{number}.txt").touch()
        (root / "500/needle.py").touch()
        ours = _beside(place, driver, "glob in 100,000, against rg", 3, find, f"set -f; {rg} /srv/app")
        there = median_of(lambda: subprocess.run([*rg.split(), root], capture_output=True, check=True), 11)
        row("the same, against rg with no link", driver, ours / there, 3, "x", f"{there * 1000:.0f} ms")


def glob():
    for driver in DRIVERS:
        _glob(driver)
