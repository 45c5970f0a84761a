"""Stored passwords: in the OS keyring, else in a private file. Each is tied to the login it was typed for."""

import secrets
from contextlib import suppress
from typing import ClassVar

from pydantic import BaseModel, Field

from farhand import store
from farhand.errors import InputError
from farhand.settings import Settings
from farhand.ssh.destination import Destination

_SERVICE = "farhand"
_LONGEST = 1000
"""ssh reads no more from its askpass program."""


class Kept(BaseModel, defer_build=True):
    address: str
    route: str
    """Where ssh's own configuration led at the time: see `openssh.route`."""
    account: str | None = None
    """Its name in the keyring."""
    secret: str | None = Field(default=None, repr=False)
    """The password itself, where there is no keyring."""

    def reveal(self) -> str | None:
        """None if the keyring is locked or has lost it."""
        if self.account is None:
            return self.secret
        import keyring

        with suppress(Exception):  # each back end has errors of its own
            return keyring.get_password(_SERVICE, self.account)
        return None

    def erase(self) -> None:
        if self.account is not None:
            import keyring

            with suppress(Exception):
                keyring.delete_password(_SERVICE, self.account)


class Passwords(store.Stored):
    file_name: ClassVar[str] = "passwords.json"
    servers: dict[str, Kept] = Field(default_factory=dict)

    def of(self, destination: Destination) -> Kept | None:
        kept = self.servers.get(destination.name)
        return kept if kept and kept.address == destination.address else None


def check(password: str) -> None:
    if any(char in "\r\n\0" or "\ud800" <= char <= "\udfff" for char in password):
        raise InputError("A password must be one line of text.")
    if len(password.encode()) > _LONGEST:
        raise InputError(f"A password may be at most {_LONGEST} bytes long.")


def keep(destination: Destination, settings: Settings, password: str) -> None:
    import keyring

    from farhand.ssh import openssh

    check(password)
    route = openssh.route(openssh.resolve(destination, settings))
    account = f"{destination.name} ({secrets.token_hex(4)})"
    kept = Kept(address=destination.address, route=route, account=account)
    with Passwords.editing() as state:
        with suppress(Exception):
            keyring.set_password(_SERVICE, account, password)
        if kept.reveal() != password:  # the null back end takes a password and keeps nothing
            kept = Kept(address=destination.address, route=route, secret=password)
        replaced = state.servers.get(destination.name)
        state.servers[destination.name] = kept
    if replaced:
        replaced.erase()


def drop(*aliases: str) -> None:
    if Passwords.load().servers.keys().isdisjoint(aliases):
        return
    with Passwords.editing() as state:
        for alias in aliases:
            if kept := state.servers.pop(alias, None):
                kept.erase()
