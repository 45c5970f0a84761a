"""The `farhand` command, as a person runs it."""

import subprocess
import sys

FARHAND = [sys.executable, "-m", "farhand"]


def farhand(*arguments, input="", expect=0, **options):
    """Run it, and check its exit code unless `expect` is None. No run may end in a traceback."""
    finished = subprocess.run(
        [*FARHAND, *map(str, arguments)], input=input, capture_output=True, text=True, check=False, **options
    )
    assert "Traceback" not in finished.stderr, finished.stderr
    assert expect in (None, finished.returncode), finished.stderr
    return finished
