import pytest

from tests.support.cli import farhand


@pytest.fixture
def mirror(server):
    """The workspace `box:/srv/app`, opened, as the folder to start the harness in."""
    server.put("/srv/app/main.py", "print('hello')\n")
    return farhand("open", "box:/srv/app").stdout.removesuffix("\n")


@pytest.fixture
def project(tmp_path):
    """A local workspace."""
    (tmp_path / "project").mkdir()
    return tmp_path / "project"
