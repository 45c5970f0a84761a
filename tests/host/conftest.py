"""The conformance suite's servers. One connection to each serves a whole module, as it would a whole day."""

import itertools

import pytest
import pytest_asyncio

from farhand.host.fleet import Fleet
from tests.host.far import Far
from tests.host.strangers import STRANGERS
from tests.host.through_hops import HOPS
from tests.support.isolation import isolate
from tests.support.sshd import KINDS, SshServer

_numbers = itertools.count()


@pytest_asyncio.fixture(
    scope="module",
    loop_scope="module",
    params=[
        *(pytest.param(kind, marks=pytest.mark.linux) for kind in (*KINDS, *STRANGERS)),
        *(pytest.param(kind, marks=[pytest.mark.linux, pytest.mark.root]) for kind in HOPS),
    ],
)
async def connected(request, tmp_path_factory, client_key):
    folder, kind = tmp_path_factory.mktemp("conformance"), request.param
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, folder)
        server = _start(kind, folder / "server", client_key)
    try:
        async with Fleet() as fleet:
            with pytest.MonkeyPatch.context() as patch:
                isolate(patch, folder)
                patch.setenv("LOCAL_SECRET", "stays here")
                host = await fleet.host("hop" if kind in HOPS else server.described())
            yield server, host
    finally:
        server.close()


def _start(kind, *where):
    if kind in HOPS:
        return HOPS[kind](*where)
    return (
        STRANGERS[kind](*where, unprivileged=True)
        if kind in STRANGERS
        else SshServer(*where, kind, unprivileged=True)
    )


@pytest.fixture
def far(connected, monkeypatch):
    """An empty folder on each kind of server. The connection must outlive whatever the test does."""
    isolate(monkeypatch, connected[0].folder.parent)  # a hop's next worker needs the stored password
    far = Far(*connected, f"/srv/test{next(_numbers)}")
    yield far
    assert far.host.alive


@pytest.fixture(params=["python", "shell"])
def driver(request):
    """The kind of server for a test that needs one of its own, once for each driver."""
    return request.param
