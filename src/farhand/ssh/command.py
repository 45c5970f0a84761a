"""The `ssh` command line: the user's own configuration, less what only suits a person at a terminal."""

import asyncio
import math
import os
import shutil
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE

from farhand.errors import ConnectError
from farhand.settings import Settings
from farhand.ssh import failures, signin
from farhand.ssh.destination import Destination

_ALWAYS = {
    "RemoteCommand": "none",
    "ClearAllForwardings": "yes",
    "PermitLocalCommand": "no",
    "ForwardX11": "no",
    "LogLevel": "INFO",  # anything quieter hides why a login failed
    "ServerAliveInterval": "5",
    "ServerAliveCountMax": "4",
}
# OpenSSH before 8.7 rejects these names, so each is passed only if `ssh -G` lists it.
_WHERE_KNOWN = {"SessionType": "default", "StdinNull": "no", "ForkAfterAuthentication": "no"}


@dataclass(frozen=True)
class Invocation:
    argv: list[str]
    env: dict[str, str]


def client() -> str:
    path = shutil.which("ssh")
    if path is None:
        raise failures.no_client()
    return path


def _flags(options: dict[str, str]) -> list[str]:
    return [f"-o{name}={value}" for name, value in options.items()]


def _route(destination: Destination, settings: Settings) -> list[str]:
    """The arguments that choose the machine and the login. ssh keeps the first value it is given."""
    arguments = [f"-o{option}" for option in destination.options]
    for flag, path in (("-F", settings.ssh_config_path), ("-i", destination.identity)):
        if path:
            arguments += [flag, os.path.expanduser(path)]
    if destination.port:
        arguments += ["-p", str(destination.port)]
    if destination.user:
        arguments += ["-l", destination.user]
    return [*arguments, "--", destination.host]


async def resolve(destination: Destination, settings: Settings) -> dict[str, str]:
    """The options as ssh itself resolves them, by lower-case name. A repeated one keeps its first value."""
    process = await asyncio.create_subprocess_exec(
        client(), "-G", *_route(destination, settings), stdin=DEVNULL, stdout=PIPE, stderr=PIPE
    )
    try:
        output, errors = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        detail = failures.last_words(errors.decode(errors="replace"))
        raise ConnectError(f"ssh cannot use its configuration for {destination.name}: {detail}", "config")
    pairs = (line.partition(" ") for line in reversed(output.decode(errors="replace").splitlines()))
    return {name: value for name, _, value in pairs}


async def _common_options(destination: Destination, settings: Settings) -> dict[str, str]:
    resolved = await resolve(destination, settings)
    strict = resolved.get("stricthostkeychecking") in ("true", "yes")
    return {
        **_ALWAYS,
        **{name: value for name, value in _WHERE_KNOWN.items() if name.lower() in resolved},
        "StrictHostKeyChecking": "yes" if strict else settings.strict_host_key_checking,
        "ConnectTimeout": str(math.ceil(settings.connect_timeout_ms / 1000)),
    }


def _sharing_options(destination: Destination, *, shared: bool) -> dict[str, str]:
    """Use an open master, ours before the user's, but never become one: it would outlive us."""
    if os.name == "nt":
        return {}
    if not shared:
        return {"ControlMaster": "no", "ControlPath": "none"}
    socket = signin.socket_path(destination)
    return {"ControlMaster": "no", **({"ControlPath": str(socket)} if signin.is_open(socket) else {})}


async def unattended(
    destination: Destination, settings: Settings, command: str, *, shared: bool = True, terminal: bool = False
) -> Invocation:
    """Run `command` without ever prompting. With `shared` off, no existing connection is reused."""
    options = await _common_options(destination, settings)
    options |= {"BatchMode": "yes", **_sharing_options(destination, shared=shared)}
    argv = [client(), "-tt" if terminal else "-T", *_flags(options), *_route(destination, settings), command]
    # BatchMode does not reach a jump host's ssh; the environment does.
    return Invocation(argv, {**os.environ, "SSH_ASKPASS_REQUIRE": "never"})


async def signing_in(destination: Destination, settings: Settings) -> Invocation:
    """Let a person answer ssh's prompts, then leave the connection open in the background."""
    options = await _common_options(destination, settings)
    options |= {
        "BatchMode": "no",
        "ControlMaster": "yes",
        "ControlPath": str(signin.prepare(destination)),
        "ControlPersist": signin.IDLE_LIFETIME,
    }
    argv = [client(), "-T", *_flags(options), *_route(destination, settings), "exit"]
    return Invocation(argv, dict(os.environ))
