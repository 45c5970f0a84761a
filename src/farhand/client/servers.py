"""The registry of servers: changing it, and checking on those in it."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from farhand.client.actions import Part
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import ConnectError, FailureKind, FarhandError, LinkLostError, StartError
from farhand.gate import effects
from farhand.gate.assessment import why_never_allowlisted
from farhand.gate.redaction import redact
from farhand.host import facts, retries
from farhand.host.fleet import Fleet
from farhand.host.hops import containers
from farhand.host.hops.this_machine import ThisMachine
from farhand.servers import cautions, defaults, imports, registry, routes, status, sudo_passwords
from farhand.servers.confinement import Confinement
from farhand.servers.imports import Candidate
from farhand.servers.server import THIS_MACHINE, Server
from farhand.servers.status import Facts, Failure, Status
from farhand.settings import Sandbox
from farhand.ssh import sign_in
from farhand.workspace.mirrors import Workspaces

T = TypeVar("T")
ServerList = list[Server]

_IN_THE_ADDRESS = {"alias", "host", "port", "user", "identity"}


def _saving(new: Server, old: Server | None, password: str | None) -> str:
    """All that a change does, for the person who is asked about it."""
    before = (old or Server.model_construct(alias=new.alias)).model_dump(mode="json")
    others = new.model_dump(mode="json", exclude=_IN_THE_ADDRESS)
    return "".join(
        [
            f"save {new.alias} as {new.address}",
            f" with the key {new.identity}" if new.identity else "",
            f", in place of {old.address}" if old else "",
            *(f", with {name} = {value}" for name, value in others.items() if value != before[name]),
            ", with a new password" if password else "",
        ]
    )


class Servers:
    def __init__(self, road: Road) -> None:
        self._road = road

    def list(self, name: str | None = None) -> ServerList:
        """All of them, or those that `ALIAS` or `tag:NAME` stands for."""
        config = self._road.state.config
        return config.select(name) if name else [*config.servers.values()]

    def get(self, alias: str) -> Server:
        return self._road.state.config.server(alias)

    def sandbox_of(self, server: Server) -> Sandbox:
        """As it is set, for the server itself or for all."""
        return effects.Policy.of(self._road.settings, server).sandbox

    def always_asks(self, server: Server) -> bool:
        """By its own setting, a parent's or the global one."""
        return effects.Policy.of(self._road.settings, server).always_ask

    def about_the_sandbox(self, alias: str) -> str | None:
        """For a model whose workspace is on that server. None if its commands are not confined there."""
        server = self._road.state.config.find(alias)
        if server is None or server.is_unregistered_user or (kind := self.sandbox_of(server)) == "off":
            return None
        return (
            f"Commands on {alias} run in a sandbox, and then need no approval. {Confinement.of(kind).limits}"
        )

    def has_password(self, server: Server) -> bool:
        return registry.has_password(server)

    def check_unused(self, *aliases: str) -> None:
        registry.check_unused(*aliases)

    def check_new(self, server: Server) -> None:
        """Raise what `add` would, without changing anything."""
        registry.check_new(server)

    def has_sudo_password(self, server: Server) -> bool:
        return sudo_passwords.of(server) is not None

    async def cautions(self, servers: Sequence[Server]) -> Sequence[str]:
        """What will not work as their owner expects, in words for a person."""
        found = (asyncio.to_thread(cautions.about, server, self._road.settings) for server in servers)
        return [
            *(caution for each in await asyncio.gather(*found) for caution in each),
            *(caution for server in servers for caution in self.idle_allowlist_entries(server)),
        ]

    def idle_allowlist_entries(self, server: Server | None = None) -> Sequence[str]:
        """A warning for each entry that can never apply: of that server's own list, or of the global one."""
        settings = self._road.settings
        entries = (server.read_only_allowlist or ()) if server else settings.read_only_allowlist
        always_asks = server and self.always_asks(server)
        reasons = {
            each: "always_ask is set" if always_asks else why_never_allowlisted(each) for each in entries
        }
        where = f" of {server.alias}" if server else ""
        return [
            redact(f"the allowlist entry `{entry}`{where} can never apply: {why}.")
            for entry, why in reasons.items()
            if why
        ]

    async def containers(self, via: str | None) -> Sequence[str]:
        """The names of those that run on that server, or on this machine."""
        road = self._road
        host = (await road.files(road.resolver.alias(via), "list the containers")).host if via else None
        try:
            async with asyncio.timeout(road.settings.probe_timeout_ms / 1000):
                return await containers.running_on(host or ThisMachine())
        except TimeoutError:
            message = f"{via or THIS_MACHINE} did not list its containers in time. Raise probe_timeout_ms."
            raise ConnectError(message, FailureKind.TIMEOUT) from None

    async def add(
        self, server: Server, password: str | None = None, sudo_password: str | None = None
    ) -> Server:
        server = registry.as_stored(server)
        registry.check_new(server)
        await self._change(
            _saving(server, None, password),
            [server.alias],
            lambda: registry.add(server, password, sudo_password),
            sets_up_hop=server.is_hop or bool(sudo_password),
        )
        return self.get(server.alias)

    async def change(
        self, alias: str, /, *, password: str | None = None, sudo_password: str | None = None, **fields: Any
    ) -> Server:
        """At a new address, the server loses its passwords and `trusted`, unless they are given too."""
        old = self._road.state.config.registered(alias)
        new = registry.changed(old, fields)
        return await self._change(
            _saving(new, old, password),
            [old],
            lambda: registry.update(alias, password=password, sudo_password=sudo_password, **fields),
            sets_up_hop=old.is_hop or new.is_hop or bool(sudo_password),
        )

    def behind(self, alias: str) -> ServerList:
        """The hops that are reached through it."""
        return routes.behind(self._road.state.config.servers, alias)

    def workspaces(self, alias: str) -> dict[str, bool]:
        """The folders opened on a server or behind it, each with whether it is still where it was opened."""
        config = self._road.state.config
        return {
            f"{folder.alias}:{folder.path}": folder.address == server.address
            for folder in Workspaces.load().folders
            if (server := config.find(folder.alias)) and any(each.alias == alias for each in server.route)
        }

    def stranded_by(self, alias: str, /, **fields: Any) -> Sequence[str]:
        """The workspaces that work now, and would not after this change."""
        old = self._road.state.config.registered(alias)
        moves = registry.changed(old, fields).address != old.address
        return [name for name, is_in_place in self.workspaces(alias).items() if moves and is_in_place]

    async def remove(self, alias: str) -> None:
        old = self._road.state.config.registered(alias)
        await self._change(f"delete {alias} ({old.address})", [old], lambda: registry.remove(alias))
        self._road.state.cancel_task("check", alias)

    async def candidates(self, file: str | None = None) -> Sequence[Candidate]:
        """What `file`, or else the ssh config, offers for import."""
        return await asyncio.to_thread(imports.scan, self._road.state.config, file)

    async def register(self, candidates: Sequence[Candidate]) -> None:
        """Import those of them that are new."""
        if chosen := [each for each in candidates if each.importable]:
            summary = "; ".join(_saving(each.server, None, each.password) for each in chosen if each.server)
            await self._change(summary, [each.alias for each in chosen], lambda: imports.register(chosen))

    async def _change(
        self,
        summary: str,
        servers: Sequence[Server | str],
        work: Callable[[], T],
        *,
        sets_up_hop: bool = False,
    ) -> T:
        road, effect = self._road, effects.ChangeServers(sets_up_hop)
        parts = [
            Part(each, (effect,)) if isinstance(each, str) else Part.on(self._target(each.alias), effect)
            for each in servers
        ]
        with road.acting_on_all(await road.clear(road.propose("servers", summary, parts))):
            return await asyncio.to_thread(work)  # the keyring may wait for a person

    @property
    def default(self) -> str | None:
        """The workspace's default server, for a command that names none."""
        return defaults.of(self._road.caller.workspace or "")

    def use(self, alias: str | None) -> None:
        defaults.choose(self._road.caller.workspace or "", alias and self.get(alias).alias)

    async def check(self, alias: str) -> Status:
        """Ask the server what it is, and store that. A failure is returned, beside the older facts.

        It logs in anew, so the next calls have what the login scripts set up now.
        """
        await self._road.enter(self._target(alias), "check the server")
        return await self.probe(self._road.state.fleet, self.get(alias))

    async def answers(self, alias: str) -> bool:
        """Whether it lets us in now. It is for a poller, so a failed login is not repeated too soon."""
        fleet, server = self._road.state.fleet, self.get(alias)
        try:
            fleet.check_may_retry(server)
            await fleet.host(server)
        except ConnectError:
            return False
        return True

    def needs_a_person(self, alias: str) -> bool:
        """Whether this caller would be asked before anything reaches it."""
        return bool(self._road.entry(self._target(alias)))

    def _target(self, alias: str) -> Target:
        """Whatever workspaces were opened on it."""
        return Target(server := self.get(alias), effects.Policy(), server)

    def start_check(self, alias: str) -> None:
        """The same in the background. It leaves no connection open to a server that had none."""
        state, server = self._road.state, self.get(alias)

        async def check() -> None:
            async with Fleet() as for_this_check:
                try:
                    await self.probe(
                        state.fleet if state.fleet.is_connected(server) else for_this_check, server
                    )
                except FarhandError as error:
                    status.record(
                        server, Failure(checked_at=status.now(), kind=error.code, message=str(error))
                    )

        state.start_task("check", alias, check())

    def is_being_checked(self, alias: str) -> bool:
        return self._road.state.running_task("check", alias) is not None

    async def probe(self, fleet: Fleet, server: Server) -> Status:
        found: Facts | Failure
        try:
            async with self._road.state.check_turns:
                found = await facts.ask(await fleet.refresh(server), self._road.settings.probe_timeout_ms)
        except ConnectError as error:
            found = Failure(
                checked_at=status.now(), kind=error.kind, message=str(error), fix=error.fix, alias=error.alias
            )
        except (LinkLostError, StartError) as error:
            found = Failure(checked_at=status.now(), kind=FailureKind.OTHER, message=str(error))
        return status.record(server, found)

    def sign_in(self, name: str) -> bool:
        """Let ssh ask the person at this terminal, and leave the connection open. False if it was already."""
        server = self._road.resolver.alias_or_host(name).server
        is_new = sign_in.sign_in(server.destination, self._road.settings)
        retries.note_login(server.route[0])
        return is_new

    def sign_out(self, name: str) -> bool:
        """False if there was no such connection."""
        return sign_in.sign_out(
            self._road.resolver.alias_or_host(name).server.destination, self._road.settings
        )
