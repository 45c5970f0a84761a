"""Which places on the screen belong to the window manager.

It answers input there with the person's pointer and keyboard, whichever devices the input came from: it
focuses the window, and grabs their keyboard to move it. A program that draws its own title bar asks it
to do the same.
"""

import re
from contextlib import suppress

from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import Kind
from farhand.desktop.x11 import windows
from farhand.desktop.x11.connection import GONE, Connection

_TITLE_BAR_PIXELS, _BORDER_PIXELS = 46, 4
"""At 96 dots to the inch. GTK's and Chromium's title bars are no higher."""
_DECORATIONS_FLAG = 2


def part_at(x: Connection, point: Point, kind: Kind) -> str | None:
    """The name of what is there, if this kind of input to it would reach the window manager."""
    nested = windows.nested_at(x, point)
    if not nested:
        return "the bare desktop"
    with suppress(*GONE):
        client = windows.client_in(x, nested[0])
        if client is None:
            return "a menu of the window manager" if windows.is_the_managers(x, nested[0]) else None
        if client not in nested:
            return "a window's frame"
        if kind in ("click", "grip") and _draws_its_own_frame(x, client):
            return _own_part_at(x, client, point, kind)
    return None


def _draws_its_own_frame(x: Connection, window: int) -> bool:
    flags, _, decorations, *_ = [*x.numbers(window, "_MOTIF_WM_HINTS"), 0, 0, 0]
    is_bare = windows.is_helper(x, window) or windows.has_state(x, window, "FULLSCREEN")
    return bool(flags & _DECORATIONS_FLAG) and not decorations and not is_bare


def _own_part_at(x: Connection, window: int, point: Point, kind: Kind) -> str | None:
    """A single click may go to such a title bar, which holds tabs and buttons such as Save."""
    dpi = re.search(rb"(?m)^Xft\.dpi:\s*(\d+)", x.data(x.root, "RESOURCE_MANAGER"))
    scale = max(1, int(dpi[1]) / 96) if dpi else 1
    shadows = x.numbers(window, "_GTK_FRAME_EXTENTS")
    border = 0 if windows.has_state(x, window, "MAXIMIZED_VERT") else round(_BORDER_PIXELS * scale)
    left, right, top, bottom = shadows if len(shadows) == 4 and any(shadows) else [border] * 4
    box = windows.box_of(x, window)
    inside = Box(box.x + left, box.y + top, box.width - left - right, box.height - top - bottom)
    if not inside.holds(point):
        return "a window's border"
    return "a title bar" if kind == "grip" and point.y - inside.y < _TITLE_BAR_PIXELS * scale else None
