"""Getting the person's keyboard or pointer back from a program that has grabbed it."""

from farhand.desktop.polling import comes_true
from farhand.desktop.protocol import USE_OWN_MODE, Device, Window
from farhand.desktop.x11 import grabs, keymap, neighbours, windows
from farhand.desktop.x11.connection import Connection
from farhand.desktop.x11.pair import PERSONS
from farhand.text import visible

_ESCAPES = 3
_LET_GO_SECONDS = 2


def grabbed(x: Connection) -> set[Device]:
    devices: dict[Device, int] = {"keyboard": PERSONS.keyboard, "pointer": PERSONS.pointer}
    return {name for name, device in devices.items() if grabs.is_grabbed(x, device)}


def attempt(x: Connection, devices: set[Device], menu: Window | None) -> str:
    """Says how it went. Without a `menu` the grab could be anyone's, as a password prompt's, and stays."""
    who = visible(menu.process) if menu else "A program"
    closed = f"{who} took the person's keyboard, as for a menu, so that was closed. {USE_OWN_MODE}"
    if "keyboard" in devices:
        if menu and any(_escape(x) for _ in range(_ESCAPES)):
            return closed
        return f"{who} has taken the person's keyboard. Tell them, since Escape or a click may end that."
    if menu and _closes_beside_the_person(x, menu):
        return closed
    return (
        f"{who} holds the person's pointer, as for a menu, so their next click will only close that. "
        "Finish with it, or press escape."
    )


def _escape(x: Connection) -> bool:
    """Press it on the person's keyboard, whose keys only that program gets. True if it lets go."""
    code = keymap.code_of(x, "escape")
    with x.alone():
        if grabs.is_grabbed(x, PERSONS.keyboard):
            x.tap([code])
    return comes_true(lambda: not grabs.is_grabbed(x, PERSONS.keyboard), _LET_GO_SECONDS)


def _closes_beside_the_person(x: Connection, menu: Window) -> bool:
    """A menu of Chromium's gets the keys of all its windows, the one that the person works in too."""
    focused = windows.focused(x)
    if not (focused and focused.pid == menu.pid and neighbours.end_pretence(x)):
        return False
    return comes_true(lambda: not grabs.is_grabbed(x, PERSONS.pointer), _LET_GO_SECONDS)
