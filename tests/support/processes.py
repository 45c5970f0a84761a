"""Waiting for things, and ending what a test started."""

import itertools
import os
import shutil
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil

TOOLS = Path(__file__).parents[2] / ".tools"
"""Where `scripts/setup` puts what the system's packages do not provide."""
_port_numbers = itertools.count(os.getpid())


def program(name):
    """The path of a tool that the tests need. A missing one is a failure, never a skip."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/sbin")
    assert path, f"{name} is not installed: run scripts/setup"
    return path


def free_port():
    """From this worker's own range, below those that the kernel hands out, so that it stays free."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    while True:
        port = 12_000 + worker % 20 * 1000 + next(_port_numbers) % 1000
        with suppress(OSError), socket.socket() as listener:
            listener.bind(("127.0.0.1", port))
            return port


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=60):
    """The first true value of `condition()`. The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.02)
    return value


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def descendants(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).children(recursive=True)
    return []


def those(processes, condition):
    """Those that meet `condition`. Any of them may end while it is asked."""
    found = []
    for process in processes:
        with suppress(psutil.Error):
            if condition(process) and is_running(process):
                found.append(process)
    return found


def named(name, processes):
    return those(processes, lambda each: each.name() == name)


def with_variable(name, value):
    """The live processes that inherited this environment variable, wherever they were reparented."""
    return those(psutil.process_iter(), lambda each: each.environ().get(name) == value)


def kill_all(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def end_tree(popen):
    """Kill a `Popen` and all below it."""
    below = descendants(popen.pid)
    popen.kill()
    kill_all(below)
    popen.wait()
