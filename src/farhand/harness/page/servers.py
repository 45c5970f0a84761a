"""The list of servers: showing, checking, importing and removing them."""

from typing import Any

from farhand.client.servers import Servers
from farhand.harness.wire import Call, Method
from farhand.servers import describing, imports
from farhand.servers.server import Server
from farhand.servers.status import Facts, Status, Statuses
from farhand.text import visible


def _memory(found: Facts) -> dict[str, int] | None:
    total, free = found.memory_bytes, found.memory_available_bytes
    return (
        {"total": total, "used": max(0, total - free), "free": free} if total and free is not None else None
    )


def _disk(found: Facts) -> dict[str, int | None] | None:
    """An older check did not store what is used."""
    total, free = found.disk_bytes, found.disk_available_bytes
    return (
        {"total": total, "used": found.disk_used_bytes, "free": free} if total and free is not None else None
    )


def _shown_facts(found: Facts) -> dict[str, Any]:
    cpu = " × ".join(str(part) for part in (found.cpu_count, found.cpu_model or "CPU") if part)
    return {
        "about": [visible(fact) for fact in (found.hostname, found.os, found.cpu_count and cpu) if fact],
        "uptime": found.uptime_seconds,
        "checked": found.checked_at.isoformat(),
        "memory": _memory(found),
        "disk": _disk(found),
    }


def _shown(servers: Servers, server: Server, known: Status) -> dict[str, Any]:
    """Field by field: a server's ssh options, for one, may hold a secret."""
    sandbox = servers.sandbox_of(server)
    latest, confinement = known.failure or known.facts, describing.confinement(known, sandbox)
    return {
        "alias": server.alias,
        "address": visible(server.address),
        "description": visible(server.description),
        "tags": server.tags,
        "tailnet": describing.on_tailnet(server),
        "trusted": server.trusted,
        "always_asks": servers.always_asks(server),
        "own_settings": server.own_settings,
        "sandbox": None if sandbox == "off" else confinement.enforcement if confinement else "unchecked",
        "state": "checking" if servers.is_being_checked(server.alias) else known.state,
        "checked": latest and latest.checked_at.isoformat(),
        "failure": known.failure and known.failure.model_dump(include={"kind", "message", "fix", "alias"}),
        "facts": known.facts and _shown_facts(known.facts),
    }


async def list_servers(call: Call) -> list[dict[str, Any]]:
    servers, statuses = call.client.servers, Statuses.load()
    return [_shown(servers, each, statuses.of(each)) for each in servers.list()]


async def check(call: Call, aliases: list[str]) -> None:
    """Only begins: a browser has few connections, so the page watches the list instead of waiting."""
    for server in list(map(call.client.servers.get, aliases)):
        call.client.servers.start_check(server.alias)


async def answers(call: Call, alias: str) -> bool:
    """Asked again and again while the page shows that it could not be reached."""
    return await call.client.servers.answers(alias)


async def remove(call: Call, alias: str) -> None:
    await call.client.servers.remove(alias)


async def scan(call: Call, file: str) -> list[dict[str, Any]]:
    return [
        {
            "alias": each.alias or visible(each.label),
            "address": visible(each.address),
            "registered": each.registered,
            "problem": each.problem and visible(each.problem),
        }
        for each in await call.client.servers.candidates(file.strip() or None)
    ]


async def register(call: Call, file: str, aliases: list[str]) -> None:
    servers = call.client.servers
    await servers.register(imports.choose(await servers.candidates(file.strip() or None), aliases))


METHODS: dict[str, Method] = {
    "servers.list": list_servers,
    "servers.check": check,
    "servers.answers": answers,
    "servers.remove": remove,
    "import.scan": scan,
    "import.register": register,
}
