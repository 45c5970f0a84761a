"""A real sshd for each driver, behind a relay that adds delay; and timing."""

import asyncio
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from farhand import Client
from tests.support.isolation import isolate
from tests.support.relay import Relay
from tests.support.sshd import SshServer, make_key

RTT = 0.05
DRIVERS = ("python", "shell")


def _relay(target, rtt, parent):
    parent.send(Relay(target, rtt).port)
    parent.recv()


@dataclass
class Link:
    port: int
    rtt: float


@dataclass
class Bench:
    folder: Path
    server: SshServer
    link: Link

    def ssh(self, command, *options):
        """The command line of a plain ssh over the same link."""
        route = ["-i", self.server.key, "-p", str(self.link.port), "-oStrictHostKeyChecking=accept-new"]
        return ["ssh", "-F", os.environ["FARHAND_SSH_CONFIG_PATH"], *route, *options, "127.0.0.1", command]

    def run_ssh(self, command, *options):
        subprocess.run(self.ssh(command, *options), stdin=subprocess.DEVNULL, capture_output=True, check=True)

    @contextmanager
    def control_master(self):
        """Yields the option that reuses an open connection."""
        shared = f"-oControlPath={self.folder}/master"
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(self.ssh("true", shared, "-M", "-oControlPersist=600"), check=True, **quiet)
        try:
            yield shared
        finally:
            subprocess.run(self.ssh("", shared, "-Oexit")[:-1], check=True, **quiet)


@contextmanager
def bench(driver="python"):
    """A throwaway user with one server, `box`. The relay runs in a process of its own.

    The sandbox is on, and so changes are kept. Without Python there is no sandbox, so that server is trusted.
    """
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        isolate(stack.enter_context(pytest.MonkeyPatch.context()), folder)
        server = SshServer(folder / "server", make_key(folder / "key"), driver)
        stack.callback(server.close)
        ours, theirs = multiprocessing.Pipe()
        relay = multiprocessing.Process(target=_relay, args=(server.port, RTT, theirs), daemon=True)
        relay.start()
        stack.callback(relay.kill)
        link = Link(ours.recv(), RTT)
        server.register(
            port=link.port,
            sandbox="on" if driver == "python" else None,
            checkpoints=True,
            trusted=driver != "python",
        )
        yield Bench(folder, server, link)


@contextmanager
def with_a_workspace():
    """Yields a function that calls a tool, as a model in `box:/srv/app`."""
    with asyncio.Runner() as runner:
        client = Client("box:/srv/app")
        try:
            yield lambda name, /, **arguments: runner.run(client.call_tool(name, arguments))
        finally:
            runner.run(client.close())


def in_turns(works, runs):
    """The median seconds of each, after one run to warm up. They take turns, so that a drift hits all."""

    def seconds(work):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    times = [[*map(seconds, works)] for _ in range(runs + 1)]
    return [*map(statistics.median, zip(*times[1:], strict=True))]


def median_of(work, runs):
    return in_turns([work], runs)[0]


def row(work, subject, figure, limit=None, unit="RTT", detail=""):
    verdict = "" if limit is None else f"{'ok' if figure <= limit else 'MISS'} (limit {limit:g})"
    print(f"{work:<34}{subject:<15}{figure:6.2f} {unit:<5}{verdict:<19}{detail}", flush=True)
