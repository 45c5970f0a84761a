"""Short ways to use a `Host`, and to see behind its back what it did."""

import asyncio
import errno
import os
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil
import pytest

from farhand import limits
from farhand.host.protocol import ABSENT, Command, Exit
from tests.support.processes import those


class Ran(NamedTuple):
    stdout: bytes
    stderr: bytes
    exit: Exit


async def run(host, script, *, stdin=b"", stop=None, **fields):
    streams = {"stdout": bytearray(), "stderr": bytearray()}

    async def keep(stream, chunk):
        streams[stream] += chunk

    outcome = await host.run(Command(script, **fields), keep, stdin=stdin, stop=stop)
    return Ran(bytes(streams["stdout"]), bytes(streams["stderr"]), outcome._replace(looks=()))


async def until(condition, seconds=60):
    """`wait_until` that lets the event loop run."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        await asyncio.sleep(0.02)
    return value


def stalled(*processes):
    """A condition that holds once these processes have written nothing for five checks in a row."""
    counts = []

    def condition():
        counts.append(0)
        for process in processes:
            with suppress(psutil.Error):
                counts[-1] += process.io_counters().write_chars
        return len(counts) >= 5 and len(set(counts[-5:])) == 1

    return condition


@contextmanager
def refused(name):
    with pytest.raises(OSError, match=r".") as caught:
        yield
    assert errno.errorcode[caught.value.errno] == name


def group(server, leader):
    """The live processes in the group of the shell that wrote its `$$` to the file `leader`."""
    number, members = int(leader.read_text()), []
    for process in server.session_processes():
        with suppress(ProcessLookupError):
            members += [process] if os.getpgid(process.pid) == number else []
    return members


def far_side(server):
    """The driver or the worker itself, without its helpers."""
    return those(
        server.session_processes(), lambda each: each.name() != "bwrap" and each.parent().name() == "bwrap"
    )[0]


async def begun(task, leader):
    """Wait for a command to get as far as `echo $$ >leader`."""
    await until(lambda: task.done() or (leader.exists() and leader.read_text()))
    return task


class Far:
    """A folder on a connected server: `far / name` is a path there, and `far.disk` is the folder itself."""

    def __init__(self, server, host, folder):
        self.server = server
        self.host = host
        self.folder = folder
        self.disk = server.local(folder)
        self.disk.mkdir()

    def __truediv__(self, name):
        return f"{self.folder}/{name}"

    def put(self, name, content=b""):
        return self.server.put(self / name, content)

    def names(self):
        return sorted(path.name for path in self.disk.iterdir())

    async def look(self, name):
        return (await self.host.look([self / name]))[0]

    async def version(self, name):
        return (await self.look(name)).stat.version

    async def read(self, name):
        return (await self.host.read(self / name, 0, limits.WHOLE_FILE_BYTES, whole=True))[1]

    async def start(self, script, **options):
        """The task of a command that has run as far as `echo $$ >ready`."""
        return await begun(asyncio.create_task(self.run(script, **options)), self.disk / "ready")

    def group(self):
        return group(self.server, self.disk / "ready")

    async def run(self, script, **options):
        return await run(self.host, script, **{"cwd": self.folder, **options})


class Flights:
    """Holds all that is written to ssh. A call gets only what it wrote before any answer could come."""

    def __init__(self, patch):
        self._held = []
        self._write = asyncio.StreamWriter.write
        patch.setattr(asyncio.StreamWriter, "write", lambda *piece: self._held.append(piece))

    async def one(self, call):
        """The result of `call`. If it needs a second flight, it never gets it."""
        task = asyncio.ensure_future(call)
        for _ in range(50):
            await asyncio.sleep(0)
        while self._held:
            self._write(*self._held.pop(0))
        return await task


async def assert_each_primitive_takes_one_flight(far, patch):
    one = Flights(patch).one
    assert await one(far.run("echo first")) == (b"first\n", b"", Exit(0))
    assert await one(far.run("cat", stdin=b"input", stop=asyncio.Event())) == (b"input", b"", Exit(0))
    assert await one(far.host.write(far / "new/file", b"content", ABSENT))
    assert len(await one(far.host.look([far / f"new/{number}" for number in range(160)]))) == 160
    assert await one(asyncio.gather(far.read("new/file"), far.host.scan(far.folder), far.look("new")))
