"""Finding X11 windows, and the processes behind them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from xcffib import res, xproto

from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import Window
from farhand.desktop.x11.connection import GONE, Connection

_DECORATION_DEPTH = 3


def pid_of(x: Connection, window: int) -> int | None:
    """By the server's record of who made the window; `_NET_WM_PID` is only what a program claims."""
    spec = res.ClientIdSpec.synthetic(window, res.ClientIdMask.LocalClientPID)
    return next((found.value[0] for found in x.res.QueryClientIds(1, [spec]).reply().ids), None)


def _process_names(x: Connection, window: int) -> Iterator[str]:
    if pid := pid_of(x, window):
        folder = Path(f"/proc/{pid}")
        with suppress(OSError):
            yield (folder / "comm").read_text(errors="replace").strip()
            yield os.path.basename((folder / "cmdline").read_text(errors="replace").partition("\0")[0])
            yield (folder / "exe").readlink().name.removesuffix(" (deleted)")


def describe(x: Connection, window: int, *inner: int) -> Window:
    size = x.core.GetGeometry(window).reply()
    corner = x.core.TranslateCoordinates(window, x.root, 0, 0).reply()
    title = x.data(window, "_NET_WM_NAME") or x.data(window, "WM_NAME")
    names = [
        *_process_names(x, window),
        *x.data(window, "WM_CLASS").decode(errors="replace").split("\0"),
        *(name for each in inner for name in _process_names(x, each)),
    ]
    return Window(
        window,
        title.decode(errors="replace"),
        Box(corner.dst_x, corner.dst_y, size.width, size.height),
        tuple(dict.fromkeys(filter(None, names))),
    )


def client_in(x: Connection, outer: int) -> int | None:
    """The program's own window, inside the frame that a window manager put around it."""
    level = [outer]
    for _ in range(_DECORATION_DEPTH):
        for window in reversed(level):  # it is usually above the dozens of pieces of its frame
            if x.data(window, "WM_STATE"):
                return window
        level = [child for window in level for child in x.core.QueryTree(window).reply().children]
    return None


def nested_at(x: Connection, point: Point) -> list[int]:
    """The windows that hold a point, from a child of the root inwards."""
    found = [x.root]
    with suppress(*GONE):
        while child := x.core.TranslateCoordinates(x.root, found[-1], *point).reply().child:
            found.append(child)
    return found[1:]


def at(x: Connection, point: Point) -> Window | None:
    while nested := nested_at(x, point):
        with suppress(*GONE):  # then another window is there now
            return describe(x, client_in(x, nested[0]) or nested[0], nested[-1])
    return None


def under_pointer(x: Connection) -> Window | None:
    pointer = x.core.QueryPointer(x.root).reply()
    return at(x, Point(pointer.root_x, pointer.root_y))


def on_screen(x: Connection) -> list[Window]:
    found = []
    for outer in reversed(list(x.core.QueryTree(x.root).reply().children)):
        with suppress(*GONE):
            if x.core.GetWindowAttributes(outer).reply().map_state == xproto.MapState.Viewable:
                client = client_in(x, outer)
                if client or x.data(outer, "WM_CLASS"):
                    found.append(describe(x, client or outer))
    return found


def focused(x: Connection) -> Window | None:
    """Where the person's keys go."""
    focus = x.core.GetInputFocus().reply().focus
    if focus in (xproto.InputFocus.PointerRoot, x.root):
        return under_pointer(x)
    with suppress(*GONE):
        outer = focus
        while (parent := x.core.QueryTree(outer).reply().parent) != x.root:
            outer = parent
        return describe(x, client_in(x, outer) or outer, focus)
    return None
