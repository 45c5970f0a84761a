"""The machines on the user's tailnet, from `tailscale status --json`."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from typing import Any

from farhand.errors import ConnectError, FailureKind
from farhand.settings import Settings
from farhand.ssh.destination import is_tailnet
from farhand.ssh.stderr import last_words
from farhand.text import visible

__all__ = ["Peer", "find", "is_tailnet", "peers", "program"]

_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Peer:
    name: str
    """The first label of its MagicDNS name."""
    host: str
    """What to register: its full MagicDNS name, or its address where it has none."""
    addresses: tuple[str, ...]
    os: str
    online: bool
    tailscale_ssh: bool
    last_seen: str | None
    """Of an offline peer, in ISO 8601."""


def program(settings: Settings) -> str:
    found = shutil.which(os.path.expanduser(settings.tailscale_bin))
    if found is None:
        raise ConnectError(
            f"Tailscale is not installed: there is no {settings.tailscale_bin!r}. "
            "Install it, or set tailscale_bin to its path.",
            FailureKind.NO_TAILSCALE,
        )
    return found


def _peer(node: dict[str, Any]) -> Peer:
    dns_name = (node.get("DNSName") or "").rstrip(".")
    addresses = tuple(node.get("TailscaleIPs") or ())
    online, last_seen = bool(node.get("Online")), node.get("LastSeen") or "0001"
    return Peer(
        name=dns_name.partition(".")[0] or node.get("HostName") or "",
        host=dns_name or next(iter(addresses), ""),
        addresses=addresses,
        os=node.get("OS") or "",
        online=online,
        tailscale_ssh=bool(node.get("sshHostKeys")),  # only a node that runs Tailscale SSH advertises them
        last_seen=None if online or last_seen.startswith("0001") else last_seen,  # Go's zero time
    )


def _check_running(status: dict[str, Any]) -> None:
    if (state := status.get("BackendState", "Running")) == "Running":
        return
    if url := visible(status.get("AuthURL") or ""):
        raise ConnectError(f"Tailscale is signed out. Sign in at:\n  {url}", FailureKind.SIGN_IN, url)
    message = f"Tailscale is not connected (its state is {visible(state)}). Start it:\n  tailscale up"
    raise ConnectError(message, FailureKind.TAILSCALE, "tailscale up")


def peers(settings: Settings) -> list[Peer]:
    """The other machines, by name. It blocks. Without Tailscale the error's kind is `no-tailscale`."""
    try:
        done = subprocess.run(
            [program(settings), "status", "--json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ConnectError(f"`tailscale status` did not answer: {error}", FailureKind.TAILSCALE) from None
    try:
        status = json.loads(done.stdout)
        _check_running(status)
        found = [_peer(node) for node in (status.get("Peer") or {}).values() if not node.get("ShareeNode")]
    except (ValueError, TypeError, AttributeError):
        said = last_words(done.stderr.decode(errors="replace")) or "its answer is not the JSON expected"
        raise ConnectError(f"`tailscale status` failed: {said}", FailureKind.TAILSCALE) from None
    return sorted(found, key=lambda peer: peer.name)


def find(among: list[Peer], host: str) -> Peer | None:
    """The peer that `tailscale ssh` takes `host` for."""
    host = host.lower().rstrip(".")
    return next((peer for peer in among if host in (peer.name, peer.host, *peer.addresses)), None)
