"""The agent's own pointer and keyboard: a second XInput 2 master pair.

There is one, with a fixed name, for all Farhand processes. `neighbours` says why it comes and goes with care.
"""

import io
import itertools
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from xcffib import xinput, xproto

from farhand.desktop.protocol import USE_OWN_MODE, DesktopError, Window
from farhand.desktop.x11 import grabs, keymap, neighbours, waiting, windows
from farhand.desktop.x11.connection import GONE, Connection, connected

_NAME = "Farhand"
_CHANGE_HIERARCHY = 43
_MENU_DEPTH = 6


class Pair(NamedTuple):
    pointer: int
    keyboard: int


PERSONS = Pair(2, 3)
"""The pair that the server starts with always has these ids."""


def find(x: Connection) -> Pair | None:
    for device in x.xinput.XIQueryDevice(xinput.Device.AllMaster).reply().infos:
        if device.name.buf() == f"{_NAME} pointer".encode():
            return Pair(device.deviceid, device.attachment)
    return None


def _change_hierarchy(x: Connection, kind: int, details: bytes) -> None:
    # Packed here because xcffib has no constructor for the variants of this request.
    details += bytes(-len(details) % 4)
    request = io.BytesIO(struct.pack("=4xB3xHH", 1, kind, 1 + len(details) // 4) + details)
    x.xinput.send_request(_CHANGE_HIERARCHY, request, is_checked=True).check()


def _adopt(x: Connection) -> Pair:
    """Make the pair if need be. From now on, XTEST and core requests on this connection apply to it."""
    if not find(x):
        details = struct.pack("=H??", len(_NAME), True, True) + _NAME.encode()  # sends core events; enabled
        _change_hierarchy(x, xinput.HierarchyChangeType.AddMaster, details)
    pair = find(x)
    assert pair
    x.xinput.XISetClientPointer(0, pair.pointer, is_checked=True).check()
    return pair


def _remove(x: Connection) -> None:
    if pair := find(x):
        details = struct.pack("=HBxHH", pair.pointer, xinput.ChangeMode.Float, 0, 0)
        _change_hierarchy(x, xinput.HierarchyChangeType.RemoveMaster, details)


def withdraw(x: Connection) -> None:
    """Remove the pair, unless that could crash a program."""
    if find(x) and not neighbours.find(x).qt6:
        for _ in range(_MENU_DEPTH):
            if not (menu := fragile_menu(x)):
                break
            with connected() as own:
                _adopt(own)
                own.tap([keymap.code_of(x, "escape")])
            waiting.until_idle(x, menu)
        _remove(x)


def fragile_menu(x: Connection) -> Window | None:
    """One that has grabbed the pair, and so must be closed before that is removed."""
    pair = find(x)
    return neighbours.gtk_popup(x) if pair and grabs.is_grabbed(x, pair.keyboard) else None


@contextmanager
def _keys_held_back(person: Connection) -> Iterator[None]:
    """The server queues what the person types, and delivers it afterwards."""
    focus = person.core.GetInputFocus().reply().focus
    with suppress(*GONE):
        person.core.GrabKeyboard(False, focus, 0, xproto.GrabMode.Async, xproto.GrabMode.Sync).reply()
    try:
        yield
    finally:
        person.core.UngrabKeyboard(0, is_checked=True).check()


@contextmanager
def borrowed(person: Connection, own: Connection) -> Iterator[Pair]:
    """The pair, as the input of `own`, for one action. Beside Chromium it lasts no longer than that."""
    chromium, qt6 = neighbours.find(person)
    if chromium and qt6 and not find(person):
        raise DesktopError(
            f"Virtual input is not safe while both {chromium[0]} and {qt6[0]} are running: the first would "
            "ignore the person's keyboard until the agent's was removed, which can crash the second (Qt 6). "
            f"Nothing was sent. Ask the person to close one. {USE_OWN_MODE}"
        )
    with ExitStack() as afterwards:
        if (focused := windows.focused(person)) and focused.process in chromium:
            afterwards.enter_context(_keys_held_back(person))
        if chromium:
            afterwards.callback(withdraw, person)
        yield _adopt(own)


@contextmanager
def lent(own: Connection, pair: Pair, window: int) -> Iterator[None]:
    """A program that knows of only one pointer and keyboard takes ours for them, as when its menu grabs both.

    The person's are then left alone. Afterwards the server still lets it end a grab that it began.
    """
    with ExitStack() as afterwards:
        afterwards.callback(unfocus, own, pair)
        with suppress(*GONE):
            before = own.xinput.XIGetClientPointer(window).reply()
            if before.deviceid != pair.pointer:
                own.xinput.XISetClientPointer(window, pair.pointer, is_checked=True).check()
                afterwards.callback(_give_pointer, own, window, before.deviceid or PERSONS.pointer)
        yield


def _give_pointer(x: Connection, window: int, pointer: int) -> None:
    """The program is named by any window of its own, and the action may have closed that one."""
    for each in itertools.chain([window], windows.siblings(x, window)):
        with suppress(*GONE):
            x.xinput.XISetClientPointer(each, pointer, is_checked=True).check()
            return


def unfocus(x: Connection, pair: Pair) -> None:
    """A program may have focused our keyboard, and keys would then go to a window that was not checked."""
    if x.xinput.XIGetFocus(pair.keyboard).reply().focus != xproto.InputFocus.PointerRoot:
        x.xinput.XISetFocus(xproto.InputFocus.PointerRoot, 0, pair.keyboard)


def warning(x: Connection) -> str | None:
    chromium, qt6 = neighbours.find(x)
    if not (chromium and qt6):
        return None
    return (
        f"{chromium[0]} ignores the person's keyboard while the agent's exists, and removing that can crash "
        f"{qt6[0]} (Qt 6). Tell the person to save their work and run `farhand desktop release`."
    )


def exists() -> bool:
    with connected() as x:
        return find(x) is not None


def remove() -> None:
    with connected() as x:
        _remove(x)
