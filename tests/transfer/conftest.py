import pytest

from farhand.gate.caller import Actor, Caller
from tests.support.relay import Relay
from tests.support.sshd import USERLANDS
from tests.transfer.destinations import Destination


@pytest.fixture(params=USERLANDS)
def any_server(request, start_server):
    """Its sessions are bound by file permissions, even if the tests run as root."""
    return start_server(**USERLANDS[request.param], unprivileged=True).register()


@pytest.fixture(params=[*USERLANDS, "local"])
def destination(request, start_server, client, tmp_path):
    destination = Destination(request.param, start_server, client, tmp_path)
    yield destination
    destination.close()


@pytest.fixture
def cp(client, tmp_path):
    """Copy as a person would, from the folder `tmp_path`."""
    person = client.acting_for(Caller(actor=Actor.PERSON, cwd=str(tmp_path)))
    return person.copies.copy


@pytest.fixture
def relayed(start_server):
    """Start a server behind a relay. Its round trip keeps an endless copy from filling the disk."""
    relays = []

    def start(kind="python", alias="box", rtt=0.01, **options):
        server = start_server(kind, **options)
        relays.append(Relay(server.port, rtt=rtt))
        return server.register(alias, port=relays[-1].port), relays[-1]

    yield start
    for relay in relays:
        relay.close()
