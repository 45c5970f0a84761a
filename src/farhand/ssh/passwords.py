"""Stored passwords: in the OS keyring, else in a private file. Each is tied to the login it was typed for."""

import secrets
from contextlib import suppress
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from farhand import store
from farhand.errors import ConfigError, InputError
from farhand.settings import Settings
from farhand.ssh.destination import Destination

_SERVICE = "farhand"
_LONGEST = 1000
"""ssh reads no more from its askpass program."""

Kind = Literal["servers", "sudo"]
"""For logging in, or for sudo."""


class Kept(BaseModel, defer_build=True):
    address: str
    route: str
    """Where ssh's own configuration led at the time: see `openssh.route`."""
    account: str | None = None
    """Its name in the keyring."""
    secret: str | None = Field(default=None, repr=False)
    """The password itself, where there is no keyring."""
    is_rejected: bool = False
    """Set once sudo has refused it. It is not tried again."""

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
    sudo: dict[str, Kept] = Field(default_factory=dict)

    def of(self, destination: Destination) -> Kept | None:
        return self.find("servers", destination.name, destination.address)

    def find(self, kind: Kind, alias: str, address: str) -> Kept | None:
        """Not one that was typed for another address."""
        kept: Kept | None = getattr(self, kind).get(alias)
        return kept if kept and kept.address == address else None


def check(password: str) -> None:
    if any(char in "\r\n\0" or "\ud800" <= char <= "\udfff" for char in password):
        raise InputError("A password must be one line of text.")
    if len(password.encode()) > _LONGEST:
        raise InputError(f"A password may be at most {_LONGEST} bytes long.")


def keep(destination: Destination, settings: Settings, password: str) -> None:
    from farhand.ssh import openssh

    route = openssh.route(openssh.resolve(destination, settings))
    keep_as("servers", destination.name, Kept(address=destination.address, route=route), password)


def _offer_to_the_keyring(alias: str, account: str, password: str) -> None:
    """A person who has a keyring does not expect a password in a file, so one that is locked is an error."""
    import keyring.errors

    try:
        keyring.set_password(_SERVICE, account, password)
    except keyring.errors.KeyringLocked:
        raise ConfigError(
            f"The keyring is locked, so the password for {alias} was not stored. Unlock it and try again."
        ) from None
    except Exception:  # there is none, and each back end has its own error for that
        return


def keep_as(kind: Kind, alias: str, place: Kept, password: str) -> None:
    """`place` says what it was typed for."""
    check(password)
    account = f"{'sudo on ' * (kind == 'sudo')}{alias} ({secrets.token_hex(4)})"
    kept = place.model_copy(update={"account": account})
    with Passwords.editing() as state:
        _offer_to_the_keyring(alias, account, password)
        if kept.reveal() != password:  # the null back end takes a password and keeps nothing
            kept = place.model_copy(update={"secret": password})
        replaced = getattr(state, kind).get(alias)
        getattr(state, kind)[alias] = kept
    if replaced:
        replaced.erase()


def drop(*aliases: str, kind: Kind = "servers") -> None:
    if getattr(Passwords.load(), kind).keys().isdisjoint(aliases):
        return
    with Passwords.editing() as state:
        for alias in aliases:
            if kept := getattr(state, kind).pop(alias, None):
                kept.erase()
