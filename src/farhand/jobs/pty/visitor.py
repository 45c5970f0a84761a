"""Joins our input and output to the socket of a job's terminal. The one argument is the job's id."""

import os
import socket
import sys
import threading
import time
from contextlib import suppress

_STARTING_SECONDS = 10


def _pass_input_on(peer: socket.socket) -> None:
    with suppress(OSError):
        while data := sys.stdin.buffer.read1():  # type: ignore[union-attr]
            peer.sendall(data)
        peer.shutdown(socket.SHUT_WR)


def _connected() -> socket.socket:
    os.chdir(os.path.expanduser(f"~/.farhand/jobs/{sys.argv[1]}"))
    deadline = time.monotonic() + _STARTING_SECONDS
    while not (os.path.exists("control") or os.path.exists("status")) and time.monotonic() < deadline:
        time.sleep(0.02)
    peer = socket.socket(socket.AF_UNIX)
    peer.connect("control")
    return peer


def main() -> None:
    """It prints nothing if no terminal is there."""
    with suppress(OSError):
        peer = _connected()
        threading.Thread(target=_pass_input_on, args=(peer,), daemon=True).start()
        while data := peer.recv(65536):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
    os._exit(0)
