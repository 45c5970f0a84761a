import itertools
import shutil
import signal

import pytest
from hypothesis import settings

from farhand.host.fleet import Fleet
from farhand.servers import config
from tests.support.cli import farhand
from tests.support.harness import Harness
from tests.support.isolation import isolate
from tests.support.sshd import SshServer, make_key

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# A run started with `&` inherits an ignored Ctrl-C, and would pass that on to what the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if "start_server" in item.fixturenames:
            item.add_marker(pytest.mark.linux)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """The folder that holds this test's home, Farhand state, harness home and ssh config."""
    folder = tmp_path_factory.mktemp("user")
    isolate(monkeypatch, folder)
    return folder


@pytest.fixture
def configure():
    """Set settings in `config.toml`."""

    def configure(**values):
        with config.editing() as document:
            document.update(values)

    return configure


@pytest.fixture(scope="session")
def client_key(tmp_path_factory):
    return make_key(tmp_path_factory.mktemp("key") / "id_ed25519")


@pytest.fixture
def start_server(isolated, client_key):
    """Start an `SshServer`, which is not yet registered."""
    started, numbers = [], itertools.count()

    def start(kind="python", **options):
        started.append(SshServer(isolated / f"server{next(numbers)}", client_key, kind, **options))
        return started[-1]

    yield start
    for server in started:
        server.close()


@pytest.fixture
def server(start_server):
    """OpenSSH with Python, registered as `box`."""
    return start_server().register()


@pytest.fixture
async def fleet():
    async with Fleet() as fleet:
        yield fleet


@pytest.fixture(scope="session")
def installed_profiles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, folder)
        farhand("install")
    return folder / "dsh"


@pytest.fixture
def harness(isolated, installed_profiles):
    shutil.copytree(installed_profiles, isolated / "dsh", symlinks=True)
    harness = Harness(isolated)
    yield harness
    harness.close()
