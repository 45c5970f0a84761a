"""Trials of jobs, of their terminals and of forwards."""

import asyncio
import random
import secrets
import shlex
from contextlib import closing
from urllib.parse import urlsplit

from farhand.client.trials.bench import PAUSE, WHILE_THE_FOLDER_LASTS, Bench, UntriedError, expect
from farhand.client.trials.commands import first_line
from farhand.errors import FarhandError, ForwardError
from farhand.forwarding import endpoint
from farhand.host import payloads

_PAUSE_SECONDS = 0.2
_UNASSIGNED_PORTS = range(49152, 65536)


async def job(bench: Bench) -> str:
    jobs = bench.person.jobs
    started = await jobs.start(bench.alias, bench.here(f"echo begun; {WHILE_THE_FOLDER_LASTS}"))
    while not (log := await jobs.log(started.id)).text and not log.job.has_ended:
        await asyncio.sleep(_PAUSE_SECONDS)
    expect("The job's state, with its log,", (log.job.state, log.text), ("running", "begun\n"))
    await jobs.stop(started.id)
    await jobs.forget(started.id)
    return "one was started, read, stopped and forgotten"


async def wait(bench: Bench) -> str:
    jobs = bench.person.jobs
    command = f'echo ready; while [ -d "$PWD" ] && [ ! -e go ]; do {PAUSE}; done; echo over; exit 7'
    started = await jobs.start(bench.alias, bench.here(command))
    expect("The job's first output", (await jobs.wait(started.id, "^ready$")).output.strip(), "ready")
    await bench.shell("true >go")
    news = await jobs.wait(started.id)
    expect(
        "The job's last output, with its exit code,", (news.output.strip(), news.job.exit_code), ("over", 7)
    )
    return "for a job's line, and then for its end and its exit code"


async def terminal(bench: Bench) -> str:
    await bench.require_python()
    jobs = bench.person.jobs
    command = f'({WHILE_THE_FOLDER_LASTS}; kill $$) & read -r word; kill $!; [ -t 0 ] && echo "heard $word"'
    started = await jobs.start(bench.alias, bench.here(command), terminal=True)
    shown = (await jobs.send(started.id, "hello\n")).output + (await jobs.wait(started.id)).output
    expect("What the terminal showed", shown.split(), ["hello", "heard", "hello"])
    return "a job on one answered a typed line"


async def forward(bench: Bench) -> str:
    await _require_a_shared_loopback(bench)
    word, python = secrets.token_hex(8), (await bench.host()).login.python or ""
    script = "\n".join(
        [
            f"word={word} python={shlex.quote(python)} port={random.choice(_UNASSIGNED_PORTS)}",
            payloads.shell_script("farhand.client.trials", "listen"),
        ]
    )
    async with bench.person.open_process(bench.alias, bench.here(script)) as listener:
        if (port := await first_line(listener)) == "none":
            raise UntriedError("The trial needs Python, Perl or BusyBox's httpd there, to listen on a port.")
        url = (await bench.person.forwards.open(bench.alias, int(port))).url
        try:
            answer = await _get(url)
        finally:
            await bench.person.forwards.close()
    if word.encode() not in answer:
        raise FarhandError(f"The forward opened, but what came through it was {answer[:100]!r}.")
    return "a port of the server's loopback answered on this machine"


async def _require_a_shared_loopback(bench: Bench) -> None:
    """Otherwise the trial would have to listen where others can connect."""
    try:
        is_shared = (await endpoint.find(bench.server, 1, bench.fleet.host)).host == "localhost"
    except ForwardError:
        is_shared = False
    if not is_shared:
        raise UntriedError(
            "It has a network of its own, whose loopback is out of reach. "
            f"Try a port that it serves: `farhand forward {shlex.quote(bench.alias)} PORT`."
        )


async def _get(url: str) -> bytes:
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    with closing(writer):
        writer.write(b"GET / HTTP/1.0\r\n\r\n")
        return await reader.read()
