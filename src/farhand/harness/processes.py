"""The harness's `bash` and ripgrep, run on a server. Output goes back as `stdout` and `stderr` events."""

import base64
import json
import os
import re

from farhand.errors import LinkLostError
from farhand.gate.clearance import BY_A_PERSON, Action, Clearance
from farhand.gate.policy import Verdict
from farhand.harness.conversation import Conversation
from farhand.harness.filesystem import Json, remote
from farhand.harness.wire import Call, Method
from farhand.host.protocol import Command, Sink, Stream
from farhand.workspace import access
from farhand.workspace.place import Place, locate, unmirror
from farhand.workspace.search import ripgrep


def _relay(call: Call) -> Sink:
    async def sink(stream: Stream, chunk: bytes) -> None:
        call.notify(stream, base64.b64encode(chunk).decode())

    return sink


async def bash(
    call: Call,
    command: str,
    workdir: str,
    env: dict[str, str],
    grace_ms: int,
    stdin: str = "",
    conversation: Json | None = None,
    ticket: Json | None = None,
) -> Json:
    """Without a conversation, it is no tool call but the person's own, from a pane or a hook."""
    folder = remote(workdir)
    command = unmirror(command, folder.alias)
    caller = Conversation(call=call, **(conversation or {}))
    action = Action("bash", [folder.alias], command, folder.path)
    if conversation is None:
        clearance = Clearance(caller, action, BY_A_PERSON)
    elif ticket and ticket["cleared"] == [folder.url, command, caller.mode]:
        clearance = Clearance(caller, action, Verdict(*ticket["verdict"]))
    else:
        clearance = await access.clear_bash(caller, call.files, folder, command)
    with clearance.running(folder.alias) as run:
        snapshot = await call.files.snapshot(folder)
        hot = snapshot.hot
        try:
            outcome = await snapshot.host.run(
                Command(command, folder.path, env, grace=grace_ms / 1000),
                _relay(call),
                stdin=stdin.encode(errors="replace"),
                stop=call.stop,
                then_look=hot,
            )
        except LinkLostError as error:
            raise LinkLostError(f"{error} How far the command got is unknown.") from None
        finally:
            snapshot.forget()
        snapshot.learn(hot, outcome.looks)
        run.ended(outcome)
    return {"exitCode": outcome.code, "signal": outcome.signal}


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


async def search(call: Call, arguments: list[str], cwd: str, path: str | None = None) -> Json:
    """Run ripgrep where `path` is, or else where `cwd` is."""
    place, folder = remote(path or "", cwd), locate(cwd)
    if folder is None or folder.alias != place.alias:
        folder = place.at("/")
    sink = _relay(call)
    if path is not None:
        is_relative = folder.at(path) == place and not os.path.isabs(path) and folder == locate(cwd)
        arguments = [*arguments, "--", path if is_relative else place.path]
        if not is_relative:
            sink = _Respelling(sink, place.at("/"), as_json="--json" in arguments)
    host = (await call.files.snapshot(place)).host
    outcome = await ripgrep(host, arguments, folder.path, sink, call.stop)
    return {"exitCode": outcome.code, "signal": outcome.signal}


METHODS: dict[str, Method] = {"bash": bash, "search": search}
