"""What ssh's complaints mean, and what to do about each."""

import re
import shlex
import sys
from typing import NamedTuple

from farhand.errors import ConnectError
from farhand.ssh.destination import Destination
from farhand.text import visible


class _Failure(NamedTuple):
    kind: str
    pattern: str
    advice: str
    fix: str | None = None


# The first row that matches wins. `{match}` is the pattern's first group.
_FAILURES = (
    _Failure(
        "sign-in",
        r"To authenticate, visit:\s*(https://\S+)\s",
        "Tailscale wants you to sign in. Open this address, then try again:",
        "{match}",
    ),
    _Failure(
        "host-key-changed",
        r"(?s)REMOTE HOST IDENTIFICATION HAS CHANGED(?:.*?(ssh-keygen -f [^\r\n]+))?.*verification failed",
        "its host key has changed, which can mean that someone is intercepting the connection. "
        "If you know that the server was reinstalled, forget the old key:",
        "{forget_key}",
    ),
    _Failure(
        "host-key-unknown",
        r"Host key verification failed",
        "its host key is not in known_hosts. Check its fingerprint and accept it once with:",
        "{ssh}",
    ),
    _Failure(
        "second-factor",
        r"partial success|Permission denied \(keyboard-interactive\)",
        "it asks for a second factor, which only a person can give. Sign in once at a terminal:",
        "farhand connect {name}",
    ),
    _Failure(
        "key-rejected",
        r"Permission denied \(|Too many authentication failures",
        "it accepted no key. If your key has a passphrase or the server wants a second factor, run "
        "`ssh-add` or `farhand connect {name}`. Otherwise install your key:",
        "{copy_key}",
    ),
    _Failure(
        "unknown-name",
        r"Could not resolve hostname ([^\s:]+)",
        "the name {match} is not known. Check its spelling, your DNS and your VPN.",
    ),
    _Failure(
        "refused",
        r"Connection refused",
        "the connection was refused. Check the port, and that sshd is running there.",
    ),
    _Failure(
        "timeout",
        r"timed out",
        "the connection timed out. Check that it is up and that no firewall is in the way, "
        "or raise connect_timeout_ms.",
    ),
    _Failure(
        "unreachable",
        r"No route to host|Network is unreachable",
        "there is no route to it. Check your network and your VPN.",
    ),
    _Failure(
        "windows",
        r"is not recognized as|CommandNotFoundException|n'est pas reconnu",
        "it runs Windows, and Farhand needs a POSIX shell. Register an sshd that runs inside WSL instead.",
    ),
)


def last_words(stderr: str) -> str:
    lines = [line.strip() for line in stderr.splitlines() if line.strip()]
    return visible(" ".join(lines[-3:])[-500:])


def _command_line(program: str, destination: Destination) -> str:
    arguments = ["-i", destination.identity] if destination.identity else []
    arguments += ["-p", str(destination.port)] if destination.port else []
    return shlex.join([program, *arguments, destination.login])


def needs_a_person(stderr: str) -> bool:
    """Whether ssh is waiting for something that will not come while we wait."""
    return re.search(_FAILURES[0].pattern, stderr) is not None


def explain(destination: Destination, stderr: str) -> ConnectError:
    opening = f"Cannot connect to {destination.name} ({destination.address}):"
    for failure in _FAILURES:
        if not (found := re.search(failure.pattern, stderr)):
            continue
        match = visible(found[1] or "") if found.groups() else ""
        words = {
            "match": match,
            "name": shlex.quote(destination.name),
            "ssh": _command_line("ssh", destination),
            "copy_key": _command_line("ssh-copy-id", destination),
            "forget_key": match or f"ssh-keygen -R {shlex.quote(destination.host)}",
        }
        fix = failure.fix and failure.fix.format(**words)
        message = f"{opening} {failure.advice.format(**words)}" + (f"\n  {fix}" if fix else "")
        return ConnectError(message, failure.kind, fix)
    detail = last_words(stderr) or "the session ended before a shell started"
    check = _command_line("ssh", destination)
    return ConnectError(f"{opening} {detail}\nCheck that `{check}` gives you a shell.", "other")


def no_client() -> ConnectError:
    fix = {
        "win32": "Add-WindowsCapability -Online -Name OpenSSH.Client~~~~0.0.1.0",
        "darwin": "brew install openssh",
    }.get(sys.platform, "sudo apt install openssh-client")
    return ConnectError(f"There is no `ssh` on PATH. Install the OpenSSH client:\n  {fix}", "no-client", fix)
