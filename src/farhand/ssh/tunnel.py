"""One of OpenSSH's own port forwards, on a login that lasts as long as we hold its input.

`ClearAllForwardings` keeps the ssh config's forwards out of our logins, and would clear `-L` as well. So the
login is a master, and the forward is added to it afterwards. Its near end is a socket that only this user can
open. The ssh of Windows has neither, so there it is a loopback port, and the config's forwards come along.
"""

import asyncio
import socket
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Self

from farhand.errors import ConnectError, FailureKind
from farhand.settings import Settings
from farhand.ssh import control_socket, openssh
from farhand.ssh.channel import Channel, new_marker
from farhand.ssh.destination import Destination
from farhand.ssh.stderr import last_words

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

HAS_MASTERS = sys.platform != "win32"
_NEAR_ADDRESS = "127.0.0.3"
_ORDER_SECONDS = 5


class Tunnel:
    def __init__(self, channel: Channel, near: Path | int, far: str, master: Path | None) -> None:
        self.address = channel.address
        self._channel = channel
        self._near, self._far = near, far
        self._own_master = master

    @classmethod
    async def open(cls, destination: Destination, settings: Settings, host: str, port: int) -> Self:
        """`host` is as the server sees it."""
        far, marker = f"[{host}]:{port}", new_marker()
        master = control_socket.unused() if HAS_MASTERS else None
        near = control_socket.unused() if HAS_MASTERS else _free_port()
        if master:
            options = {"ControlMaster": "yes", "ControlPath": str(master), "ControlPersist": "no"}
        else:
            options = {"ClearAllForwardings": "no", "LocalForward": f"{_NEAR_ADDRESS}:{near} {far}"}
        channel = await Channel.open(
            destination,
            settings,
            f"sh -c 'echo {marker}; while read line; do echo; done'",
            greeting=b"",
            marker=f"{marker}\n".encode(),
            shared=HAS_MASTERS,
            if_alone=options,
        )
        tunnel = cls(channel, near, far, master)
        try:
            if master and (complaint := await tunnel._order("forward")) is not None:
                raise ConnectError(
                    f"ssh opened no forward to {destination.name}: {complaint}", FailureKind.OTHER
                )
        except BaseException:
            await tunnel.close()
            raise
        return tunnel

    @property
    def is_alive(self) -> bool:
        return not (self._channel.is_closed or self._channel.reader.at_eof())

    @property
    def is_forbidden(self) -> bool | None:
        """Whether the server refused the last connection by its rules. Another's master does not tell."""
        return (
            None
            if self._channel.master
            else "administratively prohibited" in last_words(self._channel.stderr)
        )

    async def connect(self) -> Streams:
        """If the far end cannot be reached, the connection ends a round trip later."""
        if isinstance(self._near, int):
            return await asyncio.open_connection(_NEAR_ADDRESS, self._near)
        assert sys.platform != "win32"
        near = socket.socket(socket.AF_UNIX)
        try:  # asyncio takes a full queue of such a socket for success, so a thread waits for room
            await asyncio.to_thread(near.connect, str(self._near))
        except BaseException:
            near.close()
            raise
        return await asyncio.open_unix_connection(sock=near)

    async def round_trip(self) -> None:
        self._channel.writer.write(b"\n")
        await self._channel.reader.readline()

    async def close(self) -> None:
        if self._channel.master and self.is_alive:
            await self._order("cancel")
        await self._channel.close()
        for path in (self._near, self._own_master):
            if isinstance(path, Path):
                path.unlink(missing_ok=True)

    async def _order(self, verb: str) -> str | None:
        """ssh's complaint, if it has one. With no config it can talk to nothing but the master."""
        master = str(self._channel.master or self._own_master).replace("%", "%%")
        words = ["-F", "/dev/null", "-S", master, "-O", verb, "-L", f"{self._near}:{self._far}", "master"]
        process = await asyncio.create_subprocess_exec(
            openssh.client(), *words, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE
        )
        try:
            with suppress(TimeoutError):
                _, said = await asyncio.wait_for(process.communicate(), _ORDER_SECONDS)
                return last_words(said.decode(errors="replace")) if process.returncode else None
            return "its master did not answer."
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()


def _free_port() -> int:
    with socket.create_server((_NEAR_ADDRESS, 0)) as listener:
        return int(listener.getsockname()[1])
