"""A connection to the X server, whose failures become `DesktopError`s."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import xcffib
from xcffib import res, xinput, xkb, xproto, xtest

from farhand.desktop.protocol import DesktopError

GONE = (xproto.WindowError, xproto.DrawableError)
"""What any request about a window raises once the window has closed."""

_PROPERTY_WORDS = 4096
_ENTER_NOTIFY, _CLIENT_MESSAGE = 7, 33
_SAME_SCREEN_AND_FOCUSED = 0b11


class Connection:
    def __init__(self, raw: Any) -> None:
        self.raw = raw
        self.core = raw.core
        self.setup = raw.setup
        self.root: int = self.setup.roots[raw.pref_screen].root
        self._atoms: dict[str, int] = {}
        if self._has("XWAYLAND"):
            raise DesktopError(
                "Desktop control does not work under Wayland. Sign in to an X11 (Xorg) session."
            )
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

    def fake(self, event: int, detail: int, x: int = 0, y: int = 0) -> None:
        """One XTEST event, from this connection's pointer or keyboard."""
        self.xtest.FakeInput(event, detail, 0, self.root, x, y, 0, is_checked=True).check()

    def send_message(self, to: int, mask: int, window: int, kind: str, *numbers: int) -> None:
        event = struct.pack(f"=BBxxII{len(numbers)}I", _CLIENT_MESSAGE, 32, window, self.atom(kind), *numbers)
        self.core.SendEvent(False, to, mask, event.ljust(32, b"\0"), is_checked=True).check()

    def send_enter(self, window: int, x: int, y: int) -> None:
        """Tell a window's program that a pointer has come in, at (x, y) on the screen, with the keyboard."""
        head = struct.pack("=BB6xII4x", _ENTER_NOTIFY, xproto.NotifyDetail.Nonlinear, self.root, window)
        event = head + struct.pack("=hh7xB", x, y, _SAME_SCREEN_AND_FOCUSED)
        self.core.SendEvent(False, window, 0, event, is_checked=True).check()

    def ask_window_manager(self, window: int, kind: str, *numbers: int) -> None:
        mask = xproto.EventMask.SubstructureRedirect | xproto.EventMask.SubstructureNotify
        self.send_message(self.root, mask, window, kind, *numbers)


@contextmanager
def connected() -> Iterator[Connection]:
    display = os.environ["DISPLAY"]
    try:
        raw = xcffib.connect(display)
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
