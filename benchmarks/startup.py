"""How long the CLI takes to start, against importing only the libraries that it needs."""

import subprocess
import sys
import time
from statistics import median

from benchmarks.bench import bench, row
from tests.support.cli import FARHAND

_LIBRARIES = {
    "--help": "import typer",
    # pydantic imports most of itself only when the first model is defined.
    "server list": "import typer, tomllib, rich.console, rich.table, pydantic; pydantic.create_model('M')",
}


def _seconds(command):
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start


def startup():
    with bench():
        for words, imports in _LIBRARIES.items():
            commands = [*FARHAND, *words.split()], [sys.executable, "-c", imports]
            ours, bare = map(median, zip(*(map(_seconds, commands) for _ in range(21)), strict=True))
            row(
                f"farhand {words}",
                "",
                ours / bare,
                1.3,
                "x",
                f"{ours * 1000:.0f} ms against {bare * 1000:.0f} ms",
            )
