"""Ports of servers on this machine's loopback. They belong to the client, and end with it."""

from farhand.client.actions import Part
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.errors import ForwardError, InputError
from farhand.forwarding import endpoint, listener
from farhand.forwarding.forward import Forward, Way
from farhand.gate import effects
from farhand.ssh.tunnel import Tunnel

__all__ = ["TOOL", "Forward", "Forwards", "facts_of"]

TOOL = "remote_forward"
ForwardList = list[Forward]


def facts_of(forward: Forward) -> dict[str, str | int]:
    return {name: getattr(forward, name) for name in ("server", "port", "local_port", "url")}


class Forwards:
    def __init__(self, road: Road) -> None:
        self._road = Road(road.state, road.caller, TOOL)

    async def open(self, server: str | None, port: int, local_port: int | None = None) -> Forward:
        """On that server or, given None, on the workspace's. By default at the same port, if free."""
        road = self._road
        await road.begin()
        alias = road.alias_for("The action open", server)
        if not all(0 < each < 65536 for each in (port, port if local_port is None else local_port)):
            raise InputError("A port is a number from 1 to 65535.")
        summary = f"forward port {port}" + f" to local port {local_port}" * bool(local_port)
        with road.resolving(TOOL, alias, summary):
            target = road.resolver.alias(alias)
        effect = effects.Forward(target.policy, road.own_workspace_on(target) is not None)
        async with road.doing(road.propose(TOOL, summary, [Part.on(target, effect)])):
            earlier = self._matching(alias, port, local_port)
            if earlier and await earlier[0].works():
                return earlier[0]
            await self._close(earlier)  # a restarted container, for one, may have another address
            near = listener.bind(
                local_port or (earlier[0].local_port if earlier else port), or_any=not local_port
            )
            forward = Forward(alias, port, near, lambda: self._way(target, port))
            try:
                await forward.start()
            except BaseException:
                await forward.close()
                raise
            road.state.forwards.append(forward)
            return forward

    def list(self, server: str | None = None) -> ForwardList:
        return self._matching(server, None, None)

    async def close(
        self, server: str | None = None, port: int | None = None, local_port: int | None = None
    ) -> ForwardList:
        """Those that match all that is given."""
        road, found = self._road, self._matching(server, port, local_port)
        if not found:
            raise ForwardError("No such forward is open. List them to see which are.")
        for forward in found:
            part = Part(forward.server, (effects.CloseForward(),))
            async with road.doing(road.propose(TOOL, f"close the forward of port {forward.port}", [part])):
                await self._close([forward])
        return found

    def _matching(self, server: str | None, port: int | None, local_port: int | None) -> ForwardList:
        return [
            each
            for each in self._road.state.forwards
            if server in (None, each.server)
            and port in (None, each.port)
            and local_port in (None, each.local_port)
        ]

    async def _close(self, forwards: ForwardList) -> None:
        state = self._road.state
        state.forwards = [each for each in state.forwards if each not in forwards]
        for forward in forwards:
            await forward.close()

    async def _way(self, target: Target, port: int) -> Way:
        state, server = self._road.state, target.server
        now = state.config.find(server.alias)
        if now is None or now.address != server.address:
            raise ForwardError(
                f"{server.alias} was removed, or is another machine now. Open the forward again."
            )
        now.check_route()
        far = await endpoint.find(now, port, state.fleet.host)
        if now.route[0].is_hop:
            return far, None
        tunnel = await Tunnel.open(now.destination, state.config.settings, *far)
        try:
            target.check_reached(now.address_when(tunnel.address))
        except BaseException:
            await tunnel.close()
            raise
        return far, tunnel
