"""Asking a server what it is, in one round trip."""

import asyncio
import re
from typing import Any

from farhand.errors import ConnectError, FailureKind
from farhand.host import sandbox
from farhand.host.capture import capture
from farhand.host.protocol import Command, Host, Walls
from farhand.servers import status
from farhand.servers.status import Facts

# Each line is NAME=VALUE, and a name's first usable value counts: Linux's sources, then macOS's and BSD's.
_SCRIPT = r"""
exec 2>/dev/null
export LC_ALL=C
PATH=$PATH:/sbin:/usr/sbin
say() { name=$1; shift; printf '%s=%s\n' "$name" "$*"; }
say hostname "$(uname -n)"
say kernel "$(uname -sr)"
say architecture "$(uname -m)"
say disk "$(df -Pk / | sed -n '$p')"
say ripgrep "$(command -v rg)"
say cpu_count "$(nproc || getconf _NPROCESSORS_ONLN || sysctl -n hw.ncpu)"
sed -n 's/^PRETTY_NAME=/os=/p' /etc/os-release /usr/lib/os-release
if [ -r /proc/meminfo ]; then
  sed -n 's/^MemTotal:/memory_kib=/p; s/^MemAvailable:/available_kib=/p' /proc/meminfo
  sed -n -e '/^model name/{s/^[^:]*:/cpu_model=/p;q;}' -e 's/^Model[^:]*:/cpu_model=/p' /proc/cpuinfo
  sed 's/^/uptime=/' /proc/uptime
else
  say os "$(sw_vers -productName)" "$(sw_vers -productVersion)"
  say cpu_model "$(sysctl -n machdep.cpu.brand_string || sysctl -n hw.model)"
  for key in memsize physmem64 physmem; do say memory_bytes "$(sysctl -n hw.$key)"; done
  say booted "$(sysctl -n kern.boottime)"
  say now "$(date +%s)"
fi
"""
_LONGEST_FACT = 200


def _disk(line: str) -> dict[str, int]:
    """From `df -Pk`. On BSD, what is available goes below zero once the reserve is in use."""
    found = re.search(r" (\d{1,15}) (\d{1,15}) (-?\d{1,15}) \d+%", line)
    sizes = [max(0, int(kib)) * 1024 for kib in found.groups()] if found else []
    return dict(zip(("disk_bytes", "disk_used_bytes", "disk_available_bytes"), sizes, strict=False))


def parse(output: str) -> dict[str, Any]:
    """The script's output as fields of `Facts`."""
    said: dict[str, str] = {}
    for line in output.splitlines():
        name, _, value = line.partition("=")
        if value := " ".join(value.split()).strip("\"'")[:_LONGEST_FACT]:
            said.setdefault(name, value)

    def number(name: str, unit: int = 1, pattern: str = r"^(\d{1,15})\b") -> int | None:
        found = re.search(pattern, said.get(name, ""))
        return int(found[1]) * unit if found else None

    uptime, now, booted = number("uptime"), number("now"), number("booted", 1, r"^(?:\{ sec = )?(\d{1,15})\b")
    return {
        **{name: said.get(name) for name in ("hostname", "kernel", "architecture", "cpu_model")},
        "os": said.get("os") or said.get("kernel"),
        "cpu_count": number("cpu_count"),
        "memory_bytes": number("memory_kib", 1024) or number("memory_bytes"),
        "memory_available_bytes": number("available_kib", 1024),
        **_disk(said.get("disk", "")),
        "uptime_seconds": now - booted if uptime is None and now and booted else uptime,
        "ripgrep": "ripgrep" in said,
    }


async def ask(host: Host, timeout_ms: int) -> Facts:
    asking = capture(host, Command(_SCRIPT, "/", posix=True), timeout_ms=timeout_ms, max_bytes=65_536)
    done, gaps = await asyncio.gather(asking, sandbox.gaps_in(host, Walls(None, offline=True), timeout_ms))
    if done.timed_out:
        raise ConnectError(
            f"{host.name} did not give its facts within {timeout_ms} ms. Raise probe_timeout_ms.",
            FailureKind.TIMEOUT,
        )
    return Facts(
        checked_at=status.now(), driver=host.login.driver, sandbox_gaps=gaps, **parse(done.stdout.text)
    )
