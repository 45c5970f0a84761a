"""A host of someone else's ssh config, as the fields of a server that reaches it without that config."""

import os
import shlex
from typing import Any

from farhand.errors import InputError
from farhand.settings import Settings
from farhand.ssh import openssh
from farhand.ssh.destination import MOST_JUMPS, Destination, format_address, jump_destination
from farhand.ssh.discovery import ConfigHost

_COPIED = {
    "ProxyCommand": None,
    "HostKeyAlias": None,
    "CertificateFile": None,
    "IdentityAgent": None,
    "IdentitiesOnly": "no",
    "ForwardAgent": "no",
}
"""The options that decide whether a login works, each with the value that ssh prints when it is unset."""
_COPIED_FOR_A_JUMP = ("IdentityFile", *_COPIED, "UserKnownHostsFile", "StrictHostKeyChecking")


def fields(host: ConfigHost, theirs: Settings, ours: Settings) -> dict[str, Any]:
    """`theirs` names the config that defines the host, and `ours` the one that ssh will be started with."""
    identity = host.resolved.get("identityfile")
    options = [
        f"{name}={value}"
        for name, unset in (*_COPIED.items(), ("ConnectTimeout", "none"))
        if (value := host.resolved.get(name.lower(), unset)) != unset
    ]
    if command := host.resolved.get("remotecommand"):  # never run, but its owner is told so
        options.append(f"RemoteCommand={command.replace('%', '%%')}")
    if jumps := host.resolved.get("proxyjump"):
        options.insert(0, _through(jumps.split(","), theirs, ours))
    return {
        "host": host.hostname,
        "port": host.port,
        "user": host.user,
        "identity": None if identity == "~/.ssh/id_rsa" else identity,  # the first of ssh's defaults
        "options": options,
    }


def _through(jumps: list[str], theirs: Settings, ours: Settings, depth: int = 0) -> str:
    """The option that leads through these jump hosts, as their config defines them.

    ProxyJump can give a jump host only an address. One that needs more, such as a key, takes a ProxyCommand.
    """
    if depth == MOST_JUMPS:
        raise InputError("Its jump hosts lead round in a circle.")
    *earlier, last = jumps
    jump = jump_destination(last)
    defined = openssh.resolve(jump, theirs)
    undefined = openssh.resolve(jump, theirs.model_copy(update={"ssh_config_path": os.devnull}))
    options = [
        f"{name}={defined[name.lower()]}"
        for name in _COPIED_FOR_A_JUMP
        if defined.get(name.lower(), "") not in ("", undefined.get(name.lower()))
    ]
    if before := earlier or [each for each in defined.get("proxyjump", "").split(",") if each]:
        options.insert(0, _through(before, theirs, ours, depth + 1))
    if openssh.address(defined) == openssh.address(undefined):  # ssh is told no more than the config said
        user, host, port = jump.user, jump.host, jump.port
    else:
        user, host, port = defined["user"], defined["hostname"], int(defined["port"])
    address = format_address(user, f"[{host}]" if ":" in host and not port else host, port)
    if not options:
        return f"ProxyJump={address}"
    if len(options) == 1 and options[0].startswith("ProxyJump="):
        return f"{options[0]},{address}"
    arguments = Destination(last, host, port, user, options=tuple(options)).arguments(ours.ssh_config_path)
    return f"ProxyCommand=ssh {shlex.join(arguments).replace('%', '%%')} -W '[%h]:%p' {shlex.quote(host)}"
