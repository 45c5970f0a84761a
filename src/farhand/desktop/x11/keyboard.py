"""Turning characters and key names into X11 key presses."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from xcffib import xkb, xproto

from farhand.desktop.keys import MODIFIERS, NAMED, Chord
from farhand.desktop.protocol import DesktopError
from farhand.desktop.x11 import keymap
from farhand.desktop.x11.connection import Connection

_KEY_PRESS, _KEY_RELEASE = 2, 3
_UNICODE_KEYSYMS = 0x0100_0000
_FIRST_USABLE_KEYCODE = 9  # 8 is the kernel's "no key"


class _Key(NamedTuple):
    code: int
    shifted: bool


def _keysym(key: str) -> int:
    if key in NAMED:
        return NAMED[key].keysym
    return ord(key) if ord(key) < 0x100 else _UNICODE_KEYSYMS + ord(key)


def _keys(rows: dict[int, keymap.Row]) -> dict[int, _Key]:
    """The key of each keysym in the first layout: a plain one if there is one, and the lowest."""
    return {
        row.keysyms[level]: _Key(code, bool(level))
        for level in (1, 0)
        for code, row in reversed(rows.items())
        if row.keysyms and level < row.levels
    }


class Keyboard:
    """Types through `own`. Programs read any keyboard's keycodes by the layout of the person's."""

    def __init__(self, person: Connection, own: Connection, catch_up: Callable[[], object]) -> None:
        self._own = own
        self._catch_up = catch_up
        rows = keymap.read(person)
        self._keys = _keys(rows)
        self._own_keys = _keys(keymap.read(own))
        self._spare = [
            code for code, row in rows.items() if not any(row.keysyms) and code >= _FIRST_USABLE_KEYCODE
        ]
        self._originals: dict[int, dict[int, keymap.Row]] = {}

    def close(self) -> None:
        for device, rows in self._originals.items():
            keymap.change(self._own, device, rows)

    def press(self, chord: Chord) -> None:
        if chord.key in MODIFIERS:
            self._tap([self._modifier(name) for name in (*chord.modifiers, chord.key)])
        else:
            self._type([_keysym(chord.key)], chord.modifiers)

    def write(self, text: str) -> None:
        with self._unlocked():
            self._type([_keysym(char) for char in text])

    def _modifier(self, name: str) -> int:
        """The server, unlike programs, goes by the layout of the keyboard that was used."""
        if _keysym(name) not in self._own_keys:
            raise DesktopError(f"The keyboard layout has no {name} key.")
        return self._own_keys[_keysym(name)].code

    def _type(self, keysyms: Sequence[int], modifiers: Sequence[str] = ()) -> None:
        room = 2 * len(self._spare)
        while keysyms:
            missing = [keysym for keysym in dict.fromkeys(keysyms) if keysym not in self._keys]
            count = keysyms.index(missing[room]) if len(missing) > room else len(keysyms)
            if missing and not room:
                raise DesktopError("The keyboard layout has no spare key for characters that are not on it.")
            keys = self._keys | self._borrow(missing[:room]) if missing else self._keys
            for code, shifted in map(keys.__getitem__, keysyms[:count]):
                held = dict.fromkeys([*modifiers, *["shift"] * shifted])
                self._tap([*map(self._modifier, held), code])
            if missing:  # a program looks a keycode up when it gets to the event, so the loan lasts till then
                self._catch_up()
            keysyms = keysyms[count:]

    def _borrow(self, keysyms: list[int]) -> dict[int, _Key]:
        pairs = [keysyms[at : at + 2] for at in range(0, len(keysyms), 2)]
        rows = {
            code: keymap.two_level(pair[0], pair[-1]) for code, pair in zip(self._spare, pairs, strict=False)
        }
        for device in keymap.keyboards(self._own):
            self._originals[device] = keymap.change(self._own, device, rows) | self._originals.get(device, {})
        self._catch_up()
        return _keys(rows)

    def _tap(self, codes: Sequence[int]) -> None:
        with ExitStack() as down:
            for code in codes:
                down.callback(self._own.fake, _KEY_RELEASE, code)
                self._own.fake(_KEY_PRESS, code)

    @contextmanager
    def _unlocked(self) -> Iterator[None]:
        """Caps Lock, or a second layout, would change what the keys mean."""
        state = self._own.xkb.GetState(xkb.ID.UseCoreKbd).reply()
        caps = state.lockedMods & xproto.ModMask.Lock
        with ExitStack() as restore:
            if caps or state.lockedGroup:
                restore.callback(self._lock, caps, state.lockedGroup)
                self._lock(0, 0)
            yield

    def _lock(self, caps: int, group: int) -> None:
        self._own.xkb.LatchLockState(
            xkb.ID.UseCoreKbd, xproto.ModMask.Lock, caps, True, group, 0, False, 0, is_checked=True
        ).check()
