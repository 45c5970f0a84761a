"""Key combinations, such as `ctrl+shift+t`, and each named key's code on both platforms."""

import re
from typing import NamedTuple

from farhand.errors import InputError


class Codes(NamedTuple):
    keysym: int
    """From X11's keysymdef.h."""
    virtual_key: int
    """From Windows' winuser.h."""


MODIFIERS = {
    "ctrl": Codes(0xFFE3, 0x11),
    "alt": Codes(0xFFE9, 0x12),
    "shift": Codes(0xFFE1, 0x10),
    "super": Codes(0xFFEB, 0x5B),
}
NAMED = {
    **MODIFIERS,
    "enter": Codes(0xFF0D, 0x0D),
    "tab": Codes(0xFF09, 0x09),
    "escape": Codes(0xFF1B, 0x1B),
    "space": Codes(0x20, 0x20),
    "backspace": Codes(0xFF08, 0x08),
    "delete": Codes(0xFFFF, 0x2E),
    "insert": Codes(0xFF63, 0x2D),
    "home": Codes(0xFF50, 0x24),
    "end": Codes(0xFF57, 0x23),
    "pageup": Codes(0xFF55, 0x21),
    "pagedown": Codes(0xFF56, 0x22),
    "left": Codes(0xFF51, 0x25),
    "up": Codes(0xFF52, 0x26),
    "right": Codes(0xFF53, 0x27),
    "down": Codes(0xFF54, 0x28),
    "menu": Codes(0xFF67, 0x5D),
    "capslock": Codes(0xFFE5, 0x14),
    "numlock": Codes(0xFF7F, 0x90),
    "printscreen": Codes(0xFF61, 0x2C),
    "pause": Codes(0xFF13, 0x13),
    **{f"f{number}": Codes(0xFFBD + number, 0x6F + number) for number in range(1, 25)},
}
_ALIASES = {
    **dict.fromkeys(("win", "windows", "meta", "cmd", "command"), "super"),
    **{f"arrow{side}": side for side in ("left", "up", "right", "down")},
    "control": "ctrl",
    "option": "alt",
    "return": "enter",
    "esc": "escape",
    "del": "delete",
    "ins": "insert",
    "pgup": "pageup",
    "pgdn": "pagedown",
    "print": "printscreen",
    "plus": "+",
    "minus": "-",
    "equal": "=",
    "comma": ",",
    "period": ".",
    "slash": "/",
}


class Chord(NamedTuple):
    modifiers: tuple[str, ...]
    key: str
    """A name in `NAMED`, or one character."""

    def __str__(self) -> str:
        return "+".join((*self.modifiers, self.key))


def _key(word: str) -> str:
    if len(word) == 1 and word.isprintable():
        return word
    name = re.sub(r"[ _-]", "", word.lower())
    if name not in NAMED and name not in _ALIASES:
        names = ", ".join(name for name in NAMED if not name[1:].isdigit())
        raise InputError(f"No key is called {word!r}. Use one character, f1 to f24, or one of: {names}.")
    return _ALIASES.get(name, name)


def parse(keys: str) -> Chord:
    """Case matters only for a letter on its own: `A` is a capital, but `Ctrl+A` holds no shift."""
    *modifiers, key = (_key(word.strip()) for word in re.split(r"\+(?!$)", keys.strip()))
    if not set(modifiers) <= set(MODIFIERS):
        raise InputError(
            f"{keys!r} is not one combination: only {', '.join(MODIFIERS)} can come before the last key."
        )
    if modifiers and len(key.lower()) == 1:
        key = key.lower()
    return Chord(tuple(name for name in dict.fromkeys(modifiers) if name != key), key)
