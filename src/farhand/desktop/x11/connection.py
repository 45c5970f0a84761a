"""A connection to the X server, whose failures become `DesktopError`s."""

import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

import xcffib
from xcffib import res, xinput, xkb, xproto, xtest

from farhand.desktop.geometry import Box
from farhand.desktop.protocol import UNDER_WAYLAND, DesktopError

GONE = (xproto.WindowError, xproto.DrawableError)
"""What any request about a window raises once the window has closed."""

_PROPERTY_WORDS = 4096
_KEY_PRESS, _KEY_RELEASE, _CLIENT_MESSAGE = 2, 3, 33
_ENTER_NOTIFY, _LEAVE_NOTIFY, _FOCUS_IN, _FOCUS_OUT = 7, 8, 9, 10
_EVENT_BYTES = 32
_ALL_PLANES = 0xFFFFFFFF
_SAME_SCREEN_AND_FOCUSED = 0b11


class Connection:
    def __init__(self, raw: Any) -> None:
        self.raw = raw
        self.core = raw.core
        self.setup = raw.setup
        self.root: int = self.setup.roots[raw.pref_screen].root
        self.descriptor: int = raw.get_file_descriptor()
        self._atoms: dict[str, int] = {}
        self._events: list[bytes] = []
        # xcffib reads past the end of XInput's raw events as it decodes them, so all are left as bytes.
        raw.hoist_event = lambda event: bytes(xcffib.ffi.buffer(event, _EVENT_BYTES))
        if self._has("XWAYLAND"):
            raise DesktopError(UNDER_WAYLAND)
        for name in ("X-Resource", "XInputExtension", "XKEYBOARD", "XTEST"):
            if not self._has(name):
                raise DesktopError(f"Desktop control needs the {name} extension, which this X server lacks.")
        self.res, self.xinput, self.xkb, self.xtest = (raw(each.key) for each in (res, xinput, xkb, xtest))
        self.xinput.XIQueryVersion(2, 2).reply()
        self.xkb.UseExtension(1, 0).reply()

    def _has(self, extension: str) -> bool:
        return bool(self.core.QueryExtension(len(extension), extension).reply().present)

    def atom(self, name: str) -> int:
        if name not in self._atoms:
            self._atoms[name] = self.core.InternAtom(False, len(name), name).reply().atom
        return self._atoms[name]

    def data(self, window: int, name: str) -> bytes:
        """A property's value, empty if it is not set."""
        reply = self.core.GetProperty(False, window, self.atom(name), xproto.Atom.Any, 0, _PROPERTY_WORDS)
        return bytes(reply.reply().value.buf())

    def numbers(self, window: int, name: str) -> list[int]:
        data = self.data(window, name)
        return list(struct.unpack_from(f"={len(data) // 4}I", data))

    @cached_property
    def hidden_window(self) -> int:
        """One of our own that is never shown. It tells us when its properties change."""
        window: int = self.raw.generate_id()
        details = xproto.CW.EventMask, [xproto.EventMask.PropertyChange]
        self.core.CreateWindow(0, window, self.root, 0, 0, 1, 1, 0, 0, 0, *details)
        return window

    def has_events(self) -> bool:
        """Those that came along with a reply no longer show on the descriptor."""
        self._events.extend(iter(self.raw.poll_for_event, None))
        return bool(self._events)

    def events(self) -> Iterator[bytes]:
        while self.has_events():
            yield self._events.pop(0)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No other program's request is served meanwhile."""
        self.core.GrabServer()
        try:
            yield
        finally:
            self.core.UngrabServer(is_checked=True).check()

    def pixels(self, box: Box) -> bytes:
        """As BGRX, if the screen is 24 bits deep."""
        asked = self.core.GetImage(xproto.ImageFormat.ZPixmap, self.root, *box, _ALL_PLANES)
        reply = self.raw.wait_for_reply(asked.sequence)  # xcffib would make a list of each byte
        return bytes(reply.unpack(f"=32x{4 * box.width * box.height}s")[0])

    @contextmanager
    def holding_keys(self, codes: Sequence[int]) -> Iterator[None]:
        with ExitStack() as down:
            for code in codes:
                down.callback(self.fake, _KEY_RELEASE, code)
                self.fake(_KEY_PRESS, code)
            yield

    def tap(self, codes: Sequence[int]) -> None:
        with self.holding_keys(codes):
            pass

    def fake(self, event: int, detail: int, x: int = 0, y: int = 0) -> None:
        """One XTEST event, from this connection's pointer or keyboard."""
        self.xtest.FakeInput(event, detail, 0, self.root, x, y, 0, is_checked=True).check()

    def send_message(self, to: int, mask: int, window: int, kind: str, *numbers: int) -> None:
        event = struct.pack(f"=BBxxII{len(numbers)}I", _CLIENT_MESSAGE, 32, window, self.atom(kind), *numbers)
        self.core.SendEvent(False, to, mask, event.ljust(32, b"\0"), is_checked=True).check()

    def send_crossing(self, window: int, x: int, y: int, *, is_inside: bool) -> None:
        """Tell a window's program that a pointer has come or gone with the keyboard, at that point."""
        kind = _ENTER_NOTIFY if is_inside else _LEAVE_NOTIFY
        head = struct.pack("=BB6xII4x", kind, xproto.NotifyDetail.Nonlinear, self.root, window)
        event = head + struct.pack("=hh7xB", x, y, _SAME_SCREEN_AND_FOCUSED)
        self._send(window, 0, event)

    def send_focus(self, window: int, has_focus: bool) -> None:
        """Say so to the window's program alone. The focus does not move."""
        self._send_focus(_FOCUS_IN if has_focus else _FOCUS_OUT, xproto.NotifyDetail.Nonlinear, window, 0)

    def announce_focus(self, around: Sequence[int]) -> None:
        """Say again what the server did when the first window got the focus, inside all the others."""
        for window in reversed(around):
            detail = (
                xproto.NotifyDetail.Nonlinear if window == around[0] else xproto.NotifyDetail.NonlinearVirtual
            )
            self._send_focus(_FOCUS_IN, detail, window, xproto.EventMask.FocusChange)

    def _send_focus(self, kind: int, detail: int, window: int, mask: int) -> None:
        self._send(window, mask, struct.pack("=BBxxI24x", kind, detail, window))

    def _send(self, window: int, mask: int, event: bytes) -> None:
        """The window may have closed."""
        self.core.SendEvent(False, window, mask, event, is_checked=True).discard_reply()

    def manager_offers(self, request: str) -> bool:
        return self.atom(request) in self.numbers(self.root, "_NET_SUPPORTED")

    def ask_window_manager(self, window: int, kind: str, *numbers: int) -> None:
        mask = xproto.EventMask.SubstructureRedirect | xproto.EventMask.SubstructureNotify
        self.send_message(self.root, mask, window, kind, *numbers)


@contextmanager
def connected(display: str | None = None, authorisation: bytes | None = None) -> Iterator[Connection]:
    """By default, to the person's display."""
    display = display or os.environ["DISPLAY"]
    try:
        raw = xcffib.connect(display, auth=authorisation)
    except xcffib.ConnectionException:
        raise DesktopError(f"Cannot open the display {display}. Check DISPLAY and XAUTHORITY.") from None
    try:
        yield Connection(raw)
    except xcffib.XcffibException as error:
        raise DesktopError(
            f"The display {display} failed ({type(error).__name__}). Input may have been sent in part."
        ) from error
    finally:
        raw.disconnect()
