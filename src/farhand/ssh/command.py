"""The `ssh` command line: the user's own configuration, less what only suits a person at a terminal."""

import asyncio
import math
import os
import secrets
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE

from farhand.errors import ConnectError
from farhand.settings import Settings
from farhand.ssh import askpass, openssh, signin, tailscale
from farhand.ssh.destination import Destination
from farhand.ssh.openssh import Resolved, client
from farhand.ssh.passwords import Passwords
from farhand.text import visible

__all__ = ["Invocation", "client", "resolve", "signing_in", "unattended"]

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
    with_password: bool = False
    through_master: bool = False
    """Whether it will try a connection that is already open."""


async def resolve(destination: Destination, settings: Settings) -> Resolved:
    process = await asyncio.create_subprocess_exec(
        *openssh.query(destination, settings), stdin=DEVNULL, stdout=PIPE, stderr=PIPE
    )
    try:
        output, errors = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    return openssh.answer(destination, process.returncode, output, errors)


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
            "offline",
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
        "ConnectTimeout": str(math.ceil(settings.connect_timeout_ms / 1000)),
        **options,
    }
    flags = [f"-o{name}={value}" for name, value in options.items()]
    flags += destination.arguments(settings.ssh_config_path)
    if destination.transport == "tailscale":
        # It takes the destination first and hands the rest to ssh, after host-key options of its own.
        login = f"{resolved['user']}@{destination.host}"
        return [tailscale.program(settings), "ssh", login, *flags, "--", command]
    return [client(), *flags, "--", destination.host, command]


def _sharing(resolved: Resolved, *, shared: bool) -> tuple[dict[str, str], bool]:
    """Use an open master, ours before the user's, but never become one: it would outlive us."""
    if os.name == "nt":  # whose ssh has no masters, and fails if a config from elsewhere names one
        return {"ControlPath": "none"} if "controlpath" in resolved else {}, False
    if shared:
        if signin.is_open(socket := signin.socket_path(resolved)):
            return {"ControlMaster": "no", "ControlPath": str(socket)}, True
        if os.path.exists(resolved.get("controlpath", "")):
            return {"ControlMaster": "no"}, True
    # Even with nothing there, ssh gives up on a ControlPath that is too long for a socket.
    return {"ControlMaster": "no", "ControlPath": "none"}, False


async def unattended(
    destination: Destination, settings: Settings, command: str, *, shared: bool = True, terminal: bool = False
) -> Invocation:
    """Run `command` without ever prompting. With `shared` off, no existing connection is reused.

    Start it as the leader of a new session: that is how its prompts are told from a jump host's.
    """
    resolved = await resolve(destination, settings)
    peer = await _online_peer(destination, settings, resolved)
    options, through_master = _sharing(resolved, shared=shared)
    if with_password := Passwords.load().of(destination) is not None:
        host = peer.host if peer and destination.transport == "tailscale" else resolved["hostname"]
        login = askpass.Login(
            alias=destination.name,
            route=openssh.route(resolved),
            user=resolved["user"],
            host=resolved.get("hostkeyalias", host),
            proxied=openssh.is_proxied(resolved),
            nonce=secrets.token_hex(8),
        )
        options |= _WITH_PASSWORD
        env = askpass.environment(login)
    else:
        options |= {"BatchMode": "yes"}
        env = {"SSH_ASKPASS_REQUIRE": "never"}  # BatchMode does not reach a jump host's ssh; this does
    options |= {"RequestTTY": "force"} if terminal else {}
    argv = _argv(destination, settings, resolved, options, command)
    return Invocation(argv, {**os.environ, **env}, openssh.address(resolved), with_password, through_master)


async def signing_in(destination: Destination, settings: Settings, resolved: Resolved) -> list[str]:
    """Let a person answer ssh's prompts, then leave the connection open in the background."""
    await _online_peer(destination, settings, resolved)
    options = {
        "BatchMode": "no",
        "ControlMaster": "yes",
        "ControlPath": str(signin.prepare(resolved)),
        "ControlPersist": f"{signin.IDLE_HOURS}h",
    }
    if settings.strict_host_key_checking == "yes" and resolved.get("stricthostkeychecking") == "ask":
        options["StrictHostKeyChecking"] = "ask"  # a person is here to compare the fingerprint
    return _argv(destination, settings, resolved, options, "exit")
