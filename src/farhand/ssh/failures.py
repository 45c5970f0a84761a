"""What ssh's complaints mean, and what to do about each."""

import errno
import re
import shlex
import sys
from typing import NamedTuple

from farhand.errors import ConnectError, FailureKind
from farhand.settings import Settings
from farhand.ssh.destination import Destination
from farhand.ssh.stderr import TURNED_AWAY, last_words, shows_authentication, sign_in_address
from farhand.text import visible


class _Failure(NamedTuple):
    kind: FailureKind
    pattern: str
    advice: str
    fix: str | None = None
    only: str | None = None
    """The row applies only to a login by `password`, `tailscale` or `proxy`, or from a `darwin` client."""


TIMED_OUT = "The login timed out"
FLOODED = "The login does not stop printing"
"""What a channel adds to ssh's words, when it is the one that gives up."""

_CONNECT = "farhand connect {name}"
_NEW_PASSWORD = "farhand server edit {name} --password"

_TAILSCALE_SIGN_IN = _Failure(
    FailureKind.SIGN_IN,
    r"To authenticate, visit:\s*(https?://\S+)\s",
    "Tailscale SSH wants you to sign in. Open this address and try again, or run "
    "`farhand connect {name}`, which waits while you do:",
    "{match}",
)
_WINDOWS = _Failure(
    FailureKind.WINDOWS,
    # cmd.exe and PowerShell quote the first word of our command, whatever their language.
    r"""is not recognized as|CommandNotFoundException"""
    r"""|(?m:^(?:Der Befehl |El comando )?['"](?:exec|sh)['"] )""",
    "it runs Windows, and Farhand needs a POSIX shell. Register an sshd that runs inside WSL instead.",
)
_ABOUT_TIMING_OUT = re.compile(r"(?m)^(?:The login|ssh: connect to|Connection) .*timed out.*")
_SCRIPTS = "a login script there, such as ~/.bashrc or ~/.profile,"
_GUARD = "Run such a line only at a terminal, as in `[ -t 0 ] && exec tmux`."

# In each table, the first row that matches wins. `{match}` is the pattern's first group.
_AFTER_AUTHENTICATION = (
    _TAILSCALE_SIGN_IN,
    _WINDOWS,
    _Failure(
        FailureKind.LOGIN_SCRIPT,
        rf"{TIMED_OUT}\Z",
        f"it accepted the login, but its shell was not ready in time.{{said}} Probably {_SCRIPTS} "
        f"waits for input or starts another program. {_GUARD} "
        "If the script is only slow, raise connect_timeout_ms.",
    ),
    _Failure(FailureKind.LOGIN_SCRIPT, rf"{FLOODED}\Z", f"{_SCRIPTS} does not stop printing. {_GUARD}"),
    _Failure(
        FailureKind.OTHER,
        r"closed by remote host|client_loop: |Timeout, server \S+ not responding",
        "it accepted the login, and then the connection was lost.{said} Try again.",
    ),
    _Failure(
        FailureKind.LOGIN_SCRIPT,
        r"",
        "it accepted the login, but the session ended before its shell was ready.{said} "
        "Check that `{ssh}` gives you a shell. "
        f"If it does, {_SCRIPTS} exits, reads input or starts another program. {_GUARD}",
    ),
)
_BEFORE_AUTHENTICATION = (
    _TAILSCALE_SIGN_IN,
    _Failure(
        FailureKind.NO_CLIENT,
        r"command-line.*Bad configuration option: remotecommand",
        "your ssh is older than OpenSSH 7.6, which Farhand needs. Upgrade it.",
    ),
    _Failure(
        FailureKind.TAILSCALE,
        r"subcommand is not available on",
        "the App Store's Tailscale has no `tailscale ssh`. Plain ssh reaches the same machine:",
        "farhand server edit {name} --no-tailscale",
        only="tailscale",
    ),
    _Failure(
        FailureKind.HOST_KEY_UNKNOWN,
        r"Host key verification failed",
        "`tailscale ssh` trusts only the host keys that Tailscale SSH advertises, and this is not one. "
        "Run `tailscale set --ssh` there, or use plain ssh:",
        "farhand server edit {name} --no-tailscale",
        only="tailscale",
    ),
    _Failure(
        FailureKind.HOST_KEY_CHANGED,
        r"(?s)IDENTIFICATION HAS CHANGED.*Host key for (\S+) has changed.*verification failed",
        "the host key of {match} has changed, which can mean that someone is intercepting the connection. "
        "If you know that the server was reinstalled, forget the old key:",
        "{forget_key}",
    ),
    _Failure(
        FailureKind.JUMP,
        r"farhand-askpass: jump",
        "its jump host asks for a password or a code, and the stored password is not for that host. "
        "Install your key there, or sign in once at a terminal:",
        _CONNECT,
    ),
    _Failure(
        FailureKind.JUMP,
        r"(?m)^((?:\S+: Permission denied \(|Host key verification|ssh: connect to|ssh: Could not).*?)\r?$"
        r"[\s\S]*(?:kex_exchange_identification|UNKNOWN port 65535)",
        'its jump host failed with "{match}" Try it at a terminal, where you can answer its questions:',
        _CONNECT,
    ),
    _Failure(
        FailureKind.HOST_KEY_UNKNOWN,
        r"Host key verification failed",
        "its host key is not in known_hosts. Check its fingerprint and accept it once with:",
        "{ask_key}",
    ),
    _Failure(
        FailureKind.PASSWORD,
        r"farhand-askpass: moved",
        "it now leads elsewhere than when its password was stored, so the password was not sent. "
        "If that is intended, type it again:",
        _NEW_PASSWORD,
    ),
    _Failure(
        FailureKind.PASSWORD,
        r"farhand-askpass: locked",
        "the keyring did not give its password. Unlock the keyring, or type the password again:",
        _NEW_PASSWORD,
    ),
    _Failure(
        FailureKind.PASSWORD,
        r"farhand-askpass: rejected|Permission denied \([^)]*(?:password|keyboard-interactive)",
        "it did not accept the stored password. Type it again:",
        _NEW_PASSWORD,
        only="password",
    ),
    _Failure(
        FailureKind.SECOND_FACTOR,
        r"farhand-askpass: person ?([^\n]*)",
        'it asks "{match}", and the stored password answers only a plain question for the password. '
        "Sign in once at a terminal:",
        _CONNECT,
    ),
    _Failure(
        FailureKind.SECOND_FACTOR,
        r"Permission denied \((?:password|keyboard-interactive|,)+\)",
        "it asks for a second factor or a password, which only a person can give. Store a password with "
        "`farhand server edit {name} --password`, or sign in once at a terminal:",
        _CONNECT,
    ),
    _Failure(
        FailureKind.KEY_UNUSABLE,
        r"(?s)Identity file ([^\n]+) not accessible.*Permission denied \(",
        "its key file {match} cannot be read. Name the right one:",
        "farhand server edit {name} --identity FILE",
    ),
    _Failure(
        FailureKind.KEY_UNUSABLE,
        r"""(?s)Load key "([^\n]+)\.pub": .*Permission denied \(""",
        "its key file {match}.pub is the public half of a key, and ssh-agent gave "
        "no private half that it accepts. Name the private key:",
        "farhand server edit {name} --identity {quoted_match}",
    ),
    _Failure(
        FailureKind.KEY_UNUSABLE,
        r'(?s)Load key "([^\n]+?(?=": (?:invalid format|error in libcrypto))|[^\n]+\.ppk)"'
        r".*Permission denied \(",
        "its key file {match} is not a private key that ssh can read. It may be a public key, be in PuTTY's "
        "format, or have CRLF line ends. Repair it, or name the right one:",
        "farhand server edit {name} --identity FILE",
    ),
    _Failure(
        FailureKind.KEY_UNUSABLE,
        r"(?s)Permissions \d+ for '([^\n]+)' are too open.*Permission denied \(",
        "ssh ignores its key file because others can read it. Make it private:",
        "chmod 600 {quoted_match}",
    ),
    _Failure(
        FailureKind.KEY_REJECTED,
        r"Too many authentication failures",
        "it gave up after too many wrong keys, probably your agent's. Offer only the right one:",
        "farhand server edit {name} --identity FILE --option IdentitiesOnly=yes",
    ),
    _Failure(
        FailureKind.PASSWORD,
        r"Permission denied \(([^)]*)\)",
        "it does not take a password (it offers only {match}), so the stored one was not sent. "
        "Have your public key added to ~/.ssh/authorized_keys there, and name its private key:",
        "farhand server edit {name} --identity FILE",
        only="password",
    ),
    _Failure(
        FailureKind.KEY_REJECTED,
        r"Permission denied \(",
        "it accepted no key. If your key has a passphrase, run `ssh-add` or `farhand connect {name}`. "
        "Otherwise install your key:",
        "{copy_key}",
    ),
    _Failure(
        FailureKind.UNKNOWN_NAME,
        r"Could not resolve hostname (\S+): ",
        "the name {match} is not known. Check its spelling, your DNS and your VPN.",
    ),
    _Failure(
        FailureKind.REFUSED,
        r"Connection refused",
        "the connection was refused. Check the port, and that sshd is running there.",
    ),
    _Failure(
        FailureKind.UNREACHABLE,
        r"No route to host",
        "there is no route to it. From macOS 15, that is also how a program is kept off the local network: "
        "allow the one that started Farhand under System Settings > Privacy & Security > Local Network. "
        "Otherwise check your network and your VPN.",
        only="darwin",
    ),
    _Failure(
        FailureKind.UNREACHABLE,
        r"No route to host|Network is unreachable",
        "there is no route to it. Check your network and your VPN.",
    ),
    _WINDOWS,
    _Failure(
        FailureKind.SIGN_IN,
        r"https?://",
        "its proxy wants you to sign in.{said} Run `farhand connect {name}`, which waits while you do. "
        "The address that it gave, which may have expired, was:",
        "{sign_in}",
        only="proxy",
    ),
    _Failure(
        FailureKind.REFUSED,
        TURNED_AWAY.pattern,
        "the connection was closed before any login. sshd may be restarting or busy there, "
        "or may be turning this address away.",
    ),
    _Failure(
        FailureKind.TIMEOUT,
        r"timed out",
        "the connection timed out.{said} Check that it is up and that no firewall is in the way, "
        "or raise connect_timeout_ms.",
    ),
)


def needs_a_person(stderr: str) -> bool:
    """Whether ssh is waiting for something that will not come while we wait."""
    return re.search(_TAILSCALE_SIGN_IN.pattern, stderr) is not None


def _forget_key(stderr: str, host: str) -> str:
    """Built here, not copied from ssh's advice: a server's banner could imitate that."""
    offending = re.search(r"Offending \S+ key in (.+):\d+", stderr)
    return shlex.join(["ssh-keygen", *(["-f", offending[1]] if offending else []), "-R", host])


def explain(
    destination: Destination,
    stderr: str,
    settings: Settings | None = None,
    *,
    with_password: bool = False,
    proxied: bool = False,
    authenticated: bool = False,
) -> ConnectError:
    where = "" if destination.address == destination.name else f" ({destination.address})"
    opening = f"Cannot connect to {destination.name}{where}:"
    config_path = settings.ssh_config_path if settings else None
    arguments = shlex.join([*destination.arguments(config_path, with_user=False), destination.login])
    sign_in = sign_in_address(stderr) if proxied else None
    applicable = (
        None,
        destination.transport,
        sys.platform,
        with_password and "password",
        sign_in and "proxy",
    )
    # What a login script prints, such as "Connection refused", says nothing about the way to the server.
    failures = (
        _AFTER_AUTHENTICATION if authenticated or shows_authentication(stderr) else _BEFORE_AUTHENTICATION
    )
    said = last_words(_ABOUT_TIMING_OUT.sub("", stderr))
    for failure in failures:
        if failure.only not in applicable or not (found := re.search(failure.pattern, stderr)):
            continue
        match = visible(found[1]) if found.groups() else ""
        words = {
            "match": match,
            "said": said and f' The last thing printed was "{said}".',
            "sign_in": sign_in,
            "ssh": f"ssh {arguments}",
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
    return ConnectError(
        f"{opening} {detail}\nCheck that `ssh {arguments}` gives you a shell.", FailureKind.OTHER
    )


def after_silent_master(error: ConnectError) -> ConnectError:
    note = (
        "A connection that was already open was tried first, and started no shell in time: "
        "its link is dead, or a login script there hangs."
    )
    return ConnectError(f"{note}\n{error}", error.kind, error.fix)


def not_started(destination: Destination, error: OSError) -> ConnectError:
    advice = " Raise `ulimit -n`." if error.errno == errno.EMFILE else ""
    message = f"Cannot start ssh for {destination.name}: {error.strerror or error}.{advice}"
    return ConnectError(message, FailureKind.OTHER)


def slow_config(destination: Destination) -> ConnectError:
    message = (
        f"ssh did not finish reading its configuration for {destination.name}. Check its `Match exec` lines."
    )
    return ConnectError(message, FailureKind.CONFIG)


def no_client() -> ConnectError:
    fix = {
        "win32": "Add-WindowsCapability -Online -Name OpenSSH.Client~~~~0.0.1.0",
        "darwin": "brew install openssh",
    }.get(sys.platform, "sudo apt install openssh-client")
    return ConnectError(
        f"There is no `ssh` on PATH. Install the OpenSSH client:\n  {fix}", FailureKind.NO_CLIENT, fix
    )
