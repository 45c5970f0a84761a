"""Reading XKB keymaps, and lending their unused keycodes to characters that have no key.

Each change makes the window manager reload the keymap while the person's clicks wait. So all keycodes
change in one request, which the core protocol cannot do without rewriting the keys between them.
"""

import io
import struct
from typing import NamedTuple

from xcffib import xinput, xkb

from farhand.desktop.keys import NAMED
from farhand.desktop.x11.connection import Connection

_SET_MAP = 9
_TWO_LEVEL = 1
"""The index of a key type that every keymap has: plain and shifted, whatever Caps Lock says."""


class Row(NamedTuple):
    """What one keycode means."""

    types: bytes
    groups: int
    levels: int
    keysyms: tuple[int, ...]

    def packed(self) -> bytes:
        count = len(self.keysyms)
        return struct.pack(f"=4sBBH{count}I", self.types, self.groups, self.levels, count, *self.keysyms)


class Key(NamedTuple):
    code: int
    shifted: bool


def keys(rows: dict[int, Row]) -> dict[int, Key]:
    """The key of each keysym in the first layout: a plain one if there is one, and the lowest."""
    return {
        row.keysyms[level]: Key(code, bool(level))
        for level in (1, 0)
        for code, row in reversed(rows.items())
        if row.keysyms and level < row.levels
    }


def code_of(x: Connection, name: str) -> int:
    return keys(read(x))[NAMED[name].keysym].code


def modifier_codes(x: Connection) -> dict[int, set[int]]:
    """For the mask of each of the eight modifiers, the keys that set it."""
    reply = x.core.GetModifierMapping().reply()
    codes, width = list(reply.keycodes), reply.keycodes_per_modifier
    return {1 << bit: set(codes[bit * width : (bit + 1) * width]) - {0} for bit in range(8)}


def two_level(plain: int, shifted: int) -> Row:
    return Row(bytes([_TWO_LEVEL, 0, 0, 0]), 1, 2, (plain, shifted))


def read(x: Connection, device: int = xkb.ID.UseCoreKbd) -> dict[int, Row]:
    reply = x.xkb.GetMap(device, xkb.MapPart.KeySyms, *[0] * 16).reply()
    return {
        code: Row(bytes(key.kt_index), key.groupInfo, key.width, tuple(key.syms))
        for code, key in enumerate(reply.syms_rtrn, reply.firstKeySym)
    }


def change(x: Connection, device: int, changes: dict[int, Row]) -> None:
    """Replace some rows."""
    rows = read(x, device)
    first, last = min(changes), max(changes)
    span = [changes.get(code, rows[code]) for code in range(first, last + 1)]
    total = sum(len(row.keysyms) for row in span)
    header = struct.pack(
        "=4xHHxxBBxxBBH18x", device, xkb.MapPart.KeySyms, min(rows), max(rows), first, len(span), total
    )
    request = io.BytesIO(header + b"".join(row.packed() for row in span))
    x.xkb.send_request(_SET_MAP, request, is_checked=True).check()


def keyboards(x: Connection) -> list[int]:
    """A master keyboard takes on the keymap of whichever device under it was last used, so these are all."""
    kinds = (xinput.DeviceType.MasterKeyboard, xinput.DeviceType.SlaveKeyboard)
    devices = x.xinput.XIQueryDevice(xinput.Device.All).reply().infos
    return [device.deviceid for device in devices if device.type in kinds]
