"""A server as an end of a copy. Both kinds are made on the event loop, and used by a thread."""

import posixpath
import re
import shlex
import socket
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from farhand.errors import CopyError, LinkLostError
from farhand.host import payloads
from farhand.host.capture import capture
from farhand.host.protocol import Command, Host
from farhand.transfer import archive, scripts
from farhand.transfer.ends import End
from farhand.transfer.members import CHUNK, Member, Orders, Patch, Piece, key_of, partial_name, stage_name
from farhand.transfer.outcome import PAYLOAD, PIECES, CutShortError, Outcome, unknown, unpublished
from farhand.transfer.piped import Piped
from farhand.transfer.scripts import call, calls, complaint, lines, path_of, stamp

T = TypeVar("T")

_CHANGED = ": file changed as we read it"
_SOCKET = ": socket ignored"
_WARNING = "warning: "
_OUTCOME = re.compile(r"((?:\d{1,3} )*)([0-9a-f]{64})")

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


async def size_of(host: Host, folder: str) -> int | None:
    command = Command(scripts.script(["measure", folder, "sum"]), "/", posix=True)
    ran = await capture(host, command, timeout_ms=60_000, max_bytes=18)
    return int(ran.stdout.data) if ran.stdout.data.isdigit() else None


class RemoteSource:
    def __init__(self, host: Host, end: End, names: Sequence[str] | None, patches: Sequence[Patch]) -> None:
        """Without `names` it gives everything."""
        self._end, self._names = end, names
        folder, self._name = end.split()
        orders = [
            call("piece", path_of(self._name, patch.file.name), *scripts.in_chunks(piece))
            for patch in patches
            for piece in patch.pieces
        ]
        paths = [f"./{self._name}"] if names is None else (path_of(self._name, name) for name in names)
        orders += calls(["pack"], paths)
        self.command = Piped(host, scripts.script(["send", folder], "send"), scripts.encoded([*orders, ":"]))

    def piece(self, name: str, piece: Piece) -> Iterator[bytes]:
        return self._explained(archive.raw(self.command.output, piece.size))

    def members(self) -> Iterator[Member]:
        if self._names is None or self._names:
            for member in self._explained(archive.decode(self.command.output, self._name or ".")):
                yield member._replace(content=self._explained(member.content)) if member.size else member

    def _explained(self, parts: Iterable[T]) -> Iterator[T]:
        try:
            yield from parts
        except archive.BrokenArchiveError:
            if self.command.has_ended:
                self._outcome()
            why = "the server sent something that is not a whole archive"
            raise CopyError(f"Cannot read {self._end}: {why}.") from None

    def _outcome(self) -> tuple[str, list[str]]:
        try:
            code, text = self.command.wait()
        except LinkLostError as error:
            raise CutShortError(error) from None
        said = lines(_UNSENT_SOCKET.sub(rf"\1{_SOCKET}\n", _UNTRANSLATED.sub("", text)))
        if code != 0 or not (said and (found := _OUTCOME.match(said[-1]))):
            raise CopyError(f"Cannot read {self._end}: {complaint(said)}.")
        said, failures, sha256 = said[:-1], set(found[1].split()), found[2]
        # A log that grows is copied up to where it stood. GNU tar alone calls that a failure.
        problems = [line for line in said if not line.endswith((_CHANGED, _SOCKET))]
        if failures and (problems or not said or failures != {"1"}):
            raise CopyError(f"Cannot read {self._end}: {complaint(problems)}.")
        return sha256, [f"{line.removeprefix('tar: ')}." for line in said]

    def confirm(self, sha256: str) -> list[str]:
        sent, warnings = self._outcome()
        if sent != sha256:
            raise CopyError(f"What arrived from {self._end} has the wrong checksum. Nothing was changed.")
        return warnings


def _functions(end: End, orders: Orders) -> bytes:
    """The first line of `receive`'s input."""
    root = end.split()[1]
    begin, finish, by_time = [], [], defaultdict(list)
    for file, basis, _, sha256, _ in orders.patches:
        path, mode = path_of(root, file.name), f"{file.carried_mode:o}"
        begin.append(call("begin_patch", path, basis))
        finish.append(
            call("finish_patch", path, key_of(file.name), file.size, sha256, mode, stamp(file.mtime))
        )
    for file in orders.times:
        by_time[stamp(file.mtime)].append(path_of(root, file.name))
    bodies = {
        "begin_patches": begin + ["drop_partial"] * end.has_partial,
        "finish_patches": finish,
        "set_times": [each for time, paths in by_time.items() for each in calls(["set_time", time], paths)],
    }
    return scripts.encoded(
        [" ".join(f"{name}() {{ {'; '.join([*body, ':'])}; }};" for name, body in bodies.items())]
    )


class RemoteStage:
    def __init__(self, host: Host, end: End, orders: Orders) -> None:
        self._end = end
        folder, name = end.split()
        self._root = f"{PAYLOAD}/{name}".rstrip("/")
        self._unsent = bytearray(_functions(end, orders))
        self.name = stage_name()
        self._stage = posixpath.join(folder, self.name)
        words = ["receive", folder, self.name, partial_name(name), name if end.kind == "file" else ""]
        mounts = payloads.shell_script("farhand.host.shell", "mounts")
        script = f"{mounts}\n{scripts.script(words, 'rewrite', 'replace', 'patch', 'partial', 'receive')}"
        self.command = Piped(host, f"script={shlex.quote(script)}{_DETACHED}")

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
            return unpublished(str(self._end), complaint(lines(self.command.wait()[1])))
        except LinkLostError as error:
            return CutShortError(error)

    def add_piece(self, name: str, piece: Piece, content: Iterable[bytes]) -> None:
        member = Member("", "file", 0o600, size=piece.size, content=content)
        self._send(archive.encode(member, f"{PIECES}/{key_of(name)}/{piece.offset // CHUNK}", ""))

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
            raise unpublished(str(self._end), complaint(lines(text)), Outcome(code), self._stage)
        return [line.removeprefix(_WARNING) for line in lines(text) if line.startswith(_WARNING)]
