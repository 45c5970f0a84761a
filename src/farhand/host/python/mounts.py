"""Whether a file is bind-mounted elsewhere. `shell/mounts.sh` has the rule, and its reasons."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Iterator


def is_mounted_elsewhere(path: str) -> bool:
    if not os.path.exists("/proc/self/mountinfo"):
        return False
    lists = list(_mount_lists())
    escaped = re.sub(rb"[ \t\n\\]", lambda found: b"\\%03o" % ord(found[0]), os.fsencode(path))
    source = _as_source(escaped, lists[0])
    return source is not None and any(source in mounts for mounts in lists)


def _as_source(path: bytes, our_mounts: bytes) -> bytes | None:
    """The device and the path from the top of its file system, as a mount of this file would list them."""
    source, longest = None, -1
    for line in our_mounts.splitlines():
        device, top, place = line.split(b" ")[2:5]
        place = place.rstrip(b"/")
        if path.startswith(place + b"/") and len(place) >= longest:
            source, longest = b" %s %s%s " % (device, top.rstrip(b"/"), path[len(place) :]), len(place)
    return source


def _mount_lists() -> Iterator[bytes]:
    """Ours first, and then each other one once."""
    seen = set()
    for pid in ("self", *filter(str.isdigit, os.listdir("/proc"))):
        with suppress(OSError), open(f"/proc/{pid}/mountinfo", "rb", buffering=0) as file:
            start = file.read(12)
            if start not in seen:
                seen.add(start)
                yield start + file.readall()
