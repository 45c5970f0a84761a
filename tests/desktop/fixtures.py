"""The fixtures that tests/windows shares. Each platform has a `display` of its own."""

from contextlib import suppress

import psutil
import pytest

from tests.desktop.acting import desktop_client
from tests.support.processes import kill_all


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


@pytest.fixture
def launch():
    """Call `computer_launch` with a person who approves. What it starts ends with the test."""
    started = []

    async def launch(command, **arguments):
        result = await desktop_client().call_tool("computer_launch", {"command": command, **arguments})
        with suppress(psutil.NoSuchProcess):
            shell = psutil.Process(result.data["pid"])
            started.extend([shell, *shell.children(recursive=True)])
        return result

    yield launch
    kill_all(started)


@pytest.fixture(params=["virtual", "real"])
def input_mode(request, configure):
    configure(input_mode=request.param)
    return request.param
