from contextlib import closing

import pytest

from tests.desktop.fixtures import desktop_enabled, input_mode, launch, target  # noqa: F401
from tests.windows.session import Session


@pytest.fixture(autouse=True)
def own_profile(isolated, monkeypatch):
    """Windows takes the home folder from here, and not from HOME."""
    monkeypatch.setenv("USERPROFILE", str(isolated / "home"))


@pytest.fixture
def display(tmp_path):
    with closing(Session(tmp_path)) as session:
        yield session
