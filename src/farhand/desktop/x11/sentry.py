"""Standing by the person's keyboard on X11: what the server tells of windows, and of the person's own hand.

Of their keys, it looks only at whether one is alt or super.
"""

import math
import struct
import time
from collections.abc import Collection
from contextlib import suppress
from select import select

from xcffib import xinput, xproto

from farhand.desktop.protocol import CHOICE_SECONDS, USE_COMPUTER_WINDOW, Window, is_same
from farhand.desktop.x11 import keymap, rescue, windows
from farhand.desktop.x11.connection import GONE, Connection
from farhand.desktop.x11.manager import X11Manager
from farhand.desktop.x11.pair import PERSONS
from farhand.desktop.x11.traps import Traps

_LOOK_SECONDS = 0.05

_CREATE_NOTIFY, _CLIENT_MESSAGE, _XINPUT_EVENT = 16, 33, 35
_KEY_PRESS, _RAW_KEY_PRESS, _RAW_KEY_RELEASE, _RAW_BUTTON_PRESS = 2, 13, 14, 15
_WHEEL = range(4, 8)
_ANY_BUTTON, _ALT, _SUPER = 0x1F00, xproto.ModMask._1, xproto.ModMask._4
_CANCEL_MOVE = 11


class X11Sentry:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self._chose_at = self._pointed_at = -math.inf
        self._pointer = windows.pointer(x)
        self._grabbed = rescue.grabbed(x)
        self._focused: Window | None = None
        self._notes: list[str] = []
        codes = keymap.modifier_codes(x)
        self._shortcut_keys = codes[_ALT] | codes[_SUPER]

        changes = xproto.EventMask.SubstructureNotify | xproto.EventMask.PropertyChange
        x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [changes])
        presses = [
            xinput.EventMask.synthetic(PERSONS.pointer, 1, [1 << _RAW_BUTTON_PRESS]),
            xinput.EventMask.synthetic(PERSONS.keyboard, 1, [1 << _RAW_KEY_PRESS | 1 << _RAW_KEY_RELEASE]),
        ]
        x.xinput.XISelectEvents(x.root, len(presses), presses)
        self._traps = Traps(x, windows.around_focus(x))

    def close(self) -> None:
        self._traps.close()

    def wait(self) -> None:
        select([self._x.descriptor], [], [], 0 if self._x.has_events() else _LOOK_SECONDS)

    def look(self) -> Window | None:
        for event in self._x.events():
            self._note(event)
        if (pointer := windows.pointer(self._x)) != self._pointer:
            self._pointer, self._pointed_at = pointer, time.monotonic()
        self._focused = windows.focused(self._x)
        return self._focused

    def _note(self, event: bytes) -> None:
        x, kind = self._x, event[0] & 0x7F
        if kind == _CREATE_NOTIFY:
            self._traps.set_on(*struct.unpack_from("=I", event, 8))
        elif kind == _XINPUT_EVENT:
            what, detail = struct.unpack_from("=H6xI", event, 8)
            if what == _KEY_PRESS:
                self._traps.hold_a_key = True
            elif detail not in _WHEEL if what == _RAW_BUTTON_PRESS else detail in self._shortcut_keys:
                self._chose_at = time.monotonic()
        elif kind == _CLIENT_MESSAGE:
            window, request, direction = struct.unpack_from("=II8xI", event, 4)
            is_move = request == x.atom("_NET_WM_MOVERESIZE") and direction != _CANCEL_MOVE
            if is_move and not self._is_persons_turn():
                x.ask_window_manager(window, "_NET_WM_MOVERESIZE", 0, 0, _CANCEL_MOVE)
                stopped = "The window asked to be dragged with the person's pointer, which was stopped."
                self._notes.append(f"{stopped} {USE_COMPUTER_WINDOW}")

    def person_chose(self, window: Window | None) -> bool:
        """The focus may follow their pointer."""
        has_pointed = time.monotonic() - self._pointed_at < CHOICE_SECONDS
        return self._is_persons_turn() or (has_pointed and is_same(window, windows.under_pointer(self._x)))

    def _is_persons_turn(self) -> bool:
        is_holding = self._x.core.QueryPointer(self._x.root).reply().mask & (_ANY_BUTTON | _ALT | _SUPER)
        return bool(is_holding) or time.monotonic() - self._chose_at < CHOICE_SECONDS

    def is_shown(self, window: Window) -> bool:
        with suppress(*GONE):
            state = self._x.core.GetWindowAttributes(window.id).reply().map_state
            return state == xproto.MapState.Viewable and not windows.has_state(self._x, window.id, "HIDDEN")
        return False

    def give_back(self, window: Window) -> None:
        """The window manager may be slow, and a key that is held is lost if its trap's window closes. So the
        focus is also set at once, except from a dialog of the same program, which may be modal."""
        x, spared = self._x, self._traps.spared
        if window.id in spared and not (self._focused and self._focused.pid == window.pid):
            x.core.SetInputFocus(xproto.InputFocus.PointerRoot, spared[0], 0, is_checked=True).discard_reply()
        X11Manager(x).activate(window)

    def admit_keys(self, window: Window | None) -> None:
        x, traps = self._x, self._traps
        if traps.hold_a_key or windows.around_focus(x) != traps.spared or self._manager_is_misled(window):
            with x.alone():  # so that the focus cannot move between the look and the key
                if is_same(windows.focused(x), window):  # else the next look sees that it has moved again
                    traps.spare(windows.around_focus(x))
                    if self._manager_is_misled(window):
                        x.announce_focus(traps.spared)

    def _manager_is_misled(self, focused: Window | None) -> bool:
        """When a program focuses the agent's keyboard, the window manager takes that for the person's, and
        would aim their shortcuts at that program."""
        active = self._x.numbers(self._x.root, "_NET_ACTIVE_WINDOW")[:1]
        return focused is not None and active not in ([], [focused.id])

    def undo_grabs(self, pids: Collection[int]) -> list[str]:
        x, before, self._grabbed = self._x, self._grabbed, rescue.grabbed(self._x)
        if devices := self._grabbed - before:
            self.look()  # for a click of the person's that has only just come
            popups = windows.popups(x)
            menu = next((popup for popup in popups if popup.pid in pids), None)
            if (menu or not popups) and not self._is_persons_turn():
                self._notes.append(rescue.attempt(x, devices, menu))
                self._grabbed = rescue.grabbed(x)
        notes, self._notes = self._notes, []
        return notes
