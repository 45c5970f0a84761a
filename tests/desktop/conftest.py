import pytest

from tests.desktop.fixtures import desktop_enabled, input_mode, target  # noqa: F401


def pytest_collection_modifyitems(items):
    for item in items:
        if "start_display" in item.fixturenames:
            item.add_marker(pytest.mark.linux)


@pytest.fixture
def start_display(tmp_path, monkeypatch):
    from tests.desktop.display import Display  # needs libxcb, which other platforms lack

    started = []

    def start(*size):
        started.append(Display(tmp_path, *size))
        monkeypatch.setenv("DISPLAY", started[-1].name)
        return started[-1]

    yield start
    for display in started:
        display.close()


@pytest.fixture
def display(start_display):
    """1280 by 800, so that a screenshot's pixels are the desktop's."""
    return start_display()
