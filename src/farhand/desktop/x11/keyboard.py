"""Turning characters and key names into X11 key presses."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache

from xcffib import xkb, xproto

from farhand.desktop.keys import MODIFIERS, NAMED, NUMBER_PAD, Chord
from farhand.desktop.protocol import DesktopError
from farhand.desktop.x11 import keymap
from farhand.desktop.x11.connection import Connection

_UNICODE_KEYSYMS = 0x0100_0000
_FIRST_USABLE_KEYCODE = 9  # 8 is the kernel's "no key"


def _keysym(key: str) -> int:
    if key in NAMED:
        return NAMED[key].keysym
    return ord(key) if ord(key) < 0x100 else _UNICODE_KEYSYMS + ord(key)


class Keyboard:
    """Types through `own`. Programs read any keyboard's keycodes by the layout of the person's."""

    def __init__(
        self,
        person: Connection,
        own: Connection,
        catch_up: Callable[[], object],
        vet: Callable[[int, int], None],
    ) -> None:
        """`vet` is given a keycode and a mask of modifiers, and raises if that must not be pressed."""
        self._vet = cache(vet)
        self._modifier_codes = keymap.modifier_codes(own)
        self._own = own
        self._catch_up = catch_up
        rows = keymap.read(person)
        self._keys = keymap.keys(rows)
        self._own_keys = keymap.keys(keymap.read(own))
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
        elif chord.key in NUMBER_PAD and (key := self._keys.get(_keysym(chord.key))) and key.shifted:
            num_lock = self._mask_of(self._modifier("numlock"))  # which selects a digit, where shift does not
            with self._locks(num_lock, num_lock):
                self._tap([*map(self._modifier, chord.modifiers), key.code])
        else:
            self._type([_keysym(chord.key)], chord.modifiers)

    def write(self, text: str) -> None:
        with self._locks(xproto.ModMask.Lock, 0):
            self._type([_keysym(char) for char in text])

    def holding(self, modifiers: Sequence[str]) -> AbstractContextManager[None]:
        return self._own.holding_keys(self._vetted([*map(self._modifier, modifiers)]))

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

    def _borrow(self, keysyms: list[int]) -> dict[int, keymap.Key]:
        pairs = [keysyms[at : at + 2] for at in range(0, len(keysyms), 2)]
        rows = {
            code: keymap.two_level(pair[0], pair[-1]) for code, pair in zip(self._spare, pairs, strict=False)
        }
        devices = keymap.keyboards(self._own)
        for device in devices:  # all are read first, since a change to one also reaches the one last used
            found = keymap.read(self._own, device)
            self._originals[device] = {code: found[code] for code in rows} | self._originals.get(device, {})
        for device in devices:
            keymap.change(self._own, device, rows)
        self._catch_up()
        return keymap.keys(rows)

    def _tap(self, codes: Sequence[int]) -> None:
        self._own.tap(self._vetted(codes))

    def _vetted(self, codes: Sequence[int]) -> Sequence[int]:
        modifiers = 0
        for code in codes:
            self._vet(code, modifiers)
            modifiers |= self._mask_of(code)
        return codes

    def _mask_of(self, code: int) -> int:
        return sum(mask for mask, codes in self._modifier_codes.items() if code in codes)

    @contextmanager
    def _locks(self, mask: int, wanted: int) -> Iterator[None]:
        """A lock key's state, or a second layout, would change what the keys mean."""
        state = self._own.xkb.GetState(xkb.ID.UseCoreKbd).reply()
        with ExitStack() as restore:
            if state.lockedMods & mask != wanted or state.lockedGroup:
                restore.callback(self._lock, mask, state.lockedMods & mask, state.lockedGroup)
                self._lock(mask, wanted, 0)
            yield

    def _lock(self, mask: int, locked: int, group: int) -> None:
        self._own.xkb.LatchLockState(
            xkb.ID.UseCoreKbd, mask, locked, True, group, 0, False, 0, is_checked=True
        ).check()
