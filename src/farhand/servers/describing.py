"""A server and its status, in words and as JSON. A person and a model are told the same."""

from datetime import datetime
from typing import Any

from farhand.servers.confinement import Confinement
from farhand.servers.server import Server
from farhand.servers.status import Facts, Status, now
from farhand.settings import Sandbox
from farhand.ssh.destination import is_tailnet

_SPANS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
_SIZES = (("TiB", 2**40), ("GiB", 2**30), ("MiB", 2**20))


def _span(seconds: float) -> str:
    name, length = next((span for span in _SPANS if seconds >= span[1]), _SPANS[-1])
    count = max(0, int(seconds // length))
    return f"{count} {name}{'' if count == 1 else 's'}"


def _ago(moment: datetime) -> str:
    return f"{_span(now().timestamp() - moment.timestamp())} ago"


def _size(count: int) -> str:
    name, unit = next((size for size in _SIZES if count >= size[1]), _SIZES[-1])
    return f"{count / unit:.1f} {name}"


def _room(total: int | None, available: int | None, used: int | None = None) -> str | None:
    if total is None:
        return None
    room = _size(total) if available is None else f"{_size(available)} free of {_size(total)}"
    return room if used is None else f"{_size(used)} used, {room}"


def on_tailnet(server: Server) -> bool:
    first = server.route[0]
    return first.transport == "tailscale" or is_tailnet(first.host)


def badges(server: Server) -> list[str]:
    marks = {
        "tailnet": on_tailnet(server),
        "tailscale ssh": server.transport == "tailscale",
        "trusted": server.trusted,
        "always asks": server.always_ask,
    }
    return [name for name, applies in marks.items() if applies]


def reachability(status: Status) -> str:
    latest = status.failure or status.facts
    return f"{status.state} {_ago(latest.checked_at)}" if latest else "never checked"


def _fact_rows(facts: Facts) -> dict[str, str | None]:
    cpu = [f"{facts.cpu_count} x" if facts.cpu_count else None, facts.cpu_model, facts.architecture]
    return {
        "Facts from": f"{facts.checked_at:%Y-%m-%d %H:%M:%S} UTC, {_ago(facts.checked_at)}",
        "Host name": facts.hostname,
        "OS": facts.os if facts.os == facts.kernel else f"{facts.os} ({facts.kernel})",
        "CPU": " ".join(filter(None, cpu)),
        "Memory": _room(facts.memory_bytes, facts.memory_available_bytes),
        "Disk at /": _room(facts.disk_bytes, facts.disk_available_bytes, facts.disk_used_bytes),
        "Uptime": None if facts.uptime_seconds is None else _span(facts.uptime_seconds),
    }


def confinement(status: Status, sandbox: Sandbox) -> Confinement | None:
    """What the last check found of the sandbox that is set, or of `on` if none is."""
    gaps = status.facts.sandbox_gaps if status.facts else None
    return None if gaps is None else Confinement.of("on" if sandbox == "off" else sandbox, gaps)


def sandbox_in_words(status: Status, sandbox: Sandbox) -> str:
    found = confinement(status, sandbox)
    if found is None:
        return "" if sandbox == "off" else f"{sandbox}, not checked yet"
    words = found.summary + ("" if found.holds else "; so unproved commands ask")
    return f"off. It would be {words}" if sandbox == "off" else words


def rows(server: Server, status: Status, sandbox: Sandbox) -> dict[str, str]:
    """Labelled lines about one server, whose `sandbox` is as given. What is unknown or unset has none."""
    found = {
        "Alias": server.alias,
        "Address": server.address,
        "Via": server.via,
        "Tags": ", ".join(server.tags),
        "Description": server.description,
        "Notes": ", ".join(badges(server)),
        "Status": reachability(status),
        **(_fact_rows(status.facts) if status.facts else {}),
        "Sandbox": sandbox_in_words(status, sandbox),
    }
    return {label: value for label, value in found.items() if value}


def as_json(
    server: Server, status: Status, sandbox: Sandbox, *, without: set[str] | None = None
) -> dict[str, Any]:
    found = None if sandbox == "off" else confinement(status, sandbox)
    return {
        **server.model_dump(mode="json", exclude=without),
        "address": server.address,
        "tailnet": on_tailnet(server),
        "sandbox_in_force": sandbox,
        "enforcement": found and found.enforcement,
        "state": status.state,
        **status.model_dump(mode="json"),
    }
