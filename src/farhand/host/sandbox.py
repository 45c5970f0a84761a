"""The near side of `python/sandbox.py`: learning what a server can enforce."""

import json
from dataclasses import asdict

from farhand.errors import ConnectError, FailureKind
from farhand.host import payloads
from farhand.host.capture import capture
from farhand.host.protocol import Command, Host, Walls

MODULES = ("kernel", "landlock", "seccomp", "layout", "sandbox")


def confiner_variables(host: Host, walls: Walls) -> dict[str, str]:
    """What `python/confiner.py` is started with."""
    return {
        "FARHAND_PYTHON": str(host.login.python),
        "FARHAND_WALLS": json.dumps(asdict(walls)),
        "FARHAND_CONFINER": payloads.python_script("farhand.host.python", *MODULES, "confiner"),
    }


async def gaps_in(host: Host, walls: Walls, timeout_ms: int) -> tuple[str, ...]:
    """What the server cannot enforce of these walls, found by putting a process inside them."""
    if not host.login.python:
        return ("driver",)
    script = 'exec "$FARHAND_PYTHON" -ISBc "$FARHAND_CONFINER"'
    command = Command(script, "/", confiner_variables(host, walls), posix=True)
    ran = await capture(host, command, timeout_ms=timeout_ms, max_bytes=4096)
    if ran.timed_out:
        raise ConnectError(
            f"{host.name} did not try the sandbox within {timeout_ms} ms. Raise probe_timeout_ms.",
            FailureKind.TIMEOUT,
        )
    *gaps, last = ran.stdout.text.split() or [""]
    return tuple(gaps) if last == "tried" else ("landlock",)  # a filter of the server's may have killed it
