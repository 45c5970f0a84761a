"""`remote_server_info`: which servers there are, and what was last found on each."""

import asyncio
from functools import partial
from typing import Any

from pydantic import Field

from farhand.client.client import Client
from farhand.gate.redaction import redact
from farhand.servers import describing
from farhand.servers.server import Server
from farhand.servers.status import Status, Statuses
from farhand.ssh import discovery
from farhand.text import visible
from farhand.tools.tool import Arguments, Result, Tool

_IN_FULL = 20
"""More servers than this get one line each."""
_PRIVATE = {"options", "identity", "enter"}
"""A ProxyCommand can hold a token."""


class RemoteServerInfo(Arguments):
    server: str | None = Field(None, description="An alias, or tag:NAME. Leave it out for every server.")
    refresh: bool = Field(
        False, description="Log in anew, for fresh facts and so that later commands see a changed profile."
    )


async def _statuses(client: Client, servers: list[Server], *, refresh: bool) -> list[Status]:
    stored = Statuses.load()

    async def status(server: Server) -> Status:
        if not refresh or (len(servers) > 1 and client.servers.needs_a_person(server.alias)):
            return stored.of(server)
        return await client.servers.check(server.alias)

    return await asyncio.gather(*map(status, servers))


def _in_full(client: Client, server: Server, status: Status) -> str:
    rows = describing.rows(server, status, client.servers.sandbox_of(server))
    lines = [visible(f"{label}: {value}") for label, value in rows.items()]
    return "\n".join([*lines, *([status.failure.message] if status.failure else [])])


def _in_brief(server: Server, status: Status) -> str:
    tags = [f"tag:{tag}" for tag in server.tags]
    parts = [server.address, *tags, server.description, describing.reachability(status)]
    return visible(f"{server.alias}: {', '.join(filter(None, parts))}")


def _hosts_text(hosts: list[discovery.ConfigHost]) -> str:
    lines = [visible(f"{host.name}: {host.address}" if host.address else host.name) for host in hosts]
    heading = "In the ssh config but not registered, so only ssh_exec reaches them, with the name as `host`:"
    return "\n".join([heading, *lines])


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value


async def remote_server_info(client: Client, arguments: RemoteServerInfo) -> Result:
    loaded = client.config
    servers, names = list(loaded.servers.values()), loaded.unregistered_hosts()
    if arguments.server in names:
        servers, names = [], [str(arguments.server)]
    elif arguments.server:
        servers, names = loaded.select(arguments.server), []
    statuses = await _statuses(client, servers, refresh=arguments.refresh)
    hosts = await asyncio.to_thread(discovery.overview, loaded.settings, names)

    if len(servers) > _IN_FULL:
        parts = ["\n".join(map(_in_brief, servers, statuses))]
    else:
        parts = list(map(partial(_in_full, client), servers, statuses))
    if not loaded.servers:
        parts.append("No server is registered. A person can add one with `farhand server add`.")
    if any(status.state == "unchecked" for status in statuses):
        parts.append("For the facts of a server that was never checked, call again with refresh: true.")
    if hosts:
        parts.append(_hosts_text(hosts))
    data = {
        "servers": [
            describing.as_json(server, status, client.servers.sandbox_of(server), without=_PRIVATE)
            for server, status in zip(servers, statuses, strict=True)
        ],
        "ssh_config_hosts": [host.public() for host in hosts],
    }
    return Result(redact("\n\n".join(parts)), _redacted(data))


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="remote_server_info",
        description="List the registered servers and the hosts of the ssh config, or describe one server: "
        "its address, tags, host name, OS, CPU, memory, disk and uptime, and when they were last checked.",
        arguments=RemoteServerInfo,
        handler=remote_server_info,
        read_only=True,
        destructive=False,
    ),
)
