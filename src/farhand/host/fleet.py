"""The connections of one process: opened on first use, shared, and opened again after a loss."""

import asyncio
from typing import Self

from farhand.host import bootstrap
from farhand.host.protocol import Host
from farhand.host.python_driver import PythonHost
from farhand.host.shell_driver import ShellHost
from farhand.host.tasks import shielded
from farhand.servers import config
from farhand.servers.server import Server
from farhand.ssh.channel import Channel
from farhand.ssh.destination import Destination

_Key = tuple[Destination, str]


class Fleet:
    def __init__(self) -> None:
        self._hosts: dict[_Key, Host] = {}
        self._connecting: dict[_Key, asyncio.Task[Host]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._connecting.values():
            task.cancel()
        await asyncio.gather(*self._connecting.values(), return_exceptions=True)
        await asyncio.gather(*(host.close() for host in self._hosts.values()))

    async def host(self, server: Server | str) -> Host:
        """The connection to a server, or to the one now registered under an alias."""
        if isinstance(server, str):
            server = config.load().server(server)
        key = (server.destination, server.driver)
        if (host := self._hosts.get(key)) and host.alive:
            return host
        if key not in self._connecting:
            self._connecting[key] = asyncio.create_task(self._connect(key))
        # One caller's cancellation must not end the login that the others wait for.
        return await shielded(self._connecting[key])

    async def _connect(self, key: _Key) -> Host:
        try:
            previous = self._hosts.get(key)
            if previous:
                await previous.close()
            self._hosts[key] = await _open(*key, shared=not (previous and previous.went_silent))
            return self._hosts[key]
        finally:
            del self._connecting[key]


async def _open(destination: Destination, driver: str, *, shared: bool) -> Host:
    settings = config.load().settings
    channel, login = await bootstrap.open_channel(destination, settings, driver=driver, shared=shared)
    if login.driver == "python":
        return PythonHost(channel, login)

    async def another_lane() -> Channel:
        return (await bootstrap.open_channel(destination, settings, driver="shell", shared=shared))[0]

    return ShellHost(channel, login, another_lane)
