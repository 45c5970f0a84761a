"""A server that sends garbage costs only its own connection."""

import asyncio
import json
import random

import pytest

from farhand.errors import LinkLostError
from farhand.host import liveness
from farhand.host.python import frames
from tests.host.far import run

# A login that says what the real one would, and then, after each read, what the test has prepared.
LIAR = r"""#!/usr/bin/python3 -IS
import os, re, sys
greeting = sys.stdin.buffer.raw.readline()
python = open("/srv/python", "rb").read()
os.write(1, re.search(rb"fh_marker=(\S+)", greeting)[1] + b"\n/srv/home\n" + python + b"\n")
heard = b""
while b"/wanted" not in heard:
    heard += os.read(0, 1 << 16) or sys.exit()
token = re.search(rb"token=(\w+)", heard)
lie = open("/srv/lie", "rb").read().replace(b"<", b"\xff" + token[1] + b"!" if token else b"<")
while True:
    sys.stdout.buffer.write(lie)
    sys.stdout.flush()
"""


def result(value):
    return frames.pack(frames.RESULT, 1, json.dumps(value).encode())


LIES = {
    "python": [
        random.Random(4).randbytes(9999),
        frames.HEADER.pack(frames.STDOUT, 1, 2**32 - 1),
        frames.pack(frames.RESULT, 99, b"[]"),
        frames.pack(frames.RESULT, 1, b"not json"),
        frames.pack(frames.RESULT, 1, b"[" * 100_000),
        frames.pack(frames.ERROR, 1, b"7"),
        frames.pack(frames.STDOUT, 1, bytes(1000)),
        frames.pack(frames.STDOUT, 1),
        result(None),
        result(["file", "big", "version"]),
        result({"a": 1, "b": 2, "c": 3}),
    ],
    "shell": [
        bytes(100_000),
        b"<begin\n",
        b"<begin\n<nonsense\n",
        b"<begin\n<ok\n",
        b"<begin\n<part\n<part\n",
        b"<begin\n-rw big 1<part\n<ok\n",
        b"<begin\n-rw 1 1<part\n" + bytes(100_000),
        b"<" + b"x" * 9999,
    ],
}


async def test_garbage_ends_that_connection_and_no_other(fleet, start_server, driver, tmp_path):
    liar = tmp_path / "liar"
    liar.write_text(LIAR)
    liar.chmod(0o755)
    server = start_server(shell=str(liar)).register()
    server.put("/srv/python", "/python" if driver == "python" else "")
    honest = await fleet.host(start_server(driver).described("honest"))
    for lie in LIES[driver]:
        server.put("/srv/lie", lie)
        host = await fleet.host("box")
        beside = asyncio.create_task(run(honest, "echo fine"))
        with pytest.raises(LinkLostError, match=f"box was lost: {liveness.GARBAGE}"):
            await host.read("/wanted", 0, 10)
        assert (host.alive, (await beside).stdout) == (False, b"fine\n")
