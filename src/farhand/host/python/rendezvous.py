"""How a new login finds the driver of a lost one, and hands it its input and output.

They meet at a Unix socket that anyone on the server could connect to, or take over once the driver is gone.
So each proves that it knows the secret, which is only ever in memory and never crosses the socket.
"""

from __future__ import annotations

import array
import json
import os
import socket
import sys
from contextlib import suppress

from .disguise import rename_this_process

_SECONDS = 10
_SIZE = 32


def address(name: str) -> str:
    """On Linux it is no file."""
    return f"\0{name}" if sys.platform == "linux" else f"/tmp/.{name}"


def _is_trusted(peer: socket.socket, secret: str, own_role: bytes, their_role: bytes) -> bool:
    import hmac  # megabytes, which most drivers never need

    peer.settimeout(_SECONDS)
    challenge = os.urandom(_SIZE)
    peer.sendall(challenge)
    peer.sendall(hmac.digest(secret.encode(), own_role + peer.recv(_SIZE), "sha256"))
    return hmac.compare_digest(
        peer.recv(_SIZE), hmac.digest(secret.encode(), their_role + challenge, "sha256")
    )


def receive(peer: socket.socket, secret: str) -> tuple[int, int, list[int]]:
    """The driver's part. Gives the attempt's number, how many frames the client has, and two descriptors."""
    if not _is_trusted(peer, secret, b"driver", b"login"):
        raise PermissionError
    descriptors = array.array("i")
    message, [(_, _, passed)], _, _ = peer.recvmsg(100, socket.CMSG_SPACE(2 * descriptors.itemsize))
    descriptors.frombytes(passed)
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    attempt, received = json.loads(message)
    return attempt, received, list(descriptors)


def main() -> None:
    """The new login's part. It stays while the driver uses its descriptors, or sshd would close them."""
    rename_this_process()
    name, secret, *progress = json.loads(sys.stdin.buffer.readline())
    with socket.socket(socket.AF_UNIX) as peer, suppress(TimeoutError, socket.timeout, BrokenPipeError):
        if peer.connect_ex(address(name)) or not _is_trusted(peer, secret, b"login", b"driver"):
            os.write(1, b"gone\n")
            return
        rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [0, 1]))
        peer.sendmsg([json.dumps(progress).encode()], [rights])
        peer.settimeout(None)
        peer.recv(1)
