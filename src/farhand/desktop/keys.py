"""Key combinations, such as `ctrl+shift+t`, and each named key's code on both platforms."""

import re
import string
import unicodedata
from collections.abc import Iterable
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
NUMBER_PAD = {
    **{f"kp_{digit}": Codes(0xFFB0 + digit, 0x60 + digit) for digit in range(10)},
    "kp_multiply": Codes(0xFFAA, 0x6A),
    "kp_add": Codes(0xFFAB, 0x6B),
    "kp_separator": Codes(0xFFAC, 0x6C),
    "kp_subtract": Codes(0xFFAD, 0x6D),
    "kp_decimal": Codes(0xFFAE, 0x6E),
    "kp_divide": Codes(0xFFAF, 0x6F),
    "kp_enter": Codes(0xFF8D, 0x0D),
}
_MEDIA = {
    "xf86back": Codes(0x1008FF26, 0xA6),
    "xf86forward": Codes(0x1008FF27, 0xA7),
    "xf86audiomute": Codes(0x1008FF12, 0xAD),
    "xf86audiolowervolume": Codes(0x1008FF11, 0xAE),
    "xf86audioraisevolume": Codes(0x1008FF13, 0xAF),
    "xf86audionext": Codes(0x1008FF17, 0xB0),
    "xf86audioprev": Codes(0x1008FF16, 0xB1),
    "xf86audiostop": Codes(0x1008FF15, 0xB2),
    "xf86audioplay": Codes(0x1008FF14, 0xB3),
}
NAMED = {
    **MODIFIERS,
    **NUMBER_PAD,
    **_MEDIA,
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
    "scrolllock": Codes(0xFF14, 0x91),
    "printscreen": Codes(0xFF61, 0x2C),
    "pause": Codes(0xFF13, 0x13),
    **{f"f{number}": Codes(0xFFBD + number, 0x6F + number) for number in range(1, 25)},
}
_PUNCTUATION = (  # X11's names, in the order of `string.punctuation`
    "exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright asterisk plus comma "
    "minus period slash colon semicolon less equal greater question at bracketleft backslash bracketright "
    "asciicircum underscore grave braceleft bar braceright asciitilde"
)
_ACCENTS = {
    "grave": "\u0300",
    "acute": "\u0301",
    "circumflex": "\u0302",
    "tilde": "\u0303",
    "diaeresis": "\u0308",
    "ring": "\u030a",
    "caron": "\u030c",
    "cedilla": "\u0327",
}
_MOVEMENT = ("left", "up", "right", "down", "home", "end", "pageup", "pagedown", "insert", "delete")
_MEANT = {
    **{name.replace("_", ""): name for name in NAMED},
    **dict(zip(_PUNCTUATION.split(), string.punctuation, strict=True)),
    **dict.fromkeys(("win", "windows", "meta", "cmd", "command", "metal", "metar"), "super"),
    **{f"{name}{side}": name for name in MODIFIERS for side in "lr"},
    **dict.fromkeys(("control", "controll", "controlr"), "ctrl"),
    **{f"arrow{side}": side for side in _MOVEMENT[:4]},
    **{f"kp{name}": name for name in _MOVEMENT},
    **dict.fromkeys(("pgup", "prior", "kpprior"), "pageup"),
    **dict.fromkeys(("pgdn", "next", "kpnext"), "pagedown"),
    "option": "alt",
    "return": "enter",
    "esc": "escape",
    "del": "delete",
    "ins": "insert",
    "print": "printscreen",
    "break": "pause",
    "kpequal": "=",
    "ssharp": "ß",
    "eurosign": "€",
}
"""Each name in small letters, without spaces, hyphens and underscores."""


class Chord(NamedTuple):
    modifiers: tuple[str, ...]
    key: str
    """A name in `NAMED`, or one character."""

    def __str__(self) -> str:
        return "+".join((*self.modifiers, self.key))


def _meant(word: str) -> str | None:
    return _MEANT.get(re.sub(r"[ _-]", "", word.lower()))


def _character(word: str) -> str:
    """What X11 calls `eacute` or `U20AC`; any other word as it is."""
    if word[1:] in _ACCENTS:
        return unicodedata.normalize("NFC", word[0] + _ACCENTS[word[1:]])
    return chr(int(word[1:], 16)) if re.fullmatch(r"U[0-9A-Fa-f]{4,5}", word) else word


def _key(word: str) -> str:
    if len(character := _character(word)) == 1 and character.isprintable():
        return character
    if not (meant := _meant(word)):
        names = ", ".join(name for name in NAMED if name.isalpha())
        raise InputError(
            f"No key is called {word!r}. Use one character, f1 to f24, an X11 name such as KP_0, "
            f"or one of: {names}."
        )
    return meant


def modifiers(words: Iterable[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(_meant(word) or word for word in words))
    if unknown := [name for name in names if name not in MODIFIERS]:
        raise InputError(f"{unknown[0][:40]!r} is not a modifier. Give any of: {', '.join(MODIFIERS)}.")
    return names


def parse(keys: str) -> Chord:
    """Case matters only for a letter on its own: `A` is a capital, but `Ctrl+A` holds no shift."""
    keys = keys.replace("ISO_Left_Tab", "shift+tab")
    *held, key = (_key(word.strip()) for word in re.split(r"\+(?!$)", keys.strip()))
    if not set(held) <= set(MODIFIERS):
        raise InputError(
            f"{keys!r} is not one combination: only {', '.join(MODIFIERS)} can come before the last key."
        )
    if held and len(key.lower()) == 1:
        key = key.lower()
    return Chord(tuple(name for name in dict.fromkeys(held) if name != key), key)
