"""A long or compressed file on a server, a window at a time and from either end."""

from typing import Any

from farhand.client.files import File
from farhand.harness.wire import Call, Method
from farhand.output.redraws import as_last_drawn
from farhand.text import visible
from farhand.workspace.lines import Wanted, is_named_as_compressed, shortened
from farhand.workspace.pictures import is_named_as_one
from farhand.workspace.place import locate

_LINES = 200
_LONG_BYTES = 64 * 1024


async def _file(call: Call, path: str) -> File | None:
    place = locate(path)
    return await call.client.view.resolve(place) if place else None


async def kind_of(call: Call, path: str) -> str | None:
    """`compressed`, `long`, or None for a file that the harness's own preview does justice to."""
    file = await _file(call, path)
    if not file or is_named_as_one(file.place.path):
        return None
    if is_named_as_compressed(file.place.path):
        return "compressed"
    stat = (await call.client.view.look(file.place)).stat
    return "long" if stat and stat.size > _LONG_BYTES else None


async def window(call: Call, path: str, offset: int) -> dict[str, Any] | None:
    """With the offsets of the windows on either side, or None where there is none."""
    call.client.view.begin_step()
    if not (file := await _file(call, path)):
        return None
    _, found = await call.client.view.read_lines(file, Wanted(offset or -_LINES, _LINES, 2048 * 1024))
    first, is_counted = found.first, found.first > 0
    return {
        "first": first,
        "lines": [visible(shortened(as_last_drawn(line)), keep="\t") for line in found.lines],
        "problem": visible(found.problem),
        "earlier": None if first == 1 else max(first - _LINES, 1) if is_counted else first - _LINES,
        "later": first + len(found.lines) if found.has_more else None,
    }


METHODS: dict[str, Method] = {"logs.kind": kind_of, "logs.window": window}
