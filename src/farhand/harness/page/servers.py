"""The list of servers: showing, checking, importing and removing them."""

from typing import Any

from farhand.harness.wire import Call, Method
from farhand.servers import describing, imports
from farhand.servers.server import Server
from farhand.servers.status import Facts, Status, Statuses
from farhand.settings import Sandbox
from farhand.text import visible


def _usage(total: int | None, available: int | None) -> dict[str, int] | None:
    return {"total": total, "used": max(0, total - available)} if total and available is not None else None


def _shown_facts(found: Facts) -> dict[str, Any]:
    cpu = " × ".join(str(part) for part in (found.cpu_count, found.cpu_model or "CPU") if part)
    return {
        "about": [visible(fact) for fact in (found.hostname, found.os, found.cpu_count and cpu) if fact],
        "uptime": found.uptime_seconds,
        "memory": _usage(found.memory_bytes, found.memory_available_bytes),
        "disk": _usage(found.disk_bytes, found.disk_available_bytes),
    }


def _shown(server: Server, known: Status, sandbox: Sandbox, is_being_checked: bool) -> dict[str, Any]:
    """Field by field: a server's ssh options, for one, may hold a secret."""
    latest, confinement = known.failure or known.facts, describing.confinement(known, sandbox)
    return {
        "alias": server.alias,
        "address": visible(server.address),
        "description": visible(server.description),
        "tags": server.tags,
        "tailnet": describing.on_tailnet(server),
        "trusted": server.trusted,
        "sandbox": None if sandbox == "off" else confinement.enforcement if confinement else "unchecked",
        "state": "checking" if is_being_checked else known.state,
        "checked": latest and latest.checked_at.isoformat(),
        "failure": known.failure and known.failure.model_dump(include={"kind", "message", "fix"}),
        "facts": known.facts and _shown_facts(known.facts),
    }


async def list_servers(call: Call) -> list[dict[str, Any]]:
    servers, statuses = call.client.servers, Statuses.load()
    return [
        _shown(each, statuses.of(each), servers.sandbox_of(each), servers.is_being_checked(each.alias))
        for each in servers.list()
    ]


async def check(call: Call, aliases: list[str]) -> None:
    """Only begins: a browser has few connections, so the page watches the list instead of waiting."""
    for server in list(map(call.client.servers.get, aliases)):
        call.client.servers.start_check(server.alias)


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
    "servers.remove": remove,
    "import.scan": scan,
    "import.register": register,
}
