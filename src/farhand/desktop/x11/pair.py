"""The agent's own pointer and keyboard: a second XInput 2 master pair.

There is one, with a fixed name, and it outlives us, because removing it crashes running Qt 6 programs.
"""

import io
import struct
from typing import NamedTuple

from xcffib import xinput

from farhand.desktop.x11.connection import Connection, connected

_NAME = "Farhand"
_CHANGE_HIERARCHY = 43


class Pair(NamedTuple):
    pointer: int
    keyboard: int


def _find(x: Connection) -> Pair | None:
    for device in x.xinput.XIQueryDevice(xinput.Device.AllMaster).reply().infos:
        if device.name.buf() == f"{_NAME} pointer".encode():
            return Pair(device.deviceid, device.attachment)
    return None


def _change_hierarchy(x: Connection, kind: int, details: bytes) -> None:
    # Packed here because xcffib has no constructor for the variants of this request.
    details += bytes(-len(details) % 4)
    request = io.BytesIO(struct.pack("=4xB3xHH", 1, kind, 1 + len(details) // 4) + details)
    x.xinput.send_request(_CHANGE_HIERARCHY, request, is_checked=True).check()


def adopt(x: Connection) -> Pair:
    """Make the pair if need be. From now on, XTEST and core requests on this connection apply to it."""
    if not _find(x):
        details = struct.pack("=H??", len(_NAME), True, True) + _NAME.encode()  # sends core events; enabled
        _change_hierarchy(x, xinput.HierarchyChangeType.AddMaster, details)
    pair = _find(x)
    assert pair
    x.xinput.XISetClientPointer(0, pair.pointer, is_checked=True).check()
    return pair


def exists() -> bool:
    with connected() as x:
        return _find(x) is not None


def remove() -> None:
    with connected() as x:
        if pair := _find(x):
            details = struct.pack("=HBxHH", pair.pointer, xinput.ChangeMode.Float, 0, 0)
            _change_hierarchy(x, xinput.HierarchyChangeType.RemoveMaster, details)
