"""The list of servers: showing, checking, importing and removing them."""

import asyncio
from typing import Any

from farhand.errors import FarhandError
from farhand.harness.wire import Call, Method
from farhand.host import facts
from farhand.host.fleet import Fleet
from farhand.servers import config, imports, registry, status
from farhand.servers.server import Server
from farhand.servers.status import Facts, Failure, Status, Statuses
from farhand.ssh.destination import is_tailnet
from farhand.text import visible

_logins = asyncio.Semaphore(8)
_checks: dict[str, asyncio.Task[None]] = {}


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


def _shown(server: Server, known: Status) -> dict[str, Any]:
    """Field by field: a server's ssh options, for one, may hold a secret."""
    latest, check = known.failure or known.facts, _checks.get(server.alias)
    return {
        "alias": server.alias,
        "address": server.destination.address,
        "description": visible(server.description),
        "tags": server.tags,
        "tailnet": server.transport == "tailscale" or is_tailnet(server.host),
        "trusted": server.trusted,
        "state": "checking" if check and not check.done() else known.state,
        "checked": latest and latest.checked_at.isoformat(),
        "failure": known.failure and known.failure.model_dump(include={"kind", "message", "fix"}),
        "facts": known.facts and _shown_facts(known.facts),
    }


async def list_servers(_: Call) -> list[dict[str, Any]]:
    statuses = Statuses.load()
    return [_shown(server, statuses.of(server)) for server in config.load().servers.values()]


async def _check(server: Server) -> None:
    # A connection of its own proves that signing in still works, and is not left open afterwards.
    async with _logins, Fleet() as fleet:
        try:
            await facts.probe(fleet, server)
        except FarhandError as error:
            status.record(server, Failure(checked_at=status.now(), kind=error.code, message=str(error)))


def _cancel_check(alias: str) -> None:
    if check := _checks.pop(alias, None):
        check.cancel()


async def check(_: Call, aliases: list[str]) -> None:
    """Only begins: a browser has few connections, so the page watches the list instead of waiting."""
    for server in list(map(config.load().server, aliases)):
        _cancel_check(server.alias)
        _checks[server.alias] = asyncio.create_task(_check(server))


async def remove(_: Call, alias: str) -> None:
    _cancel_check(alias)
    await asyncio.to_thread(registry.remove, alias)


async def _candidates(file: str) -> list[imports.Candidate]:
    return await asyncio.to_thread(imports.scan, file.strip() or None)


async def scan(_: Call, file: str) -> list[dict[str, Any]]:
    return [
        {
            "alias": each.alias or visible(each.label),
            "address": visible(each.address),
            "registered": each.registered,
            "problem": each.problem and visible(each.problem),
        }
        for each in await _candidates(file)
    ]


async def register(_: Call, file: str, aliases: list[str]) -> None:
    await asyncio.to_thread(imports.register, imports.choose(await _candidates(file), aliases))


QUESTIONS: dict[str, Method] = {
    "servers.list": list_servers,
    "servers.check": check,
    "servers.remove": remove,
    "import.scan": scan,
    "import.register": register,
}
