"""Trials of commands: their output, their input, stopping them, and a lost link under one."""

import random
from dataclasses import replace

from farhand.client.trials.bench import (
    WHILE_THE_FOLDER_LASTS,
    Bench,
    UntriedError,
    expect,
    persons_client,
)
from farhand.errors import FarhandError
from farhand.host.connection import Connection
from farhand.host.fleet import Fleet
from farhand.host.process import Process
from farhand.host.tasks import side_by_side

_INPUT_BYTES = 256 * 1024


async def first_line(process: Process) -> str:
    """Of a command that then waits."""
    said = {"stdout": b"", "stderr": b""}
    async for stream, data in process:
        said[stream] += data
        if b"\n" in said["stdout"]:
            return said["stdout"].decode(errors="replace").strip()
    raise FarhandError(
        f"The command ended too soon: {said['stderr'].decode(errors='replace').strip()[-300:]}"
    )


async def _rest(process: Process) -> bytes:
    return b"".join([data async for stream, data in process if stream == "stdout"])


async def run(bench: Bench) -> str:
    ran = await bench.person.run(bench.alias, "pwd; echo complaint >&2; exit 7")
    expect("The output", ran.stdout, f"{bench.folder}\n")
    expect("The error output", ran.stderr, "complaint\n")
    expect("The exit code", ran.exit_code, 7)
    return "one ran in its folder, and gave both streams and its exit code"


async def feed(bench: Bench) -> str:
    sent = random.randbytes(_INPUT_BYTES)
    async with bench.person.open_process(bench.alias, "cat", stdin=None) as process:

        async def send() -> bytes:
            await process.write(sent)
            await process.close_input()
            return sent

        _, received = await side_by_side([send(), _rest(process)])
    if received != sent:
        raise FarhandError(f"{len(sent):,} bytes went through `cat`, and {len(received):,} others came back.")
    return f"{_INPUT_BYTES // 1024} KiB of random bytes went through `cat` unchanged"


async def stop(bench: Bench) -> str:
    command = f"({WHILE_THE_FOLDER_LASTS}) & echo $!; wait"
    async with bench.person.open_process(bench.alias, bench.here(command)) as process:
        child = int(await first_line(process))
        process.stop()
        await process.wait()
        if process.may_be_running:
            raise FarhandError("The server did not confirm the stop. It may lack `setsid`, `ps` or `awk`.")
    # A container may have no process that buries the dead.
    is_alive = f"kill -0 {child} && ! grep -q ') Z ' /proc/{child}/stat"
    if (await bench.person.run(bench.alias, is_alive)).succeeded:
        raise FarhandError("The stop was confirmed, but a process that the command started still runs.")
    return "a command was stopped, with the process that it had started"


async def resume(bench: Bench) -> str:
    """On a login of its own, whose `ssh` it kills."""
    login = bench.server.route[0]
    if login.is_hop:
        raise UntriedError("It is not reached over ssh, so there is no link to lose.")
    for step in bench.server.route:
        await replace(bench, server=step).require_python()
    # If no new login finds the driver, that would wait for ten minutes. It is this command's parent.
    command = (
        f'({WHILE_THE_FOLDER_LASTS}; kill $PPID) & echo begun; read -r word; echo "$word"; kill $!; exit 7'
    )
    async with (
        persons_client(fleet := Fleet(resumes=True), bench.server, bench.place.mirror) as client,
        client.open_process(bench.alias, bench.here(command), stdin=None) as process,
    ):
        await first_line(process)
        connection = await fleet.host(login)
        assert isinstance(connection, Connection)
        await connection.session.channels[0].close()
        await process.write(b"resumed\n")
        expect("The output after the loss", await _rest(process), b"resumed\n")
        expect("The exit code", (await process.wait()).code, 7)
    return "a command's link was cut, and it went on over a new login"
