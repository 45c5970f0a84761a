import itertools
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from farhand import Client
from farhand.gate.caller import Actor, Caller
from farhand.host.fleet import Fleet
from farhand.servers import config
from tests.support.cli import farhand
from tests.support.harness import Harness
from tests.support.isolation import isolate
from tests.support.machine import Machine
from tests.support.sshd import SshServer, make_key

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# A run started with `&` or nohup ignores these, and would pass that on to what the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_collection_modifyitems(items):
    for item in items:
        if "start_server" in item.fixturenames:
            item.add_marker(pytest.mark.linux)
        if "start_machine" in item.fixturenames:
            item.add_marker(pytest.mark.linux)
            item.add_marker(pytest.mark.root)
        if "harness" in item.fixturenames:
            item.add_marker(pytest.mark.harness)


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


@pytest.fixture
def keyring(isolated, monkeypatch):
    """The file of the keyring that a started `farhand` finds."""
    file = isolated / "home/keyring.json"
    file.write_text("{}")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "tests.support.file_keyring.Keyring")
    return file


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
def start_machine(isolated, client_key):
    """Start a `Machine`, registered as `box`. It has real sudo and Podman."""
    started = []

    def start(**options):
        started.append(Machine(isolated / "machine", client_key, **options))
        return started[-1].register()

    yield start
    for machine in started:
        machine.close()


@pytest.fixture
def server(start_server):
    """OpenSSH with Python, registered as `box`."""
    return start_server().register()


@pytest.fixture
async def fleet():
    async with Fleet() as fleet:
        yield fleet


@pytest.fixture
async def client(fleet):
    """A person's, on the connections of `fleet`."""
    async with Client.over(fleet).acting_for(Caller(actor=Actor.PERSON)) as client:
        yield client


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


class Asked(list):
    """The questions that a person was asked. They give `answer` to each."""

    answer = True

    def __call__(self, question):
        self.append(question)
        return self.answer


@pytest.fixture
def asked():
    return Asked()


@pytest.fixture
async def agent(asked):
    """A model's client, in one conversation."""
    async with Client(ask=asked) as agent:
        yield agent
