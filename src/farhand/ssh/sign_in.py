"""A person's own sign-in, for what no unattended login can answer. It leaves a connection open."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from farhand.errors import ConnectError, FailureKind
from farhand.settings import Settings
from farhand.ssh import askpass, command, control_socket, failures, openssh, relay
from farhand.ssh.destination import Destination

_STDERR_KEPT = 8192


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
    argv, _ = asyncio.run(command.signing_in(destination, settings, resolved))
    subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)
    if not control_socket.is_open(socket):
        raise ConnectError(
            f"ssh did not sign in to {destination.name}; its reason is above. "
            "It can ask for a passphrase or a code only at a terminal.",
            FailureKind.OTHER,
        )
    return True


async def sign_in_asking(destination: Destination, settings: Settings, ask: relay.Ask) -> None:
    """The same with no terminal: `ask` is given each of ssh's prompts."""
    resolved = await asyncio.to_thread(_resolve, destination, settings)
    socket = control_socket.socket_path(resolved)
    if control_socket.is_open(socket):
        return
    argv, login = await command.signing_in(destination, settings, resolved)
    async with relay.listening(login.nonce, ask) as path:
        said = await _run(destination, argv, askpass.environment(login._replace(relay=path)))
    if not control_socket.is_open(socket):
        raise failures.explain(destination, said, settings, proxied=login.proxied)


async def _run(destination: Destination, argv: list[str], env: dict[str, str]) -> str:
    """Returns the end of its stderr. Cancelled, it is killed before it can send an empty answer."""
    try:
        ssh = await asyncio.create_subprocess_exec(
            *argv,
            env={**os.environ, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,  # which tells its prompts from a jump host's
        )
    except OSError as error:
        raise failures.not_started(destination, error) from None
    assert ssh.stderr
    said = b""
    try:
        while chunk := await ssh.stderr.read(_STDERR_KEPT):
            said = (said + chunk)[-_STDERR_KEPT:]
        await ssh.wait()
    finally:
        if ssh.returncode is None and sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(ssh.pid, signal.SIGKILL)
            await ssh.wait()
    return said.decode(errors="replace")


def _open_socket(destination: Destination, settings: Settings) -> Path | None:
    with suppress(ConnectError):  # ssh cannot read its config for it, and so could not use one
        if control_socket.is_open(socket := control_socket.socket_path(_resolve(destination, settings))):
            return socket
    return None


def sign_out_unless_shared(
    destination: Destination, others: Iterable[Destination], settings: Settings
) -> None:
    """One connection serves every alias of the same account, machine and way there."""
    if (socket := _open_socket(destination, settings)) and all(
        _open_socket(other, settings) != socket for other in others
    ):
        sign_out(destination, settings)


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
