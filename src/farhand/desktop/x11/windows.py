"""Finding X11 windows, and the processes behind them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from xcffib import res, xproto

from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import Window
from farhand.desktop.x11.connection import GONE, Connection

_DECORATION_DEPTH = 3
_HELPERS = ("DESKTOP", "DOCK", "TOOLBAR", "MENU", "SPLASH", "TOOLTIP", "NOTIFICATION")


def pid_of(x: Connection, window: int) -> int | None:
    """By the server's record of who made the window; `_NET_WM_PID` is only what a program claims."""
    spec = res.ClientIdSpec.synthetic(window, res.ClientIdMask.LocalClientPID)
    return next((found.value[0] for found in x.res.QueryClientIds(1, [spec]).reply().ids), None)


def _process_names(pid: int | None) -> Iterator[str]:
    if pid:
        folder = Path(f"/proc/{pid}")
        with suppress(OSError):
            yield (folder / "comm").read_text(errors="replace").strip()
            yield os.path.basename((folder / "cmdline").read_text(errors="replace").partition("\0")[0])
            yield (folder / "exe").readlink().name.removesuffix(" (deleted)")


def lineage(pid: int | None) -> list[int]:
    found = []
    with suppress(OSError):
        while pid:
            found.append(pid)
            pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
    return found


def box_of(x: Connection, window: int) -> Box:
    size = x.core.GetGeometry(window).reply()
    corner = x.core.TranslateCoordinates(window, x.root, 0, 0).reply()
    return Box(corner.dst_x, corner.dst_y, size.width, size.height)


def has_state(x: Connection, window: int, state: str) -> bool:
    return x.atom(f"_NET_WM_STATE_{state}") in x.numbers(window, "_NET_WM_STATE")


def is_helper(x: Connection, window: int) -> bool:
    """A panel, the desktop's background, a notification and their like."""
    kinds = x.numbers(window, "_NET_WM_WINDOW_TYPE")
    return any(x.atom(f"_NET_WM_WINDOW_TYPE_{helper}") in kinds for helper in _HELPERS)


def describe(x: Connection, window: int, *inner: int) -> Window:
    title, pid = x.data(window, "_NET_WM_NAME") or x.data(window, "WM_NAME"), pid_of(x, window)
    names = [
        *_process_names(pid),
        *x.data(window, "WM_CLASS").decode(errors="replace").split("\0"),
        *(name for each in inner for name in _process_names(pid_of(x, each))),
    ]
    programs = tuple(dict.fromkeys(filter(None, names)))
    is_minimised = has_state(x, window, "HIDDEN")
    return Window(window, title.decode(errors="replace"), box_of(x, window), programs, pid, is_minimised)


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


def pointer(x: Connection) -> Point:
    found = x.core.QueryPointer(x.root).reply()
    return Point(found.root_x, found.root_y)


def under_pointer(x: Connection) -> Window | None:
    return at(x, pointer(x))


def _outermost(x: Connection) -> Iterator[tuple[int, Any]]:
    """The root's children with their attributes, the topmost first."""
    children = reversed(list(x.core.QueryTree(x.root).reply().children))
    for window, asked in [(window, x.core.GetWindowAttributes(window)) for window in children]:
        with suppress(*GONE):
            yield window, asked.reply()


def listed(x: Connection) -> list[Window]:
    found, has_manager = [], bool(x.data(x.root, "_NET_SUPPORTING_WM_CHECK"))
    for outer, attributes in _outermost(x):
        with suppress(*GONE):
            is_shown = attributes.map_state == xproto.MapState.Viewable
            is_bare = not has_manager and not attributes.override_redirect and x.data(outer, "WM_CLASS")
            client = client_in(x, outer) or (outer if is_bare else None)
            if client and (is_shown or has_state(x, client, "HIDDEN")) and not is_helper(x, client):
                found.append(describe(x, client))
    return [window for window in found if min(window.box.width, window.box.height) > 1]


def popups(x: Connection) -> list[Window]:
    """Menus and the like, which the window manager has no part in. The topmost first."""
    found = []
    for outer, attributes in _outermost(x):
        with suppress(*GONE):
            is_shown = attributes.map_state == xproto.MapState.Viewable
            if is_shown and attributes.override_redirect and not is_the_managers(x, outer):
                found.append(describe(x, outer))
    return found


def around_focus(x: Connection) -> list[int]:
    """The window that the person's keys go to, then those around it, up to a child of the root."""
    window = x.core.GetInputFocus().reply().focus
    if window in (xproto.InputFocus.PointerRoot, x.root):
        return nested_at(x, pointer(x))[::-1]
    found = []
    with suppress(*GONE):
        while window != x.root:
            found.append(window)
            window = x.core.QueryTree(window).reply().parent
        return found
    return []


def focused(x: Connection) -> Window | None:
    """Where the person's keys go. With no window to give them to, a window manager keeps them itself."""
    with suppress(*GONE):
        if around := around_focus(x):
            client = client_in(x, around[-1])
            if client or not is_the_managers(x, around[-1]):
                return describe(x, client or around[-1], around[0])
    return None


def _have_one_maker(x: Connection, one: int, other: int) -> bool:
    """The windows of one connection have ids that differ only in their low bits."""
    return not (one ^ other) & ~x.setup.resource_id_mask


def is_the_managers(x: Connection, window: int) -> bool:
    return any(_have_one_maker(x, window, its) for its in x.numbers(x.root, "_NET_SUPPORTING_WM_CHECK"))


def siblings(x: Connection, window: int) -> Iterator[int]:
    """The top-level windows of the program that made this one, even if this one has closed."""
    for each in (*x.core.QueryTree(x.root).reply().children, *x.numbers(x.root, "_NET_CLIENT_LIST")):
        if _have_one_maker(x, window, each):
            yield each
