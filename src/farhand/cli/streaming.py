"""A person's command, with its input and output on our own standard streams."""

import asyncio
import codecs
import os
import signal
import sys
from contextlib import suppress
from functools import partial

from farhand.cli import streams
from farhand.cli.output import complain, complaint
from farhand.cli.prompts import offer_to_type_passwords
from farhand.cli.remarks import tell_of_cut
from farhand.client.actions import Part
from farhand.client.client import Client
from farhand.client.commands import Stream
from farhand.client.fleets import Rollout
from farhand.errors import FarhandError
from farhand.text import visible

_SSH_FAILURE = 255
_LONGEST_LINE = 65_536
_LAST_LINE_SECONDS = 1.0
"""How long, after Ctrl-C, an unfinished line waits for a reader."""


class _Printer:
    """A sink. Pipes and files get the exact bytes; a terminal gets no control characters."""

    def __init__(self, label: str, encoding: str) -> None:
        self._label = os.fsencode(label)
        self._partial: dict[Stream, bytes] = {"stdout": b"", "stderr": b""}
        # A chunk can end inside a character, which may be a control character.
        self._decoders = {
            stream: codecs.getincrementaldecoder(encoding)("backslashreplace")
            for stream in self._partial
            if getattr(sys, stream).isatty()
        }

    async def __call__(self, stream: Stream, chunk: bytes) -> None:
        if not self._label:
            return await self._write(stream, chunk)
        *lines, self._partial[stream] = (self._partial[stream] + chunk).split(b"\n")
        await self._write(stream, b"".join(self._label + line + b"\n" for line in lines))
        if len(self._partial[stream]) > _LONGEST_LINE:
            await self(stream, b"\n")
        return None

    async def finish(self) -> None:
        for stream, rest in self._partial.items():
            if rest:
                await self(stream, b"\n")
            await self._write(stream, b"", final=True)

    async def _write(self, stream: Stream, data: bytes, *, final: bool = False) -> None:
        if decoder := self._decoders.get(stream):
            data = visible(decoder.decode(data, final), keep="\n\r\t").encode()
        await streams.write(stream, data)


async def _remark(line: str) -> None:
    await streams.write("stderr", f"{line}\n".encode())


def _lost(server: str, why: str) -> None:
    tell_of_cut(f"Lost the link to {server} ({why.rstrip('.')}).")


async def run_in_terminal(client: Client, target: str, script: str, rollout: Rollout) -> int:
    """Run on `ALIAS`, or on each server of a tag or a list, and return the exit code for a shell."""
    offer_to_type_passwords(client)
    cleared, is_group = await client.commands.clear(target, script), client.config.is_group(target)

    async def run(part: Part) -> int:
        printer = _Printer(f"{part.name}: " if is_group else "", part.encoding())
        stdin = b"" if is_group or os.isatty(0) else streams.piped_input()
        process, on_cut = None, partial(_lost, part.name)
        try:
            async with client.commands.open(cleared, part, stdin=stdin, bulk=True, on_cut=on_cut) as process:
                async for output in process:
                    await printer(*output)
                outcome = await process.wait()
        except asyncio.CancelledError:
            with suppress(OSError):  # which a timeout is, too
                await asyncio.wait_for(printer.finish(), _LAST_LINE_SECONDS)
            if process and process.may_be_running:
                complain(
                    FarhandError(f"{part.name} did not confirm the stop: the command may still be running.")
                )
            raise
        except FarhandError as error:
            await printer.finish()
            await _remark(complaint(error))
            return _SSH_FAILURE
        await printer.finish()
        if outcome.code is None:
            return 128 + getattr(signal, outcome.signal or "", _SSH_FAILURE - 128)
        if is_group and outcome.code:
            await _remark(f"{part.name}: [exit code: {outcome.code}]")
        return outcome.code

    codes = await client.commands.on_each(cleared, rollout, run, lambda code: code == 0)
    for server, skipped in codes.items():
        if isinstance(skipped, FarhandError):
            await _remark(visible(f"{server}: [skipped] {skipped}"))
    return max(code for code in codes.values() if isinstance(code, int))
