"""A person's own sign-in at a terminal, for what no unattended login can answer."""

import asyncio
import os
import subprocess

from farhand.errors import ConnectError
from farhand.settings import Settings
from farhand.ssh import command, openssh, signin
from farhand.ssh.destination import Destination


def _resolve(destination: Destination, settings: Settings) -> openssh.Resolved:
    if os.name == "nt":
        raise ConnectError(
            f"ssh on Windows cannot keep a connection to {destination.name} open for others to use. "
            "Load your key with `ssh-add`, or run Farhand inside WSL.",
            "other",
        )
    return openssh.resolve(destination, settings)


def sign_in(destination: Destination, settings: Settings) -> bool:
    """False if there was no need. ssh talks to the person itself: we see nothing that is typed."""
    resolved = _resolve(destination, settings)
    socket = signin.socket_path(resolved)
    if signin.is_open(socket):
        return False
    argv = asyncio.run(command.signing_in(destination, settings, resolved))
    subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)
    if not signin.is_open(socket):
        raise ConnectError(
            f"ssh did not sign in to {destination.name}; its reason is above. "
            "It can ask for a passphrase or a code only at a terminal.",
            "other",
        )
    return True


def sign_out(destination: Destination, settings: Settings) -> bool:
    """End that connection and every session on it. False if there was none."""
    socket = signin.socket_path(_resolve(destination, settings))
    if not signin.is_open(socket):
        return False
    argv = [openssh.client(), "-F", os.devnull, "-S", str(socket), "-O", "exit", destination.host]
    if subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode:
        raise ConnectError(f"The connection to {destination.name} did not take the order to close.", "other")
    return True
