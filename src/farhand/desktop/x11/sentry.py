"""Standing by the person's keyboard on X11.

Giving the focus back takes a few milliseconds, in which a key could go astray. Grabbing the person's keyboard
for as long as a window may come would stop their typing. So every window but theirs gets a trap instead: a
key that is about to enter one freezes the keyboard, and is delivered once the focus is where it belongs.
While nothing takes the focus, no trap is ever touched.
"""

import struct
import time
from collections.abc import Collection
from select import select

from xcffib import xinput, xproto

from farhand.desktop.polling import comes_true
from farhand.desktop.protocol import CHOICE_SECONDS, USE_OWN_MODE, Device, Window
from farhand.desktop.x11 import grabs, keymap, neighbours, windows
from farhand.desktop.x11.connection import Connection
from farhand.desktop.x11.manager import X11Manager
from farhand.desktop.x11.pair import PERSONS
from farhand.text import visible

_LOOK_SECONDS = 0.05
_ESCAPES, _ESCAPE_SECONDS = 3, 2

_CREATE_NOTIFY, _CLIENT_MESSAGE, _GENERIC_EVENT = 16, 33, 35
_RAW_KEY_PRESS, _RAW_KEY_RELEASE, _RAW_BUTTON_PRESS = 13, 14, 15
_WHEEL = range(4, 8)
_ANY_BUTTON = 0x1F00
_CANCEL_MOVE = 11
_KEYS = xinput.GrabType.Keycode


class X11Sentry:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self._chose_at = self._pointed_at = -float("inf")
        self._trapped: set[int] = set()
        self._open: list[int] = []
        """The windows around the person's focus, which have no trap."""
        self._notes: list[str] = []
        self._pointer = windows.pointer(x)
        self._grabs_seen = self._grabbed()
        codes = keymap.modifier_codes(x)
        self._shortcut_keys = codes[xproto.ModMask._1] | codes[xproto.ModMask._4]  # alt and super

        changes = xproto.EventMask.SubstructureNotify | xproto.EventMask.PropertyChange
        x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [changes])
        presses = [
            xinput.EventMask.synthetic(PERSONS.pointer, 1, [1 << _RAW_BUTTON_PRESS]),
            xinput.EventMask.synthetic(PERSONS.keyboard, 1, [1 << _RAW_KEY_PRESS | 1 << _RAW_KEY_RELEASE]),
        ]
        x.xinput.XISelectEvents(x.root, len(presses), presses)
        self._open = windows.around_focus(x)
        self._trap(*x.core.QueryTree(x.root).reply().children)

    def close(self) -> None:
        """A key that is in a trap would be lost with the connection."""
        for window in self._trapped:
            grabs.stop_intercepting(self._x, PERSONS.keyboard, window, _KEYS)
        grabs.replay(self._x, PERSONS.keyboard)

    def wait(self) -> None:
        select([self._x.descriptor], [], [], 0 if self._x.has_events() else _LOOK_SECONDS)

    def look(self) -> Window | None:
        for event in self._x.events():
            self._note(event)
        if (pointer := windows.pointer(self._x)) != self._pointer:
            self._pointer, self._pointed_at = pointer, time.monotonic()
        return windows.focused(self._x)

    def _note(self, event: bytes) -> None:
        x, kind = self._x, event[0] & 0x7F
        if kind == _CREATE_NOTIFY:
            self._trap(*struct.unpack_from("=I", event, 8))
        elif kind == _GENERIC_EVENT:
            what, detail = struct.unpack_from("=H6xI", event, 8)
            is_click = what == _RAW_BUTTON_PRESS and detail not in _WHEEL
            if is_click or (what in (_RAW_KEY_PRESS, _RAW_KEY_RELEASE) and detail in self._shortcut_keys):
                self._chose_at = time.monotonic()
        elif kind == _CLIENT_MESSAGE and not self._is_persons_turn():
            window, request, direction = struct.unpack_from("=II8xI", event, 4)
            if request == x.atom("_NET_WM_MOVERESIZE") and direction != _CANCEL_MOVE:
                x.ask_window_manager(window, "_NET_WM_MOVERESIZE", 0, 0, _CANCEL_MOVE)
                self._notes.append(
                    "The window asked to be dragged with the person's pointer, which was stopped. "
                    "To move or resize it, use computer_window."
                )

    def person_chose(self, window: Window | None) -> bool:
        """The focus may follow their pointer."""
        if self._is_persons_turn():
            return True
        hovered = windows.under_pointer(self._x)
        is_on_it = hovered is not None and window is not None and hovered.id == window.id
        return is_on_it and time.monotonic() - self._pointed_at < CHOICE_SECONDS

    def _is_persons_turn(self) -> bool:
        held = self._x.core.QueryPointer(self._x.root).reply().mask
        is_holding = held & (_ANY_BUTTON | xproto.ModMask._1 | xproto.ModMask._4)
        return bool(is_holding) or time.monotonic() - self._chose_at < CHOICE_SECONDS

    def give_back(self, window: Window) -> None:
        X11Manager(self._x).activate(window)

    def admit_keys(self, window: Window | None) -> None:
        x = self._x
        with x.alone():  # so that the focus cannot move between the look and the key
            around = windows.around_focus(x)
            if around and not (window and window.id in around) and windows.focused(x):
                return  # it has moved again, and the next look will see that
            if around != self._open:
                before, self._open = self._open, around
                for each in self._trapped.intersection(around):
                    grabs.stop_intercepting(x, PERSONS.keyboard, each, _KEYS)
                    self._trapped.remove(each)
                self._trap(*before[-1:])
            if window:
                self._keep_active(window)
            grabs.replay(x, PERSONS.keyboard)

    def _keep_active(self, window: Window) -> None:
        """When a program focuses the agent's keyboard, the window manager takes that for the person's, and
        would aim their shortcuts at that program. So it is told again where their keys go."""
        active = self._x.numbers(self._x.root, "_NET_ACTIVE_WINDOW")[:1]
        if active not in ([], [window.id]) and window.id in self._open:
            self._x.announce_focus(self._open)

    def _trap(self, *outermost: int) -> None:
        for window in set(outermost).difference(self._open):
            grabs.intercept(self._x, PERSONS.keyboard, window, _KEYS)
            self._trapped.add(window)
        self._x.raw.flush()

    def _grabbed(self) -> set[Device]:
        devices: dict[Device, int] = {"keyboard": PERSONS.keyboard, "pointer": PERSONS.pointer}
        return {name for name, device in devices.items() if grabs.is_grabbed(self._x, device)}

    def undo_grabs(self, pids: Collection[int]) -> list[str]:
        notes, self._notes = self._notes, []
        seen, self._grabs_seen = self._grabs_seen, self._grabbed()
        new = self._grabs_seen - seen
        if not new:
            return notes
        self.look()  # for a click of the person's that has only just come
        popups = windows.popups(self._x)
        culprit = next((popup for popup in popups if popup.pid in pids), None)
        if self._is_persons_turn() or (popups and not culprit):
            return notes
        who = visible(culprit.process) if culprit else "A program"
        if "keyboard" in new:
            is_ended = culprit and any(self._escape() for _ in range(_ESCAPES))
            harm = f"{who} has taken the person's keyboard. Tell them, since Escape or a click may end that."
        else:
            is_ended = culprit and self._closes_beside_the_person(culprit)
            harm = (
                f"{who} holds the person's pointer, as for a menu, so their next click will only close that. "
                "Finish with it, or press escape."
            )
        if not is_ended:
            return [*notes, harm]
        self._grabs_seen = self._grabbed()
        return [
            *notes,
            f"{who} took the person's keyboard, as for a menu, so that was closed. {USE_OWN_MODE}",
        ]

    def _closes_beside_the_person(self, popup: Window) -> bool:
        """A menu of Chromium's gets the keys of all its windows, the one that the person works in too."""
        x = self._x
        if not ((focused := windows.focused(x)) and focused.pid == popup.pid):
            return False
        neighbours.end_pretence(x)
        return comes_true(lambda: not grabs.is_grabbed(x, PERSONS.pointer), _ESCAPE_SECONDS)

    def _escape(self) -> bool:
        """Press it on the person's keyboard, whose keys only that program gets. True if it lets go."""
        x = self._x
        code = keymap.code_of(x, "escape")
        with x.alone():
            if grabs.is_grabbed(x, PERSONS.keyboard):
                x.tap([code])
        return comes_true(lambda: not grabs.is_grabbed(x, PERSONS.keyboard), _ESCAPE_SECONDS)
