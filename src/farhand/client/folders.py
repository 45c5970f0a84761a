"""Choosing a folder on a server, making it a workspace, and a terminal in it."""

import os
import posixpath
import shlex
from typing import NamedTuple

from farhand.client.actions import Part
from farhand.client.commands import Commands
from farhand.client.road import Road
from farhand.errors import FileError, InputError
from farhand.gate import effects
from farhand.host.hops import entering
from farhand.host.protocol import Host, Look, from_home, link_lost
from farhand.ssh.command import unattended
from farhand.text import visible
from farhand.workspace import mirrors
from farhand.workspace.place import Place
from farhand.workspace.refusals import explained


def _checked(path: str) -> str:
    if "\0" in path:
        raise InputError("A path cannot hold a NUL character.")
    return path


async def _as_meant(host: Host, alias: str, typed: str) -> tuple[Place, Look]:
    """Spaces round a path are dropped, unless something really has that name."""
    exact, trimmed = (
        Place(alias, "/").at(from_home(host, each)) for each in (_checked(typed), typed.strip())
    )
    looks = await host.look([exact.path, trimmed.path])
    return (exact, looks[0]) if looks[0].stat else (trimmed, looks[1])


class Listing(NamedTuple):
    path: str
    real: str
    """Where links lead that."""
    folders: list[str]


def _printing(text: str) -> str:
    """The login shell reads this first, and may be fish or tcsh; octal means the same to all of them."""
    octal = "".join(f"\\{byte:03o}" for byte in text.encode(errors="surrogateescape"))
    return f'"$(printf "{octal}")"'


def login_shell_in(folder: str) -> str:
    return f"""exec sh -c 'cd {_printing(f"{folder}/")} && exec "${{SHELL:-sh}}" -l'"""


class Folders:
    """A path here may be relative to the login's home."""

    def __init__(self, road: Road) -> None:
        self._road = road

    async def below(self, alias: str, path: str) -> Listing:
        host = (await self._road.files(self._road.resolver.alias(alias), path)).host
        asked, look = await _as_meant(host, alias, path)
        # Links stay as they were walked, so that going up leads back. Only the server can resolve `..`.
        folder = look.real if ".." in asked.path.split("/") else asked.path
        shown = visible(f"{alias}:{folder}")
        with explained("list", shown):
            try:
                entries = await host.scan(folder)
            except NotADirectoryError:
                raise FileError(f"{shown} is not a folder.", "FS_NOT_DIRECTORY") from None
        names = [entry.name for entry in entries if entry.stat and entry.stat.kind == "directory"]
        return Listing(folder, look.real, names)

    async def make(self, alias: str, parent: str, name: str) -> str:
        if name in ("", ".", "..") or "/" in name:
            raise InputError("Give the new folder a name of its own, without a slash.")
        road, commands = self._road, Commands(self._road)
        host = (await road.files(road.resolver.alias(alias), parent)).host
        path = posixpath.join((await _as_meant(host, alias, parent))[0].path, name)
        cleared = await commands.clear(alias, f"mkdir {shlex.quote(path)}")
        ran = await commands.run(cleared, cleared.parts[0], road.settings.probe_timeout_ms)
        if ran.timed_out:
            raise link_lost(alias, "it did not say whether it made the folder")
        if ran.exit_code != 0:
            raise FileError(f"On {alias}: {visible(ran.stderr.strip())}", "FS_IO_ERROR")
        return path

    async def open(self, alias: str, path: str) -> Place:
        """Make it a workspace, on the machine that the alias names now."""
        road = self._road
        target = road.resolver.alias(alias)
        action = road.propose("open", f"open {_checked(path)}", [Part.on(target, effects.ChangeServers())])
        async with road.doing(action) as attempt:
            host = await attempt.host()
            return await mirrors.open_folder(host, target.server, *await _as_meant(host, alias, path))

    async def terminal(self, folder: Place) -> tuple[list[str], dict[str, str]]:
        """The program to run in a local terminal, and its environment."""
        road = self._road
        target = road.resolver.place(folder)
        part = Part.on(target, effects.OpenTerminal(), folder=folder.path)
        async with road.doing(road.propose("terminal", "open a terminal", [part])):
            server, command = target.server, login_shell_in(folder.path)
            if server.is_hop:
                script = entering.interactive_shell(server, folder.path)
                if server.route[0].is_hop:
                    return ["sh", "-c", script], dict(os.environ)
                command = f"exec sh -c 'eval {_printing(script)}'"
            ssh = await unattended(server.destination, road.settings, command, terminal=True)
            target.check_reached(server.address_when(ssh.address))
            return ssh.argv, ssh.env
