"""Keeping the person's keys out of a window that has taken their focus.

Giving the focus back takes a few milliseconds, in which a key could go astray. Grabbing the person's keyboard
for as long as a window may come would stop their typing. So every window but theirs gets a trap instead: a
key that is about to enter one freezes the keyboard, and is delivered once the focus is where it belongs.
While nothing takes the focus, no trap is ever touched.
"""

from xcffib import xinput

from farhand.desktop.x11 import grabs
from farhand.desktop.x11.connection import Connection
from farhand.desktop.x11.pair import PERSONS

_KEYS = xinput.GrabType.Keycode


class Traps:
    def __init__(self, x: Connection, spared: list[int]) -> None:
        self._x = x
        self._trapped: set[int] = set()
        self.spared = spared
        """The windows around the person's focus, the outermost last."""
        self.hold_a_key = False
        self.set_on(*x.core.QueryTree(x.root).reply().children)

    def set_on(self, *windows: int) -> None:
        for window in set(windows).difference(self.spared):
            grabs.intercept(self._x, PERSONS.keyboard, window, _KEYS)
            self._trapped.add(window)
        self._x.raw.flush()

    def spare(self, windows: list[int]) -> None:
        """These instead of those before. A key that is held goes to wherever the focus is."""
        before, self.spared = self.spared, windows
        self.set_on(*before[-1:])
        self._lift(self._trapped.intersection(windows))

    def close(self) -> None:
        """A key that is held would be lost with the connection."""
        self._lift(self._trapped.copy())

    def _lift(self, windows: set[int]) -> None:
        for window in windows:
            grabs.stop_intercepting(self._x, PERSONS.keyboard, window, _KEYS)
        self._trapped -= windows
        self.hold_a_key = False
        grabs.replay(self._x, PERSONS.keyboard)
