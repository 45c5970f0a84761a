"""Where ssh should go, checked so that no part can be taken for an option or for shell syntax."""

import ipaddress
import os
import re
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from farhand.errors import InputError
from farhand.ssh import pasted_keys

Transport = Literal["ssh", "tailscale"]

MOST_JUMPS = 8
"""How far we follow ProxyJump, which a config may lead round in a circle."""

# ssh pastes both into ProxyCommand and `Match exec` lines, which a shell then reads.
_IPV6 = re.compile(r"[0-9A-Fa-f.]*:[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*(?:%[\w.-]+)?")
_HOST = re.compile(rf"\w[\w\u0300-\u036f.+:-]{{0,254}}|{_IPV6.pattern}")
_USER = re.compile(r"\w[\w.@+#%=:\\-]{0,254}\$?")
_OPTION = re.compile(r"[A-Za-z][A-Za-z0-9]*[= ].+")
_TAILNET = (ipaddress.ip_network("100.64.0.0/10"), ipaddress.ip_network("fd7a:115c:a1e0::/48"))


def objection(field: str, value: Any) -> str | None:
    """Why `value` cannot be that field of a destination, if it cannot."""
    if value is None:
        return None
    if pasted_keys.holds_key(value):
        return pasted_keys.refusal(field)
    if field in ("host", "user") and value.startswith("ssh://"):
        return "Write the address as [USER@]HOST, without ssh://, and give the port on its own."
    if field == "host" and not _HOST.fullmatch(value):
        hint = " Give the port on its own." if re.search(r":\d+\Z", value) else ""
        hint = " Give the user on its own." if "@" in value else hint
        shown = value.rpartition("@")[2][:80]  # what comes before may be USER:PASSWORD
        return f"{shown!r} is not a host name, an address or an ssh config alias.{hint}"
    if field == "user" and not _USER.fullmatch(value):
        return "That is not a user name." if ":" in value else f"{value[:80]!r} is not a user name."
    if field == "port" and not 0 < value < 65536:
        return "The port must be from 1 to 65535."
    if field == "identity" and not (value and value.isprintable()):
        return "The identity must be the path of a key file."
    if field == "options":
        for option in value:
            if not (_OPTION.fullmatch(option) and option.isprintable()):
                return f"{option[:80]!r} is not an ssh option. Write it as Name=value."
    return None


@dataclass(frozen=True)
class Destination:
    name: str
    """What messages call it: the alias, where there is one."""
    host: str
    port: int | None = None
    user: str | None = None
    identity: str | None = None
    options: tuple[str, ...] = ()
    transport: Transport = "ssh"

    def __post_init__(self) -> None:
        for field, value in vars(self).items():
            if problem := objection(field, value):
                raise InputError(problem)

    @property
    def login(self) -> str:
        return f"{self.user}@{self.host}" if self.user else self.host

    @property
    def address(self) -> str:
        return format_address(self.user, self.host, self.port)

    def arguments(self, config_path: str | None, *, with_user: bool = True) -> list[str]:
        """What tells ssh, or ssh-copy-id, all of this but the host."""
        values = [
            ("-i", self.identity and os.path.expanduser(self.identity)),
            ("-p", self.port),
            ("-l", with_user and self.user),
            *(("-o", option) for option in self.options),
            ("-F", config_path and os.path.expanduser(config_path)),
        ]
        return [word for flag, value in values if value for word in (flag, str(value))]


def format_address(user: str | None, host: str, port: int | None) -> str:
    if port:
        host = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    return f"{user}@{host}" if user else host


def jump_destination(jump: str) -> Destination:
    """From one hop of ProxyJump: `[USER@]HOST[:PORT]`, with or without `ssh://`."""
    user, _, address = jump.removeprefix("ssh://").rpartition("@")
    try:
        port = urlsplit(f"//{address}").port
    except ValueError:
        raise InputError(f"Its jump host {jump!r} is not [USER@]HOST[:PORT].") from None
    host = address.rpartition(":")[0] if port else address
    return Destination(jump, host.strip("[]"), port, user or None)


def is_host_name(name: str) -> bool:
    return objection("host", name) is None


def only_an_alias(host: str) -> str | None:
    """Why `host` can only be a `Host` of the ssh config, if so. `box:2222` is no address."""
    if ":" not in host or _IPV6.fullmatch(host):
        return None
    shown = re.sub(r":(?!\d{1,5}\Z).*", ":...", host)  # it may be USER:PASSWORD
    return f"{shown!r} is not a host name, an address or an ssh config alias. Give the port on its own."


def is_tailnet(host: str) -> bool:
    """Whether `host` is a full MagicDNS name or an address in Tailscale's ranges."""
    if host.lower().rstrip(".").endswith((".ts.net", ".beta.tailscale.net")):
        return True
    try:
        return any(ipaddress.ip_address(host) in network for network in _TAILNET)
    except ValueError:
        return False


def split_login(login: str) -> tuple[str | None, str]:
    """`[USER@]HOST` as (user, host). As in ssh, the last `@` divides them."""
    user, _, host = login.strip().rpartition("@")
    if ":" in user and not user.startswith("ssh://"):
        raise InputError(
            "A password is typed at a prompt, never written in the address. If the colon is part of "
            "the user's name, as for Warpgate, give only the host here and the user on its own: "
            "`farhand server edit ALIAS --user NAME`."
        )
    return user or None, host[1:-1] if host.startswith("[") and host.endswith("]") else host
