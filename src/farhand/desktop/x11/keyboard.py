"""Turning characters and key names into X11 key presses."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from xcffib import xkb, xproto

from farhand.desktop.keys import MODIFIERS, NAMED, Chord
from farhand.desktop.protocol import DesktopError
from farhand.desktop.x11.connection import Connection

_KEY_PRESS, _KEY_RELEASE = 2, 3
_UNICODE_KEYSYMS = 0x0100_0000


def _keysym(key: str) -> int:
    if key in NAMED:
        return NAMED[key].keysym
    return ord(key) if ord(key) < 0x100 else _UNICODE_KEYSYMS + ord(key)


class _Layout:
    def __init__(self, x: Connection) -> None:
        first = x.setup.min_keycode
        reply = x.core.GetKeyboardMapping(first, x.setup.max_keycode - first + 1).reply()
        keysyms, width = list(reply.keysyms), reply.keysyms_per_keycode
        rows = {first + at // width: keysyms[at : at + width] for at in range(0, len(keysyms), width)}
        self.spare = [code for code, row in rows.items() if not any(row) and code > first]
        self.keys = {
            row[level]: (code, bool(level)) for level in (1, 0) for code, row in reversed(rows.items())
        }
        """For each keysym, its keycode and whether it takes shift."""


class Keyboard:
    """Types through `own`. Programs read any keyboard's keycodes by the layout of the person's."""

    def __init__(self, person: Connection, own: Connection, catch_up: Callable[[], object]) -> None:
        self._own = own
        self._both = list(dict.fromkeys((person, own)))
        self._catch_up = catch_up
        self._layout = _Layout(person)
        self._own_layout = _Layout(own)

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
        if _keysym(name) not in self._own_layout.keys:
            raise DesktopError(f"The keyboard layout has no {name} key.")
        return self._own_layout.keys[_keysym(name)][0]

    def _type(self, keysyms: Sequence[int], modifiers: Sequence[str] = ()) -> None:
        while keysyms:
            missing = [keysym for keysym in dict.fromkeys(keysyms) if keysym not in self._layout.keys]
            if missing and not self._layout.spare:
                raise DesktopError("The keyboard layout has no spare key for characters that are not on it.")
            borrowed = dict(zip(missing, self._layout.spare, strict=False))
            count = keysyms.index(missing[len(borrowed)]) if len(missing) > len(borrowed) else len(keysyms)
            with self._remapped(borrowed):
                for keysym in keysyms[:count]:
                    code, shifted = self._layout.keys.get(keysym) or (borrowed[keysym], False)
                    held = dict.fromkeys([*modifiers, *["shift"] * shifted])
                    self._tap([*map(self._modifier, held), code])
            keysyms = keysyms[count:]

    def _tap(self, codes: Sequence[int]) -> None:
        with ExitStack() as down:
            for code in codes:
                down.callback(self._own.fake, _KEY_RELEASE, code)
                self._own.fake(_KEY_PRESS, code)

    def _map(self, code: int, keysym: int) -> None:
        for x in self._both:  # on both levels, or a capital would be read as its small letter
            x.core.ChangeKeyboardMapping(1, code, 2, [keysym, keysym], is_checked=True).check()

    @contextmanager
    def _remapped(self, borrowed: dict[int, int]) -> Iterator[None]:
        """A program looks a keycode up when it gets to the event, so the mapping must last until then."""
        with ExitStack() as restore:
            for keysym, code in borrowed.items():
                restore.callback(self._map, code, 0)
                self._map(code, keysym)
            if borrowed:
                self._catch_up()
                restore.callback(self._catch_up)
            yield

    @contextmanager
    def _unlocked(self) -> Iterator[None]:
        """Caps Lock, or a second layout, would change what the keys mean."""
        self._own.xkb.UseExtension(1, 0).reply()
        state = self._own.xkb.GetState(xkb.ID.UseCoreKbd).reply()
        caps = state.lockedMods & xproto.ModMask.Lock
        if not caps and not state.lockedGroup:
            yield
            return
        self._lock(0, 0)
        try:
            yield
        finally:
            self._lock(caps, state.lockedGroup)

    def _lock(self, caps: int, group: int) -> None:
        self._own.xkb.LatchLockState(
            xkb.ID.UseCoreKbd, xproto.ModMask.Lock, caps, True, group, 0, False, 0, is_checked=True
        ).check()
