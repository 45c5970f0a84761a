"""The `ssh` command line: the user's own configuration, less what only suits a person at a terminal."""

import asyncio
import math
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE

from farhand.errors import ConnectError, FailureKind, InputError
from farhand.settings import Settings
from farhand.ssh import askpass, control_socket, failures, openssh, stderr, tailscale
from farhand.ssh.destination import MOST_JUMPS, Destination, jump_destination, only_an_alias
from farhand.ssh.openssh import Resolved, client
from farhand.ssh.passwords import Passwords
from farhand.text import visible

__all__ = ["Invocation", "resolve", "signing_in", "unattended"]

_ALWAYS = {
    "RemoteCommand": "none",
    "RequestTTY": "no",
    "ClearAllForwardings": "yes",
    "PermitLocalCommand": "no",
    "ForwardX11": "no",
    "EscapeChar": "none",
    "LogLevel": "INFO",  # anything quieter hides why a login failed
    "ServerAliveInterval": "5",
    "ServerAliveCountMax": "4",
}
# OpenSSH before 8.7 rejects these names, so each is passed only if `ssh -G` lists it.
_WHERE_KNOWN = {"SessionType": "default", "StdinNull": "no", "ForkAfterAuthentication": "no"}
_WITH_PASSWORD = {
    "BatchMode": "no",
    "NumberOfPasswordPrompts": "1",
    "PasswordAuthentication": "yes",
    "PreferredAuthentications": "gssapi-with-mic,publickey,password,keyboard-interactive",
}


@dataclass(frozen=True)
class Invocation:
    argv: list[str]
    env: dict[str, str]
    address: str
    login_seconds: float
    """How long the whole login may take."""
    entrance: str
    """Equal for two logins that reach the same sshd first, as far as can be told."""
    is_proxied: bool = False
    with_password: bool = False
    master: str | None = None
    """The socket of a connection that is already open, if it will try one."""


async def resolve(destination: Destination, settings: Settings) -> Resolved:
    try:
        process = await asyncio.create_subprocess_exec(
            *openssh.query(destination, settings), stdin=DEVNULL, stdout=PIPE, stderr=PIPE
        )
    except OSError as error:
        raise failures.not_started(destination, error) from None
    try:
        async with asyncio.timeout(settings.connect_timeout_ms / 1000):
            output, errors = await process.communicate()
    except TimeoutError:
        raise failures.slow_config(destination) from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    return openssh.answer(destination, process.returncode, output, errors)


async def _hops(resolved: Resolved, settings: Settings) -> list[Resolved]:
    """The destination, then the jump hosts that lead to it. The last is the one that ssh dials."""
    hops = [resolved]
    with suppress(InputError):  # a jump that only ssh can read
        while "proxyjump" in hops[-1] and len(hops) <= MOST_JUMPS:
            hops.append(await resolve(jump_destination(hops[-1]["proxyjump"].split(",")[0]), settings))
    return hops


def _entrance(hops: list[Resolved]) -> str:
    """Any two ProxyCommands may lead through one machine."""
    return "a proxy" if openssh.is_proxied(hops[-1]) else f"{hops[-1]['hostname']} {hops[-1]['port']}"


def _login_seconds(hops: list[Resolved], settings: Settings) -> float:
    """`ConnectTimeout` covers only the way to a server, so the default time for the rest is added to it."""
    seconds = settings.connect_timeout_ms / 1000
    if "connect_timeout_ms" in settings.model_fields_set:
        return seconds
    return seconds + max(
        int(value) if (value := hop.get("connecttimeout", "")).isdigit() else 0 for hop in hops
    )


async def _online_peer(
    destination: Destination, settings: Settings, resolved: Resolved
) -> tailscale.Peer | None:
    """The tailnet's machine that this leads to. Plain ssh does without the answer if Tailscale has none."""
    host, required = resolved.get("hostname", destination.host), destination.transport == "tailscale"
    if not required and (openssh.is_proxied(resolved) or not tailscale.is_tailnet(host)):
        return None
    try:
        peer = tailscale.find(await asyncio.to_thread(tailscale.peers, settings), host)
    except ConnectError as error:
        if not required:
            return None
        raise ConnectError(f"Cannot connect to {destination.name}: {error}", error.kind, error.fix) from None
    if peer and not peer.online:
        since = f", last seen {peer.last_seen}" if peer.last_seen else ""
        raise ConnectError(
            visible(f"Cannot connect to {destination.name}: the tailnet peer {peer.name} is offline{since}.")
            + " Start it, or start Tailscale on it.",
            FailureKind.OFFLINE,
        )
    return peer


def _argv(
    destination: Destination, settings: Settings, resolved: Resolved, options: dict[str, str], command: str
) -> list[str]:
    """Our options come before the server's own, because ssh keeps the first value it is given."""
    strict = resolved.get("stricthostkeychecking") in ("true", "yes")
    options = {
        **_ALWAYS,
        **{name: value for name, value in _WHERE_KNOWN.items() if name.lower() in resolved},
        "StrictHostKeyChecking": "yes" if strict else settings.strict_host_key_checking,
        **options,
    }
    flags = [f"-o{name}={value}" for name, value in options.items()]
    flags += destination.arguments(settings.ssh_config_path)
    if destination.transport == "tailscale":
        # It takes the destination first and hands the rest to ssh, after host-key options of its own.
        login = f"{resolved['user']}@{destination.host}"
        return [tailscale.program(settings), "ssh", login, *flags, "--", command]
    return [client(), *flags, "--", destination.host, command]


def _sharing(resolved: Resolved, *, shared: bool) -> tuple[dict[str, str], str | None]:
    """Use an open master, ours before the user's, but never become theirs: it would outlive us."""
    if os.name == "nt":  # whose ssh has no masters, and fails if a config from elsewhere names one
        return {"ControlPath": "none"} if "controlpath" in resolved else {}, None
    if shared:
        if control_socket.is_open(socket := control_socket.socket_path(resolved)):
            return {"ControlMaster": "no", "ControlPath": str(socket)}, str(socket)
        if os.path.exists(resolved.get("controlpath", "")):
            return {"ControlMaster": "no"}, resolved["controlpath"]
    # Even with nothing there, ssh gives up on a ControlPath that is too long for a socket.
    return {"ControlMaster": "no", "ControlPath": "none"}, None


def _login(destination: Destination, resolved: Resolved, peer: tailscale.Peer | None) -> askpass.Login:
    host = peer.host if peer and destination.transport == "tailscale" else resolved["hostname"]
    return askpass.Login(
        alias=destination.name,
        route=openssh.route(resolved),
        user=resolved["user"],
        host=resolved.get("hostkeyalias", host),
        proxied=openssh.is_proxied(resolved),
        nonce=secrets.token_hex(8),
    )


async def unattended(
    destination: Destination,
    settings: Settings,
    command: str,
    *,
    shared: bool = True,
    terminal: bool = False,
    if_alone: dict[str, str] | None = None,
) -> Invocation:
    """Run `command` without ever prompting. With `shared` off, no existing connection is reused.

    `if_alone` holds more options, for when none is.
    Start it as the leader of a new session: that is how its prompts are told from a jump host's.
    """
    resolved = await resolve(destination, settings)
    if not openssh.is_proxied(resolved) and (problem := only_an_alias(resolved["hostname"])):
        raise ConnectError(f"Cannot connect to {destination.name}: {problem}", FailureKind.CONFIG)
    peer = await _online_peer(destination, settings, resolved)
    hops = await _hops(resolved, settings)
    seconds = _login_seconds(hops, settings)
    options, master = _sharing(resolved, shared=shared)
    options |= {} if master else if_alone or {}
    options["ConnectTimeout"] = str(math.ceil(seconds))
    if with_password := Passwords.load().of(destination) is not None:
        options |= _WITH_PASSWORD
        env = askpass.environment(_login(destination, resolved, peer))
    else:
        options |= {"BatchMode": "yes"}
        env = {"SSH_ASKPASS_REQUIRE": "never"}  # BatchMode does not reach a jump host's ssh; this does
    if terminal:
        options["RequestTTY"] = "force"
    elif "logverbose" in resolved:  # from OpenSSH 8.5
        options["LogVerbose"] = stderr.TRACE_AUTHENTICATION
    return Invocation(
        _argv(destination, settings, resolved, options, command),
        {**os.environ, **env},
        openssh.address(resolved),
        login_seconds=seconds,
        entrance=_entrance(hops),
        is_proxied=openssh.is_proxied(resolved),
        with_password=with_password,
        master=master,
    )


async def signing_in(
    destination: Destination, settings: Settings, resolved: Resolved
) -> tuple[list[str], askpass.Login]:
    """Let a person answer ssh's prompts, then leave the connection open in the background."""
    peer = await _online_peer(destination, settings, resolved)
    options = {
        "BatchMode": "no",
        "ControlMaster": "yes",
        "ControlPath": str(control_socket.prepare(resolved)),
        "ControlPersist": f"{control_socket.IDLE_HOURS}h",
    }
    if not openssh.is_proxied(resolved):  # a proxy may wait for the person, and that time would count
        options["ConnectTimeout"] = str(math.ceil(_login_seconds([resolved], settings)))
    if settings.strict_host_key_checking == "yes" and resolved.get("stricthostkeychecking") == "ask":
        options["StrictHostKeyChecking"] = "ask"  # a person is here to compare the fingerprint
    return _argv(destination, settings, resolved, options, "exit"), _login(destination, resolved, peer)
