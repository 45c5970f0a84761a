"""Where ssh should go, checked so that no part can be taken for an option or for shell syntax."""

import re
from dataclasses import dataclass
from typing import Literal

from farhand.errors import InputError

Transport = Literal["ssh", "tailscale"]

# ssh pastes both into ProxyCommand and `Match exec` lines, which a shell then reads.
_HOST = re.compile(r"[\w:][\w.:%+-]*")
_USER = re.compile(r"\w[\w.@+\\-]*\$?")
_OPTION = re.compile(r"[A-Za-z][A-Za-z0-9]*[= ][^\r\n\0]+")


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
        if not _HOST.fullmatch(self.host):
            raise InputError(f"{self.host!r} is not a host name, an address or an ssh config alias.")
        if self.user is not None and not _USER.fullmatch(self.user):
            raise InputError(f"{self.user!r} is not a user name.")
        if self.port is not None and not 0 < self.port < 65536:
            raise InputError(f"The port must be from 1 to 65535, not {self.port}.")
        if self.identity is not None and not (self.identity and self.identity.isprintable()):
            raise InputError(f"{self.identity!r} is not the path of a key file.")
        for option in self.options:
            if not _OPTION.fullmatch(option):
                raise InputError(f"{option!r} is not an ssh option. Write it as Name=value.")

    @property
    def login(self) -> str:
        return f"{self.user}@{self.host}" if self.user else self.host

    @property
    def address(self) -> str:
        return f"{self.login}:{self.port}" if self.port else self.login


def split_login(login: str) -> tuple[str | None, str]:
    """`[USER@]HOST` as (user, host). As in ssh, the last `@` divides them."""
    user, _, host = login.strip().rpartition("@")
    return user or None, host.removeprefix("[").removesuffix("]")
