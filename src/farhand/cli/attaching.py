"""A person's own terminal, joined to a job's. As with `ssh -t`, the program's bytes reach it as they are."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from farhand.cli import streams
from farhand.client.client import Client
from farhand.client.jobs import Attachment
from farhand.errors import InputError
from farhand.text import visible

_LEAVE = b"\x1d"
_RESET = b"\x1b7\x1b[?1049l\x1b[?1;1000;1002;1003;1004;1006;2004l\x1b[?25h\x1b>\x1b[m"
"""Undoes what a program that goes on has switched on: its own screen, the mouse, marks around a paste."""


@contextmanager
def _raw_mode() -> Iterator[None]:
    assert sys.platform != "win32"
    import termios
    import tty

    before = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSADRAIN)
    try:
        yield
    finally:
        with suppress(OSError, termios.error):  # the window may have been closed
            os.write(1, _RESET + b"\r\n")
            termios.tcsetattr(0, termios.TCSADRAIN, before)


async def _pass_keys_on(attachment: Attachment) -> None:
    async for data in streams.piped_input():
        keys, leave, _ = data.partition(_LEAVE)
        if keys:
            await attachment.type(keys)
        if leave:
            return


async def _pass_sizes_on(attachment: Attachment) -> None:
    assert sys.platform != "win32"
    changed = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGWINCH, changed.set)
    while True:
        columns, rows = os.get_terminal_size(1)
        if rows and columns:
            await attachment.resize(rows, columns)
        await changed.wait()
        changed.clear()


async def _show(attachment: Attachment) -> None:
    async for stream, data in attachment.process:
        await streams.write("stdout", data * (stream == "stdout"))


async def sit_at(client: Client, job_id: str) -> str:
    """Until the person leaves, or the terminal closes. Gives a line that says how the job then stands."""
    if sys.platform == "win32" or not (os.isatty(0) and os.isatty(1)):
        raise InputError(
            "`job attach` needs a terminal of Linux, macOS or WSL. `job log --follow` only watches."
        )
    async with client.jobs.attach(job_id) as (attachment, recent, first):
        print(f"Attached to job {job_id}. Ctrl-] leaves it running.", file=sys.stderr)
        await streams.write("stdout", visible(recent, keep="\n\t").encode())
        with _raw_mode():
            await streams.write("stdout", first)
            tasks = [asyncio.create_task(each(attachment)) for each in (_show, _pass_keys_on, _pass_sizes_on)]
            try:
                ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
            for task in ended:
                task.result()
        has_closed = attachment.process.has_ended
        await attachment.leave()
    return (await client.jobs.wait(job_id, timeout_ms=2000 * has_closed)).job.summary
