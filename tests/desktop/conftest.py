import pytest

from tests.desktop.fixtures import desktop_enabled, input_mode, launch, target  # noqa: F401


def pytest_collection_modifyitems(items):
    for item in items:
        if {"start_display", "own"} & set(item.fixturenames):
            item.add_marker(pytest.mark.linux)


@pytest.fixture
def start_display(tmp_path, monkeypatch):
    from tests.desktop.display import Display  # needs libxcb, which other platforms lack

    started = []

    def start(*size):
        started.append(Display(tmp_path, *size))
        for name, value in started[-1].variables.items():
            monkeypatch.setenv(name, value)
        return started[-1]

    yield start
    for display in started:
        display.close()


@pytest.fixture
def display(start_display):
    """1280 by 800, so that a screenshot's pixels are the desktop's."""
    return start_display()


@pytest.fixture
def own(configure):
    configure(input_mode="own")


@pytest.fixture
def person(display):
    from tests.desktop.person import Person

    return Person(display)
