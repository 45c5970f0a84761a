"""A server as an end of a copy. Commands run on the event loop; a thread reads or writes their streams."""

import asyncio
import io
import posixpath
import re
import shlex
import socket
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress

from farhand.errors import CopyError, LinkLostError
from farhand.host import payloads
from farhand.host.capture import Tail, capture
from farhand.host.protocol import Command, Host, Stream
from farhand.transfer import archive
from farhand.transfer.ends import End
from farhand.transfer.members import CHUNK, Member, stage_name
from farhand.transfer.outcome import PAYLOAD, Outcome, unknown, unpublished

_STDERR_BYTES = 65_536
_LINES_SHOWN = 3
_CHANGED = ": file changed as we read it"
_SOCKET = ": socket ignored"
_WARNING = "warning: "

# bsdtar ends neither of these with a newline. The first is harmless: the name is sent as the bytes it is.
_UNTRANSLATED = re.compile(r"(?:\w*tar)?: Can't translate \w+ '.*?' to UTF-8", re.DOTALL)
_UNSENT_SOCKET = re.compile(r"(?:\w*tar)?: (\./.*?): \w+ format cannot archive sockets")

# A driver ends all that a command started, and with KILL if it lingers. `receive` must not be cut short, so
# it gets a session of its own and no parent. Its exit code comes back as text.
_DETACHED = """
export script
{ code=$($(command -v setsid) sh -c '(eval "unset script; $script"); echo $?' <&3 3<&- &); } 3<&0
exit "${code:-2}"
"""


def _script(call: list[str], *files: str) -> str:
    """One call of a function in `common.sh` or in those files of this folder."""
    functions = payloads.shell_script("farhand.transfer", "common", *files)
    return f"sample={shlex.quote(archive.sample())}\n{functions}\n{shlex.join(call)}"


async def size_of(host: Host, folder: str) -> int | None:
    command = Command(_script(["measure", folder, "sum"]), "/", posix=True)
    ran = await capture(host, command, timeout_ms=60_000, max_bytes=18)
    return int(ran.stdout.data) if ran.stdout.data.isdigit() else None


class Piped:
    """A running command, with a blocking socket for its input or its output."""

    def __init__(self, host: Host, script: str, *, has_input: bool) -> None:
        self.socket, self._far = socket.socketpair()
        self._far.setblocking(False)
        for end in (self.socket, self._far):  # so that the thread and the loop wake each other less
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * CHUNK)
        self._stderr = Tail(_STDERR_BYTES)
        self._ended = threading.Event()
        command = Command(script, "/", posix=True, bulk=True)
        self._task = asyncio.create_task(
            host.run(command, self._take, stdin=self._input() if has_input else b"")
        )
        self._task.add_done_callback(self._hang_up)

    async def _take(self, stream: Stream, chunk: bytes) -> None:
        if stream == "stderr":
            self._stderr.add(chunk)
        else:
            await asyncio.get_running_loop().sock_sendall(self._far, chunk)

    async def _input(self) -> AsyncIterator[bytes]:
        while chunk := await asyncio.get_running_loop().sock_recv(self._far, CHUNK):
            yield chunk

    def _hang_up(self, _: object) -> None:
        self._ended.set()
        with suppress(OSError):
            self._far.shutdown(socket.SHUT_RDWR)

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    def wait(self) -> tuple[int | None, str]:
        """Block until the command has ended, and return its exit code and what it complained of."""
        self._ended.wait()
        if self._task.cancelled():
            raise CopyError("The copy was cancelled.")
        return self._task.result().code, self._stderr.text

    def cancel(self) -> None:
        self._task.cancel()

    async def close(self) -> None:
        self.cancel()
        await asyncio.gather(self._task, return_exceptions=True)
        self.socket.close()
        self._far.close()


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line]


def _complaint(lines: list[str]) -> str:
    return "; ".join(lines[:_LINES_SHOWN]).rstrip(".") or "its tar was stopped"


class RemoteSource:
    def __init__(self, host: Host, end: End) -> None:
        self._end = end
        folder, self._name = end.split()
        self.command = Piped(host, _script(["send", folder, f"./{self._name}"], "send"), has_input=False)

    def members(self) -> Iterator[Member]:
        with io.BufferedReader(self.command.socket.makefile("rb", 0), CHUNK) as stream:
            yield from archive.decode(stream, self._name or ".")

    def explain(self) -> CopyError:
        """Why the archive is broken."""
        if self.command.has_ended:
            self._outcome()
        return CopyError(f"Cannot read {self._end}: the server sent something that is not a whole archive.")

    def _outcome(self) -> tuple[str, list[str]]:
        try:
            code, text = self.command.wait()
        except LinkLostError as error:
            raise CopyError(f"{error} Nothing was changed.") from None
        said = _lines(_UNSENT_SOCKET.sub(rf"\1{_SOCKET}\n", _UNTRANSLATED.sub("", text)))
        if code != 0 or len(said) < 2:
            raise CopyError(f"Cannot read {self._end}: {_complaint(said)}.")
        said, (tar_code, sha256) = said[:-2], sorted(said[-2:], key=len)
        # A log that grows is copied up to where it stood. GNU tar alone calls that a failure.
        problems = [line for line in said if not line.endswith((_CHANGED, _SOCKET))]
        if tar_code != "0" and (problems or not said or tar_code != "1"):
            raise CopyError(f"Cannot read {self._end}: {_complaint(problems)}.")
        return sha256.partition(" ")[0], [f"{line.removeprefix('tar: ')}." for line in said]

    def confirm(self, sha256: str) -> list[str]:
        sent, warnings = self._outcome()
        if sent != sha256:
            raise CopyError(f"What arrived from {self._end} has the wrong checksum. Nothing was changed.")
        return warnings


class RemoteStage:
    def __init__(self, host: Host, end: End) -> None:
        self._end = end
        folder, name = end.split()
        self._root = f"{PAYLOAD}/{name}".rstrip("/")
        self._unsent = bytearray()
        stage = stage_name()
        self._stage = posixpath.join(folder, stage)
        call = ["receive", folder, stage, name if end.kind == "file" else ""]
        mounts = payloads.shell_script("farhand.host.shell", "mounts")
        script = f"{mounts}\n{_script(call, 'rewrite', 'replace', 'receive')}"
        self.command = Piped(host, f"script={shlex.quote(script)}{_DETACHED}", has_input=True)

    @contextmanager
    def staging(self) -> Iterator["RemoteStage"]:
        try:
            yield self
        finally:
            self._end_input()
            with suppress(Exception):  # only so that the stage is gone by the time we return
                self.command.wait()

    def _end_input(self) -> None:
        with suppress(OSError):
            self.command.socket.shutdown(socket.SHUT_WR)

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}" if name else self._root

    def _send(self, parts: Iterator[bytes]) -> None:
        for part in parts:
            self._unsent += part
            if len(self._unsent) >= CHUNK:
                try:
                    self.command.socket.sendall(self._unsent)
                except OSError:
                    raise self._early_end() from None
                self._unsent.clear()

    def _early_end(self) -> CopyError:
        try:
            return unpublished(str(self._end), _complaint(_lines(self.command.wait()[1])))
        except LinkLostError as error:
            return CopyError(f"{error} Nothing was changed.")

    def add(self, member: Member) -> None:
        link = self._path(member.link) if member.kind == "hardlink" else member.link
        self._send(archive.encode(member, self._path(member.name), link))

    def publish(self, sha256: str) -> list[str]:
        line = f"{sha256}\n".encode()
        last = archive.encode(Member("", "file", 0o600, size=len(line), content=[line]), "checksum", "")
        with suppress(OSError):  # the checksum may have arrived all the same, so only the server can tell
            self.command.socket.sendall(b"".join([self._unsent, *last, archive.END]))
        self._end_input()
        try:
            code, text = self.command.wait()
        except LinkLostError as error:
            raise LinkLostError(f"{error} {unknown(str(self._end), self._stage)}") from None
        if code not in list(Outcome):
            raise LinkLostError(f"The copy was stopped on the server. {unknown(str(self._end), self._stage)}")
        if code:
            raise unpublished(str(self._end), _complaint(_lines(text)), Outcome(code), self._stage)
        return [line.removeprefix(_WARNING) for line in _lines(text) if line.startswith(_WARNING)]
