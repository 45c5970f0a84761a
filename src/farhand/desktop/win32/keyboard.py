"""Turning characters and key names into what Windows calls them."""

import struct
from typing import NamedTuple

from farhand.desktop.keys import NAMED, Chord
from farhand.desktop.protocol import DesktopError
from farhand.desktop.win32.api import user32

MAPVK_VK_TO_VSC = 0

_LAYOUT_MODIFIERS = {1: "shift", 2: "ctrl", 4: "alt"}
_EXTENDED = {
    *("insert", "delete", "home", "end", "pageup", "pagedown", "left", "up", "right", "down"),
    *("super", "menu", "numlock", "printscreen", "kp_divide", "kp_enter"),
}


class Key(NamedTuple):
    code: int
    extended: bool = False

    @property
    def scan(self) -> int:
        return int(user32.MapVirtualKeyW(self.code, MAPVK_VK_TO_VSC))


def named(name: str) -> Key:
    return Key(NAMED[name].virtual_key, name in _EXTENDED)


def keys_of(chord: Chord, thread: int) -> list[Key] | None:
    """The keys to hold, in order, by that thread's layout. None for a lone character that has no key."""
    modifiers = list(chord.modifiers)
    if chord.key in NAMED:
        return [*map(named, modifiers), named(chord.key)]
    found = user32.VkKeyScanExW(chord.key, user32.GetKeyboardLayout(thread)) if chord.key <= "\uffff" else -1
    if found == -1 and chord.key.isascii() and chord.key.isalnum() and modifiers:
        found = ord(chord.key.upper())  # ctrl+c is the same key on a Cyrillic or Greek layout
    if found == -1:
        if modifiers:
            raise DesktopError(f"The keyboard layout has no key for {chord.key!r}.")
        return None
    modifiers += [name for bit, name in _LAYOUT_MODIFIERS.items() if found >> 8 & bit]
    return [*map(named, dict.fromkeys(modifiers)), Key(found & 0xFF)]


def utf16_units(text: str) -> list[int]:
    return [unit for (unit,) in struct.iter_unpack("<H", text.encode("utf-16-le"))]
