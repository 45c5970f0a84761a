"""A person's own sign-in at a terminal, for what no unattended login can answer."""

import asyncio
import os
import subprocess

from farhand.errors import ConnectError, FailureKind
from farhand.settings import Settings
from farhand.ssh import command, control_socket, openssh
from farhand.ssh.destination import Destination


def _resolve(destination: Destination, settings: Settings) -> openssh.Resolved:
    if os.name == "nt":
        raise ConnectError(
            f"ssh on Windows cannot keep a connection to {destination.name} open for others to use. "
            "Load your key with `ssh-add`, or run Farhand inside WSL.",
            FailureKind.OTHER,
        )
    return openssh.resolve(destination, settings)


def sign_in(destination: Destination, settings: Settings) -> bool:
    """False if there was no need. ssh talks to the person itself: we see nothing that is typed."""
    resolved = _resolve(destination, settings)
    socket = control_socket.socket_path(resolved)
    if control_socket.is_open(socket):
        return False
    argv = asyncio.run(command.signing_in(destination, settings, resolved))
    subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)
    if not control_socket.is_open(socket):
        raise ConnectError(
            f"ssh did not sign in to {destination.name}; its reason is above. "
            "It can ask for a passphrase or a code only at a terminal.",
            FailureKind.OTHER,
        )
    return True


def sign_out(destination: Destination, settings: Settings) -> bool:
    """End that connection and every session on it. False if there was none."""
    socket = control_socket.socket_path(_resolve(destination, settings))
    if not control_socket.is_open(socket):
        return False
    argv = [openssh.client(), "-F", os.devnull, "-S", str(socket), "-O", "exit", destination.host]
    if subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode:
        raise ConnectError(
            f"The connection to {destination.name} did not take the order to close.", FailureKind.OTHER
        )
    return True
