"""Asking the person at the terminal, in the middle of a command's work."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from getpass import getpass
from typing import TYPE_CHECKING

import typer

from farhand.errors import RefusedError
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.client.client import Client


@contextmanager
def _interruptible() -> Iterator[None]:
    """A prompt blocks the event loop, whose own handler of Ctrl-C would therefore not be heard."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _type_sudo_password(site: str) -> str | None:
    try:
        with _interruptible():
            return getpass(visible(f"sudo password for {site}: "))
    except (EOFError, UnicodeError):
        return None
    except KeyboardInterrupt:
        raise RefusedError(f"Not run on {site}: no password was typed.") from None


def offer_to_type_passwords(client: "Client") -> "Client":
    if sys.stderr.isatty():
        client.ask_for_sudo_passwords(_type_sudo_password)
    return client


def confirm(question: str) -> None:
    """Anything but a yes ends the command."""
    with _interruptible():
        typer.confirm(question, abort=True)
