"""What ssh's complaints mean, and what to do about each."""

import re
import shlex
import sys
from typing import NamedTuple

from farhand.errors import ConnectError
from farhand.settings import Settings
from farhand.ssh.destination import Destination
from farhand.text import visible


class _Failure(NamedTuple):
    kind: str
    pattern: str
    advice: str
    fix: str | None = None
    only: str | None = None
    """The row applies only to a login by `password` or by `tailscale`."""


_CONNECT = "farhand connect {name}"
_NEW_PASSWORD = "farhand server edit {name} --password"

# The first row that matches wins. `{match}` is the pattern's first group.
_FAILURES = (
    _Failure(
        "sign-in",
        r"To authenticate, visit:\s*(https?://\S+)\s",
        "Tailscale SSH wants you to sign in. Open this address and try again, or run "
        "`farhand connect {name}`, which waits while you do:",
        "{match}",
    ),
    _Failure(
        "host-key-unknown",
        r"Host key verification failed",
        "`tailscale ssh` trusts only the host keys that Tailscale SSH advertises, and this is not one. "
        "Run `tailscale set --ssh` there, or use plain ssh:",
        "farhand server edit {name} --no-tailscale",
        only="tailscale",
    ),
    _Failure(
        "host-key-changed",
        r"(?s)IDENTIFICATION HAS CHANGED.*Host key for (\S+) has changed.*verification failed",
        "the host key of {match} has changed, which can mean that someone is intercepting the connection. "
        "If you know that the server was reinstalled, forget the old key:",
        "{forget_key}",
    ),
    _Failure(
        "jump",
        r"farhand-askpass: jump",
        "its jump host asks for a password or a code, and the stored password is not for that host. "
        "Install your key there, or sign in once at a terminal:",
        _CONNECT,
    ),
    _Failure(
        "jump",
        r"(?m)^((?:\S+: Permission denied \(|Host key verification|ssh: connect to|ssh: Could not).*?)\r?$"
        r"[\s\S]*(?:kex_exchange_identification|UNKNOWN port 65535)",
        'its jump host failed with "{match}" Try it at a terminal, where you can answer its questions:',
        _CONNECT,
    ),
    _Failure(
        "host-key-unknown",
        r"Host key verification failed",
        "its host key is not in known_hosts. Check its fingerprint and accept it once with:",
        "{ask_key}",
    ),
    _Failure(
        "password",
        r"farhand-askpass: moved",
        "it now leads elsewhere than when its password was stored, so the password was not sent. "
        "If that is intended, type it again:",
        _NEW_PASSWORD,
    ),
    _Failure(
        "password",
        r"farhand-askpass: locked",
        "the keyring did not give its password. Unlock the keyring, or type the password again:",
        _NEW_PASSWORD,
    ),
    _Failure(
        "password",
        r"farhand-askpass: rejected|Permission denied \([^)]*(?:password|keyboard-interactive)",
        "it did not accept the stored password. Type it again:",
        _NEW_PASSWORD,
        only="password",
    ),
    _Failure(
        "second-factor",
        r"farhand-askpass: person|Permission denied \((?:password|keyboard-interactive|,)+\)",
        "it asks for a second factor or a password, which only a person can give. Store a password with "
        "`farhand server edit {name} --password`, or sign in once at a terminal:",
        _CONNECT,
    ),
    _Failure(
        "key-unusable",
        r"(?s)Identity file ([^\n]+) not accessible.*Permission denied \(",
        "its key file {match} cannot be read. Name the right one:",
        "farhand server edit {name} --identity FILE",
    ),
    _Failure(
        "key-unusable",
        r"(?s)Permissions \d+ for '([^\n]+)' are too open.*Permission denied \(",
        "ssh ignores its key file because others can read it. Make it private:",
        "chmod 600 {quoted_match}",
    ),
    _Failure(
        "key-rejected",
        r"Too many authentication failures",
        "it gave up after too many wrong keys, probably your agent's. Offer only the right one:",
        "farhand server edit {name} --identity FILE --option IdentitiesOnly=yes",
    ),
    _Failure(
        "key-rejected",
        r"Permission denied \(",
        "it accepted no key. If your key has a passphrase, run `ssh-add` or `farhand connect {name}`. "
        "Otherwise install your key:",
        "{copy_key}",
    ),
    _Failure(
        "unknown-name",
        r"Could not resolve hostname (\S+): ",
        "the name {match} is not known. Check its spelling, your DNS and your VPN.",
    ),
    _Failure(
        "refused",
        r"Connection refused",
        "the connection was refused. Check the port, and that sshd is running there.",
    ),
    _Failure(
        "unreachable",
        r"No route to host|Network is unreachable",
        "there is no route to it. Check your network and your VPN.",
    ),
    _Failure(
        "windows",
        # cmd.exe and PowerShell quote the first word of our command, whatever their language.
        r"""is not recognized as|CommandNotFoundException|(?m:^(?:Der Befehl |El comando )?['"]exec['"] )""",
        "it runs Windows, and Farhand needs a POSIX shell. Register an sshd that runs inside WSL instead.",
    ),
    _Failure(
        "timeout",
        r"timed out",
        "the connection timed out. Check that it is up and that no firewall is in the way, "
        "or raise connect_timeout_ms.",
    ),
)


def last_words(stderr: str) -> str:
    lines = [line.strip() for line in stderr.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("Warning: Permanently added")]
    return visible(" ".join(lines[-3:])[-500:])


def needs_a_person(stderr: str) -> bool:
    """Whether ssh is waiting for something that will not come while we wait."""
    return re.search(_FAILURES[0].pattern, stderr) is not None


def _forget_key(stderr: str, host: str) -> str:
    """Built here, not copied from ssh's advice: a server's banner could imitate that."""
    offending = re.search(r"Offending \S+ key in (.+):\d+", stderr)
    return shlex.join(["ssh-keygen", *(["-f", offending[1]] if offending else []), "-R", host])


def explain(
    destination: Destination, stderr: str, settings: Settings | None = None, *, with_password: bool = False
) -> ConnectError:
    where = "" if destination.address == destination.name else f" ({destination.address})"
    opening = f"Cannot connect to {destination.name}{where}:"
    config_path = settings.ssh_config_path if settings else None
    arguments = shlex.join([*destination.arguments(config_path, with_user=False), destination.login])
    applicable = (None, destination.transport, "password" if with_password else None)
    for failure in _FAILURES:
        if failure.only not in applicable or not (found := re.search(failure.pattern, stderr)):
            continue
        match = visible(found[1]) if found.groups() else ""
        words = {
            "match": match,
            "quoted_match": shlex.quote(match),
            "name": shlex.quote(destination.name),
            "ask_key": f"ssh -o StrictHostKeyChecking=ask {arguments} exit",
            "copy_key": f"ssh-copy-id {arguments}",
            "forget_key": visible(_forget_key(stderr, match)),
        }
        fix = failure.fix and failure.fix.format(**words)
        message = f"{opening} {failure.advice.format(**words)}" + (f"\n  {fix}" if fix else "")
        return ConnectError(message, failure.kind, fix)
    detail = last_words(stderr) or "the session ended before a shell started."
    return ConnectError(f"{opening} {detail}\nCheck that `ssh {arguments}` gives you a shell.", "other")


def no_client() -> ConnectError:
    fix = {
        "win32": "Add-WindowsCapability -Online -Name OpenSSH.Client~~~~0.0.1.0",
        "darwin": "brew install openssh",
    }.get(sys.platform, "sudo apt install openssh-client")
    return ConnectError(f"There is no `ssh` on PATH. Install the OpenSSH client:\n  {fix}", "no-client", fix)
