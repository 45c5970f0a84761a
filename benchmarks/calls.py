"""Single calls: a command, the first call, big listings and searches, and many servers at once."""

import asyncio
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from statistics import median

from benchmarks.bench import DRIVERS, RTT, bench, in_turns, median_of, row
from farhand import Client
from tests.support.cli import FARHAND
from tests.support.mcp import call, mcp_client


@contextmanager
def _connected(workspace=None):
    """Yields a function that runs a coroutine, and a client."""
    with asyncio.Runner() as runner:
        client = Client(workspace)
        try:
            yield runner.run, client
        finally:
            runner.run(client.close())


def _new_ls():
    """The gate has not seen it before."""
    return f"ls #{time.monotonic_ns()}"


def _ls(client, server="box"):
    return client.call_tool("remote_exec", {"server": server, "command": "ls"})


async def _ls_over_mcp():
    times = []
    async with mcp_client("box:/srv/app") as client:
        for _ in range(31):
            start = time.perf_counter()
            await call(client, "remote_exec", server="box", command=_new_ls())
            times.append(time.perf_counter() - start)
    return median(times[1:])


@contextmanager
def _peers(place):
    import fabric
    import mitogen.master

    server, port = place.server, place.link.port
    keys = {"key_filename": str(server.key), "look_for_keys": False, "allow_agent": False}
    route = {"hostname": "127.0.0.1", "port": port, "identity_file": str(server.key)}
    with (
        place.control_master() as shared,
        fabric.Connection("127.0.0.1", server.user, port, connect_kwargs=keys) as connection,
        mitogen.master.Router() as router,
    ):
        far = router.ssh(
            python_path="python3", ssh_args=place.ssh("")[1:3], check_host_keys="accept", **route
        )
        yield {
            "Mitogen": lambda: far.call(subprocess.check_output, ["bash", "-c", "ls"]),
            "ControlMaster": lambda: place.run_ssh("ls", shared),
            "Fabric": lambda: connection.run("ls", hide=True, in_stream=False),
        }


def command():
    for driver in DRIVERS:
        with bench(driver) as place, _connected("box:/srv/app") as (run, client):
            place.server.put("/srv/app/main.py", "")
            if driver == "python":
                with _peers(place) as peers:
                    ours, mitogen = in_turns(
                        [lambda: run(client.run("box", _new_ls())), peers["Mitogen"]], 200
                    )
                    row("ls through Client", driver, ours / RTT, mitogen / RTT)
                    for peer, work in peers.items():
                        row("ls", peer, (mitogen if peer == "Mitogen" else median_of(work, 15)) / RTT)
            else:
                row(
                    "ls through Client",
                    driver,
                    median_of(lambda: run(client.run("box", _new_ls())), 30) / RTT,
                )
            row("ls through remote_exec, over MCP", driver, asyncio.run(_ls_over_mcp()) / RTT)
            touching = median_of(lambda: run(client.run("box", "touch x")), 30)
            row("touch, between two checkpoints", driver, touching / RTT)


def cold_exec():
    for driver in DRIVERS:
        with bench(driver) as place:
            command = [*FARHAND, "exec", "box", "true"]
            run = partial(subprocess.run, command, stdin=subprocess.DEVNULL, check=True)
            ours, plain = in_turns([run, lambda: place.run_ssh("true")], 15)
        detail = f"{ours * 1000:.0f} ms against {plain * 1000:.0f} ms"
        row("farhand exec, against ssh", driver, ours / plain, 1.4, "x", detail)


def sandbox():
    """With no relay, and a home of 100 entries. The two kinds take turns, so that a drift hits both."""
    with bench() as place, asyncio.Runner() as runner:
        for path in (".ssh/key", ".config/gcloud/key", "../app/file", *map(str, range(98))):
            place.server.put(f"/srv/home/{path}", "")
        place.server.register("free", trusted=True).register("confined", sandbox="on", checkpoints=False)
        clients = {alias: Client(f"{alias}:/srv/app") for alias in ("free", "confined")}
        times = {alias: [] for alias in clients}
        for _ in range(500):
            for alias, client in clients.items():
                start = time.perf_counter()
                ran = runner.run(client.run(alias, "touch file"))
                times[alias].append(1000 * (time.perf_counter() - start))
                assert (ran.exit_code, bool(ran.sandbox)) == (0, alias == "confined")
        for client in clients.values():
            runner.run(client.close())
    free, confined = map(median, times.values())
    row("confining a command", "python", confined - free, 2, "ms", f"{confined:.1f} ms against {free:.1f} ms")


def first_call():
    def connect_and_run():
        with _connected() as (run, client):
            start = time.perf_counter()
            run(_ls(client))
            return time.perf_counter() - start

    for driver in DRIVERS:
        with bench(driver) as place:
            plain = median_of(lambda: place.run_ssh("true"), 7)
            ours = median([connect_and_run() for _ in range(8)][1:])
        detail = f"{ours * 1000:.0f} ms against {plain * 1000:.0f} ms"
        row("first call, over `ssh host true`", driver, (ours - plain) / RTT, 3, detail=detail)


def _against_ssh(place, driver, limit, work, ours, command):
    """The ratio is to a plain ssh, login included. One that is already connected is shown beside it."""
    with place.control_master() as shared:
        connected = median_of(lambda: place.run_ssh(command, shared), 5)
    fresh, seconds = median_of(lambda: place.run_ssh(command), 3), median_of(ours, 5)
    detail = f"{seconds * 1000:.0f} ms against {fresh * 1000:.0f} ms; ControlMaster {connected * 1000:.0f} ms"
    row(work, driver, seconds / fresh, limit, "x", detail)


def _big_folders(driver, limit):
    async def search():
        assert (await client.search.grep("needle", "box:/srv/tree")).total

    with bench(driver) as place, _connected() as (run, client):
        for number in range(10_000):
            place.server.put(f"/srv/flat/file{number}.txt", "")
        for number in range(50_000):
            place.server.put(
                f"/srv/tree/{number % 500}/{number}", "hay\n" * 40 + "needle\n" * (number % 499 == 0)
            )
        listing = ("list 10,000 entries", lambda: run(client.files.list("box:/srv/flat")), "ls -l /srv/flat")
        _against_ssh(place, driver, limit, *listing)
        searching = ("search 50,000 files", lambda: run(search()), "rg --json needle /srv/tree")
        _against_ssh(place, driver, limit, *searching)


def big_folders():
    for driver, limit in zip(DRIVERS, (1.5, 3), strict=True):
        _big_folders(driver, limit)


def many_servers():
    def local_shells():
        shells = [subprocess.Popen(["bash", "-c", "ls"], stdout=subprocess.DEVNULL) for _ in range(50)]
        for shell in shells:
            shell.wait()

    with bench() as place, _connected() as (run, client):
        for number in range(50):
            place.server.register(f"s{number}", port=place.link.port, tags=["all"])
        results = run(_ls(client, "tag:all")).data["results"]
        assert [result.get("exit_code") for result in results] == [0] * 50, results
        ours, shells = median_of(lambda: run(_ls(client, "tag:all")), 9), median_of(local_shells, 9)
    allowed = 2 * shells + 2 * RTT
    detail = f"{ours * 1000:.0f} ms against {allowed * 1000:.0f} ms (50 shells: {shells * 1000:.0f} ms)"
    row("one command on 50 servers", "python", ours / allowed, 1, "x", detail)
