"""Waiting for another program to do what it was asked."""

import time
from collections.abc import Callable

_PAUSE_SECONDS = 0.02


def comes_true(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(_PAUSE_SECONDS)
    return True
