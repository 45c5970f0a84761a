"""The user's `ssh`, and what it makes of a destination once it has read its own configuration."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Mapping

from farhand.errors import ConnectError, FailureKind
from farhand.settings import Settings
from farhand.ssh import failures, pasted_keys
from farhand.ssh.destination import Destination, format_address
from farhand.ssh.stderr import last_words
from farhand.text import visible

Resolved = Mapping[str, str]
"""ssh's options by lower-case name. A repeated one keeps its first value."""

_ROUTE = ("user", "hostname", "port", "hostkeyalias", "proxyjump", "proxycommand")

# ssh quotes in octal the bytes that an editor does not show.
_UNSEEN = {
    r"\357\273\277": " The file starts with a byte order mark. Save it as UTF-8 without one.",
    r"\377\376": " The file is UTF-16. Save it as UTF-8 without a byte order mark.",
    r"\302\240": " Replace the no-break space with an ordinary one.",
}
_KEY_IN_CONFIG = re.compile(r"(?m)^(.+?):? line \d+: .*(?:-----(?:begin|end)|b3blbnnzac1rzxktdje)")
"""ssh quotes each of its lines, in lower case, as an option that it does not know."""


def client() -> str:
    found = shutil.which("ssh")
    if found is None:
        raise failures.no_client()
    return found


def query(destination: Destination, settings: Settings) -> list[str]:
    """The command line that prints a destination's options and connects to nothing."""
    return [client(), "-G", *destination.arguments(settings.ssh_config_path), "--", destination.host]


def answer(destination: Destination, code: int | None, output: bytes, errors: bytes) -> Resolved:
    """What `query` printed, or its complaint as an error."""
    if code:
        said = errors.decode(errors="replace")
        detail = last_words(said)
        if key := _KEY_IN_CONFIG.search(said):
            detail = f"a private key itself is in {visible(key[1])}. {pasted_keys.ADVICE}"
        cause = next((advice for octal, advice in _UNSEEN.items() if octal.encode() in errors), "")
        message = f"ssh cannot use its configuration for {destination.name}: {detail.rstrip('.')}.{cause}"
        raise ConnectError(message, FailureKind.CONFIG)
    pairs = (line.partition(" ") for line in reversed(os.fsdecode(output).splitlines()))
    return {name: value for name, _, value in pairs}


def resolve(destination: Destination, settings: Settings) -> Resolved:
    """It blocks, usually for a few milliseconds."""
    try:
        done = subprocess.run(
            query(destination, settings),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=settings.connect_timeout_ms / 1000,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise failures.slow_config(destination) from None
    return answer(destination, done.returncode, done.stdout, done.stderr)


def is_proxied(resolved: Resolved) -> bool:
    return "proxyjump" in resolved or "proxycommand" in resolved


def address(resolved: Resolved) -> str:
    """The account and the machine that ssh will try."""
    return format_address(resolved["user"], resolved["hostname"], int(resolved["port"]))


def route(resolved: Resolved) -> str:
    """A digest that changes with the account, the machine or the way to it."""
    return hashlib.sha256(ascii([resolved.get(name) for name in _ROUTE]).encode()).hexdigest()
