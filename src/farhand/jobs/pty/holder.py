"""Holds a job's terminal, and takes requests at the socket `control` in the job's folder.

A request is a line of JSON with the terminal's secret. The server has only that secret's hash.
"""

from __future__ import annotations

import hashlib
import json
import os
import pwd
import re
import signal
import socket
import struct
import sys
import threading
import time
from contextlib import suppress
from typing import Any, BinaryIO

from .session import SIZE, Session

PERSON = "person"
_QUIET_SECONDS = 0.4
_FIRST_OUTPUT_SECONDS = 1.0
_LINE_BYTES = 1024 * 1024
_RECENT_BYTES = 8192
_SWITCH = re.compile(rb"\x1b\[\?([\d;]{1,40})([hl])")
_SWITCH_BYTES = 44
_MODES = {b"1", b"25", b"1000", b"1002", b"1003", b"1006", b"1049", b"2004"}
"""What the cursor keys send, the cursor, the mouse, a program's own screen, and marks around a paste."""
_LEAVING = (b"1049", b"l")
"""It would also move the cursor."""


def _name_of(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


class Holder:
    def __init__(self, session: Session, digest: str, typist: str) -> None:
        self._session = session
        self._digest = digest
        self._typist = typist
        """Whoever opened it, or typed last."""
        self._turn = 0
        self._pieces: list[str] = []
        """What models have typed since the last Enter."""
        self._is_line_secret = False
        self._typing = threading.Lock()
        self._attached: list[socket.socket] = []
        self._recent = b""
        self._modes: dict[bytes, bytes] = {}
        """Whether each is on (`h`) or off (`l`), for a person who attaches later."""
        self._has_ended = False
        self._visitors: list[threading.Thread] = []

    def serve(self, listener: socket.socket) -> None:
        while True:
            visitor = threading.Thread(target=self._visit, args=(listener.accept()[0],), daemon=True)
            visitor.start()
            self._visitors = [*(each for each in self._visitors if each.is_alive()), visitor]

    def show(self, data: bytes) -> None:
        for numbers, state in _SWITCH.findall(self._recent[-_SWITCH_BYTES:] + data):
            self._modes.update((number, state) for number in numbers.split(b";") if number in _MODES)
        self._recent = (self._recent + data)[-_RECENT_BYTES:]
        for peer in self._attached:
            try:
                peer.sendall(data)
            except OSError:
                with suppress(OSError):
                    peer.shutdown(socket.SHUT_RDWR)

    def finish(self) -> None:
        """Whoever typed the last key still gets their answer."""
        self._has_ended = True
        for peer in self._attached:
            with suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)
        for visitor in self._visitors:
            visitor.join(0.5)

    def _visit(self, peer: socket.socket) -> None:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError), peer, peer.makefile(
            "rb"
        ) as lines:
            request = json.loads(lines.readline(_LINE_BYTES))
            if hashlib.sha256(request.pop("secret").encode()).hexdigest() != self._digest:
                _reply(peer, {"error": "it does not take this machine's secret"})
            elif (verb := request.pop("verb")) == "attach":
                self._attach(peer, lines)
            else:
                _reply(peer, self._type(**request) if verb == "type" else self._look())

    def _look(self) -> dict[str, Any]:
        processes = self._session.foreground()
        others = [_name_of(uid) for _, uid in processes if uid != os.geteuid()]
        return {
            "turn": self._turn,
            "typist": self._typist,
            "pieces": self._pieces,
            "echo": "off" if self._is_line_secret else self._session.echo,
            "program": processes[-1][0] if processes else "",
            "other_user": others[0] if others else None,
        }

    def _type(self, seen: Any, keys: str, pieces: list[str], typist: str, seconds: float) -> dict[str, Any]:
        """Only if it stands as it was `seen` when the keys were judged. Then wait until it goes quiet."""
        with self._typing:
            now = self._look()
            if any(now[name] != seen[name] for name in ("turn", "other_user")):
                return {"typed": None, "echo": now["echo"]}
            self._turn, self._typist, self._pieces = self._turn + 1, typist, pieces
            self._is_line_secret = bool(pieces) and now["echo"] == "off"
            started = time.monotonic()
            typed = self._session.type(keys.encode())
        while not self._has_ended and time.monotonic() < min(started + seconds, self._quiet_from(started)):
            time.sleep(0.02)
        return {"typed": typed, "echo": now["echo"]}

    def _quiet_from(self, typed_at: float) -> float:
        last = self._session.last_output
        return last + _QUIET_SECONDS if last > typed_at else typed_at + _FIRST_OUTPUT_SECONDS

    def _attach(self, peer: socket.socket, lines: BinaryIO) -> None:
        """After the reply, lines of JSON come in and the terminal's bytes go out."""
        modes = b"".join(b"\x1b[?%s%s" % each for each in self._modes.copy().items() if each != _LEAVING)
        _reply(peer, {"recent": self._recent.decode("latin-1"), "modes": modes.decode()})
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 5, 0))  # or it is dropped
        self._attached = [*self._attached, peer]
        try:
            for line in lines:
                if isinstance(message := json.loads(line), list):
                    self._session.resize(*message)
                    continue
                with self._typing:
                    self._turn, self._typist = self._turn + 1, PERSON
                    self._session.type(message.encode("latin-1"))
        finally:
            self._attached = [each for each in self._attached if each is not peer]
            if not self._attached:
                self._session.resize(*SIZE)


def _reply(peer: socket.socket, answer: dict[str, Any]) -> None:
    peer.sendall(json.dumps(answer).encode() + b"\n")


def _listen_in(folder: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    os.chdir(folder)  # its whole path may be too long for a socket's
    try:
        listener.bind("control.new")
    except OSError as error:
        sys.exit(f"farhand: a terminal needs a socket in {folder}: {error.strerror}.")
    listener.listen()
    os.rename("control.new", "control")
    return listener


def main() -> None:
    """The arguments are the job's folder, then the command."""
    folder, *command = sys.argv[1:]
    for name in ("FARHAND_PYTHON", "FARHAND_LOADER", "FARHAND_HOLDER"):
        del os.environ[name]
    digest, typist = os.environ.pop("FARHAND_TERMINAL").split()
    starting_folder, listener = os.getcwd(), _listen_in(folder)
    session = Session(command, starting_folder)
    holder = Holder(session, digest, typist)
    # An interactive shell ignores the TERM of a stop.
    signal.signal(signal.SIGTERM, lambda *_: signal.alarm(1))
    signal.signal(signal.SIGALRM, lambda *_: session.hang_up())
    threading.Thread(target=holder.serve, args=(listener,), daemon=True).start()
    code = session.relay(holder.show)
    with suppress(OSError):
        os.unlink("control")
    holder.finish()
    os._exit(code)
