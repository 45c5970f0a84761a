"""The fixtures that tests/windows shares. Each platform has a `display` of its own."""

import pytest

from farhand.gate.caller import Caller
from farhand.tools.desktop import operator


@pytest.fixture(autouse=True)
def desktop_enabled(configure):
    configure(desktop_enabled=True)
    yield
    operator(Caller.door).close()
    operator.cache_clear()


@pytest.fixture
def target(display):
    """An orange window that covers the middle of the screen, from about (500, 250) to (900, 550)."""
    return display.open("Target", 500, 250)


@pytest.fixture(params=["virtual", "real"])
def input_mode(request, configure):
    configure(input_mode=request.param)
    return request.param
