"""A program of its own, which tries the walls in FARHAND_WALLS or starts a job's command inside them."""

from __future__ import annotations

import json
import os
import signal
import sys

from .landlock import READ_FILE, TRUNCATE, WRITE_FILE
from .layout import Layout, Rule, Walls
from .sandbox import checked_layout, enter_inner_layer, enter_outer_layer, gaps_in

_OUR_VARIABLES = (b"FARHAND_WALLS", b"FARHAND_CONFINER", b"FARHAND_PYTHON")


def _try_out(walls: Walls) -> list[str]:
    layout = Layout(walls)
    gaps = gaps_in(walls, layout)
    if "landlock" in gaps:
        return gaps
    try:
        files = layout.files()
        enter_outer_layer(walls, layout.sockets())
        enter_inner_layer(files)
    except OSError:
        return ["landlock"]
    return gaps


def _become(walls: Walls, job: str, command: list[str]) -> None:
    """The supervisor has put us in the outer layer."""
    with open("/proc/self/environ", "rb") as given:  # as it was before Python chose a locale
        pairs = (each.partition(b"=") for each in given.read().split(b"\0") if each)
    variables = {name: value for name, _, value in pairs if name not in _OUR_VARIABLES}
    layout = checked_layout(walls)
    variables.update((os.fsencode(name), os.fsencode(value)) for name, value in layout.variables.items())
    # `>/dev/stderr` opens the log anew.
    own = [Rule(f"{job}/command", READ_FILE, 0), Rule(f"{job}/log", WRITE_FILE | TRUNCATE, 0)]
    enter_inner_layer([*layout.files(), *own])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvpe(command[0], command, variables)


def main() -> None:
    """With no arguments it prints the gaps. Else they are the job's folder, then the command."""
    walls = Walls(**json.loads(os.environ["FARHAND_WALLS"]))
    if not sys.argv[1:]:
        print(*_try_out(walls), "tried")
        return
    try:
        _become(walls, sys.argv[1], sys.argv[2:])
    except OSError as error:
        sys.exit(f"farhand: the job's command was not started: {error.strerror}.")
