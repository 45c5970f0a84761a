"""Where a hop's port is, as seen from the machine that its route starts on."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from farhand.errors import ForwardError
from farhand.host.capture import stdout_of
from farhand.host.hops import containers
from farhand.host.hops.this_machine import ThisMachine
from farhand.host.protocol import Runner
from farhand.servers.server import Server

_NETWORK = "cat /proc/sys/kernel/random/boot_id || uname -n; readlink /proc/self/ns/net"
_ADDRESS = re.compile(r"\b(?!127\.)\d{1,3}(?:\.\d{1,3}){3}\b")


class Endpoint(NamedTuple):
    host: str
    port: int


_output = partial(stdout_of, max_bytes=8192)


async def find(server: Server, port: int, connect: Callable[[Server], Awaitable[Runner]]) -> Endpoint:
    """Its loopback if the two share a network. Else the port that it is published at, or its own address."""
    route = [each for each in server.route if not each.as_user]
    if not route or not route[-1].is_hop:
        return Endpoint("localhost", port)
    hop, start = route[-1], ThisMachine() if server.route[0].is_hop else await connect(server.route[0])
    inside, outside = await connect(hop), await _output(start, _NETWORK)
    if await _output(inside, _NETWORK) == outside:
        return Endpoint("localhost", port)
    parent = await connect(hop.parent) if hop.parent else start
    is_on_that_machine = hop.container and await _output(parent, _NETWORK) == outside
    if is_on_that_machine and (published := await containers.published_at(parent, str(hop.container), port)):
        return Endpoint(*published)
    if address := _ADDRESS.search(await _output(inside, "hostname -i")):
        return Endpoint(address[0], port)
    raise ForwardError(f"Port {port} of {server.alias} is not published, and it has no address of its own.")
