"""The harness's `bash` and ripgrep, run on a server. Output goes back as `stdout` and `stderr` events."""

import asyncio
import base64
import json
import os
import re
from functools import partial
from typing import get_args

from farhand.client.client import Client
from farhand.client.commands import ClearedCommand
from farhand.client.search import Sink, Stream
from farhand.harness.conversation import Json, client_for
from farhand.harness.filesystem import remote
from farhand.harness.wire import Call, Method
from farhand.output.excerpt import Excerpting
from farhand.output.live import Live
from farhand.workspace.place import Place, locate


def _send(call: Call, stream: Stream, chunk: bytes) -> None:
    call.notify(stream, base64.b64encode(chunk).decode())


def _relay(call: Call) -> Sink:
    async def sink(stream: Stream, chunk: bytes) -> None:
        _send(call, stream, chunk)

    return sink


class _ForTheModel:
    """A sink. A background job's reader gets the output as it comes, and a result gets its start and end."""

    def __init__(self, call: Call, encoding: str, limit: int) -> None:
        self._limit = limit
        self._streams = {
            stream: (Live(encoding, partial(self._show, call, stream)), Excerpting(limit, encoding))
            for stream in get_args(Stream)
        }

    @staticmethod
    def _show(call: Call, stream: Stream, text: str) -> None:
        _send(call, stream, text.encode(errors="replace"))

    async def __call__(self, stream: Stream, chunk: bytes) -> None:
        for each in self._streams[stream]:
            each.add(chunk)

    def finish(self) -> Json:
        result = {}
        for stream, (live, kept) in self._streams.items():
            live.finish()
            text, is_cut = kept.finish(redacted=False).within(self._limit)
            result[stream] = {"text": text, "truncated": is_cut}
        return result


async def bash(
    call: Call,
    command: str,
    workdir: str,
    env: dict[str, str],
    grace_ms: int,
    stdin: str = "",
    conversation: Json | None = None,
    mode: str | None = None,
    ticket: object = None,
    timeout_ms: float | None = None,
    max_bytes: int = 64_000,
) -> Json:
    """Without a conversation, it is no tool call but the person's own, from a pane or a hook."""
    client = client_for(call, conversation, "bash", mode)
    cleared = await client.admission.cleared_command(ticket, remote(workdir), command, stdin)
    options = {"env": env, "grace": grace_ms / 1000, "timeout": timeout_ms and timeout_ms / 1000}
    if conversation is None:
        return await _run(client, cleared, _relay(call), call.stop, stdin, options)
    output = _ForTheModel(call, cleared.parts[0].encoding(), max_bytes)
    try:
        result = await _run(client, cleared, output, call.stop, stdin, options)
    finally:
        streams = output.finish()
    return result | streams


async def _run(
    client: Client, cleared: ClearedCommand, relay: Sink, stop: asyncio.Event, stdin: str, options: Json
) -> Json:
    [part] = cleared.parts
    async with client.commands.open(
        cleared, part, stdin=stdin.encode(errors="replace"), **options
    ) as process:
        stopping = asyncio.create_task(stop.wait())
        stopping.add_done_callback(lambda _: process.stop())
        try:
            async for output in process:
                await relay(*output)
        finally:
            stopping.cancel()
        ended = await process.wait()
    if process.may_be_running:
        await relay("stderr", f"\n[{part.name} did not confirm the stop: it may still be running]\n".encode())
    if process.checkpoint_note and not process.change_set:  # the turn's card shows the changes
        await relay("stderr", f"\n[{process.checkpoint_note}]\n".encode())
    result: Json = {"exitCode": ended.code, "signal": ended.signal}
    confined = process.sandbox
    if confined is None:
        return result
    # The harness itself tells the model how to leave the sandbox, and takes full enforcement for granted.
    is_worth_a_note = confined.denied or confined.enforcement != "full"
    if is_worth_a_note and (note := client.commands.sandbox_note(part.name, confined)):
        await relay("stderr", f"\n{note}\n".encode())
    if confined.enforcement == "none":
        return result
    facts = {
        "mode": client.caller.mode_of_call,
        "denied": confined.denied,
        "enforcement": confined.enforcement,
    }
    return result | {"sandbox": facts}


class _Respelling:
    """A sink that gives the absolute paths in ripgrep's output their mirror's spelling."""

    def __init__(self, sink: Sink, root: Place, *, as_json: bool) -> None:
        self._sink = sink
        self._partial = b""
        mirror = os.fsencode(root.mirror)
        self._before = rb'(?<="path":\{"text":")(?=/)' if as_json else rb"(?m)^(?=/)"
        self._prefix = json.dumps(root.mirror)[1:-1].encode() if as_json else mirror

    async def __call__(self, stream: Stream, chunk: bytes) -> None:
        if stream == "stdout":
            lines, newline, self._partial = (self._partial + chunk).rpartition(b"\n")
            chunk = re.sub(self._before, lambda _: self._prefix, lines + newline)
        await self._sink(stream, chunk)


async def search(
    call: Call,
    arguments: list[str],
    cwd: str,
    path: str | None = None,
    conversation: Json | None = None,
    ticket: object = None,
) -> Json:
    """Run ripgrep where `path` is, or else where `cwd` is."""
    client = client_for(call, conversation or {"workspace": cwd}, "grep")
    place, folder = remote(path or "", cwd), locate(cwd)
    if folder is None or folder.alias != place.alias:
        folder = place.at("/")
    sink, operand = _relay(call), ""
    if path is not None:
        is_relative = folder.at(path) == place and not os.path.isabs(path) and folder == locate(cwd)
        operand = path if is_relative else place.path
        arguments = [*arguments, "--", operand]
        if not is_relative:
            sink = _Respelling(sink, place.at("/"), as_json="--json" in arguments)
    ended = await client.admission.ripgrep(ticket, place, arguments, operand, folder.path, sink, call.stop)
    return {"exitCode": ended.code, "signal": ended.signal}


METHODS: dict[str, Method] = {"bash": bash, "search": search}
