"""From a name to the machine that it means. Nothing else in Farhand's operations looks a server up."""

from dataclasses import dataclass

from farhand.errors import InputError, MovedError
from farhand.gate.effects import Policy
from farhand.servers.config import Config
from farhand.servers.server import Server
from farhand.ssh import discovery
from farhand.ssh.destination import format_address, objection, split_login
from farhand.workspace import mirrors
from farhand.workspace.mirrors import Folder
from farhand.workspace.place import Place


@dataclass(frozen=True)
class Target:
    server: Server
    """How to reach it."""
    policy: Policy
    registered: Server | None
    """The entry of the registry that it stands on, as that was when the name was resolved."""
    workspaces: tuple[Folder, ...] = ()
    """Those that must have been opened on this very machine."""
    is_set_up: bool = True
    """Whether a person has put this destination in the registry or in the ssh config."""

    @property
    def name(self) -> str:
        return self.server.alias

    @property
    def machine(self) -> str:
        """The same for `web` and `root@web`, which have the same files."""
        return str(self.server.via) if self.server.is_unregistered_user else self.name

    def is_current(self, config: Config) -> bool:
        return self.registered is None or config.find(self.registered.alias) == self.registered

    def check_reached(self, address: str) -> None:
        """An edit of the ssh config, too, can lead an alias to another machine. Only ssh can tell."""
        for folder in self.workspaces:
            folder.reached = folder.reached or address
            if folder.reached != address:
                raise _moved(folder, folder.reached, address)


def _moved(folder: Folder, then: str, now: str) -> MovedError:
    return MovedError(
        f"{folder.place.url} was opened on {then}, but {folder.alias} is now {now}. "
        f"If that is intended, open it again: `farhand open {folder.alias}:{folder.path}`."
    )


@dataclass(frozen=True)
class Resolver:
    config: Config
    workspace: Place | None = None
    """The caller's. Its alias means the machine that it was opened on, whatever the call is about."""
    opened_in_memory: Folder | None = None
    """The same folder, if it was given to the client instead of to `farhand open`."""

    def names(self, text: str) -> list[str]:
        """The aliases that `ALIAS`, `tag:NAME` or a list of those stands for."""
        return [server.alias for server in self.config.select(text)]

    def alias(self, alias: str, path: str | None = None) -> Target:
        """With `path`, a workspace around that path must be on this machine too."""
        server = self.config.server(alias)
        return self._target(server, server, path)

    def place(self, place: Place) -> Target:
        return self.alias(place.alias, place.path)

    def alias_or_host(self, name: str) -> Target:
        """A registered server, or else a host of the ssh config."""
        return self._target(self.config.server_or_host(name), self.config.find(name))

    def login(self, *, host: str | None, alias: str, port: int | None, key: str | None) -> Target:
        """`[USER@]HOST` or else `alias`, perhaps with another port or another key."""
        server, is_set_up = self._by_host(host, port) if host else (self.config.server(alias), True)
        if server.is_hop:
            if port is not None or key:
                raise InputError(f"{server.alias} is not an ssh login, so it takes no port and no key.")
            return self.alias(server.alias)
        registered = server if self.config.servers.get(server.alias) is server else None
        if port is not None and port != server.port:
            is_set_up &= port == 22 and server.port is None
            server = server.model_copy(update={"port": port})
        if key:
            if problem := objection("identity", key):
                raise InputError(problem)
            server = server.model_copy(update={"identity": key})
        if is_set_up and registered:
            workspaces = self._target(registered, registered).workspaces
            return Target(server, self._policy(server), registered, workspaces)
        if not is_set_up:
            server = server.model_copy(update={"alias": server.address})
        return Target(server, self._policy(server), registered, is_set_up=is_set_up)

    def _by_host(self, login: str, port: int | None) -> tuple[Server, bool]:
        servers = self.config.servers
        user, host = split_login(login)
        if problem := objection("host", host):
            raise InputError(problem)
        self.config.check_host(host)
        is_configured = user is None and host in discovery.host_names(self.config.settings)
        same_host = [server for server in servers.values() if server.host.lower() == host.lower()]
        if is_configured:
            matches = [server for server in same_host if server.address == host]
        elif user is None and host in servers:
            matches = [servers[host]]
        else:
            matches = [
                each for each in same_host if user in (None, each.user) and port in (None, each.port or 22)
            ]
        if len({server.address for server in matches}) == 1:
            return max(matches, key=lambda server: (bool(server.always_ask), not server.trusted)), True
        # Another name for a machine must not get round its always_ask.
        always_ask = any(server.always_ask for server in same_host) or None
        name = format_address(user, host, None)
        return Server.unregistered(name, host=host, user=user, always_ask=always_ask), is_configured

    def _policy(self, server: Server) -> Policy:
        return Policy.of(self.config.settings, server)

    def _target(self, server: Server, registered: Server | None, path: str | None = None) -> Target:
        if path:
            server.check_route()  # without its parent, its address is not known
        around = [mirrors.opened_around(Place(server.alias, path))] if path else []
        if self.workspace and self.workspace.alias == server.alias:
            around.append(mirrors.opened_around(self.workspace) or self.opened_in_memory)
        workspaces = tuple(filter(None, around))
        for folder in workspaces:
            if folder.address != server.address:
                raise _moved(folder, folder.address, server.address)
        return Target(server, self._policy(server), registered, workspaces)
