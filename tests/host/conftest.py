"""The conformance suite's servers. One connection to each serves a whole module, as it would a whole day."""

import itertools

import pytest
import pytest_asyncio

from farhand.host.fleet import Fleet
from tests.host.far import Far
from tests.host.strangers import STRANGERS
from tests.support.isolation import isolate
from tests.support.sshd import KINDS, SshServer

_numbers = itertools.count()


@pytest_asyncio.fixture(
    scope="module",
    loop_scope="module",
    params=[pytest.param(kind, marks=pytest.mark.linux) for kind in (*KINDS, *STRANGERS)],
)
async def connected(request, tmp_path_factory, client_key):
    folder = tmp_path_factory.mktemp("conformance")
    start = STRANGERS.get(request.param) or (lambda *where, **how: SshServer(*where, request.param, **how))
    server = start(folder / "server", client_key, unprivileged=True)
    try:
        async with Fleet() as fleet:
            with pytest.MonkeyPatch.context() as patch:
                isolate(patch, folder)
                patch.setenv("LOCAL_SECRET", "stays here")
                host = await fleet.host(server.described())
            yield server, host
    finally:
        server.close()


@pytest.fixture
def far(connected):
    """An empty folder on each kind of server. The connection must outlive whatever the test does."""
    far = Far(*connected, f"/srv/test{next(_numbers)}")
    yield far
    assert far.host.alive


@pytest.fixture(params=["python", "shell"])
def driver(request):
    """The kind of server for a test that needs one of its own, once for each driver."""
    return request.param
