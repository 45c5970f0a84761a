"""The fixtures that tests/windows shares. Each platform has a `display` of its own."""

import pytest

from tests.desktop.acting import desktop_client


@pytest.fixture(autouse=True)
async def desktop_enabled(configure):
    configure(desktop_enabled=True)
    yield
    await desktop_client().close()
    desktop_client.cache_clear()


@pytest.fixture
def target(display):
    """An orange window that covers the middle of the screen, from about (500, 250) to (900, 550)."""
    return display.open("Target", 500, 250)


@pytest.fixture(params=["virtual", "real"])
def input_mode(request, configure):
    configure(input_mode=request.param)
    return request.param
