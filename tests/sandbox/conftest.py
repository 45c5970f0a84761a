import pytest

from farhand import Client


@pytest.fixture
def start_box(start_server):
    """Start `box`, with the sandbox on, a /tmp of its own, the workspace /srv/app, and things to protect."""

    def start(kind="python", *, abi=None, bwrap=(), unprivileged=False, **fields):
        capped = [] if abi is None else ["--setenv", "FARHAND_LANDLOCK_ABI", str(abi)]
        mounts = ["--tmpfs", "/tmp", "--tmpfs", "/var/tmp"]
        server = start_server(kind, bwrap=[*mounts, *capped, *bwrap], unprivileged=unprivileged)
        server.put("/srv/app/main.py", "print('hello')\n")
        server.put("/srv/else/file", "content\n")
        server.put("/srv/home/.ssh/id_ed25519", "the key\n")
        server.put("/srv/home/.profile", "# as it was\n")
        return server.register(**{"sandbox": "on", "checkpoints": False, **fields})

    return start


@pytest.fixture
def box(start_box):
    return start_box()


@pytest.fixture
async def confined(asked):
    """A model's client in that workspace. Register the server first."""
    clients = []

    def make(workspace="box:/srv/app", mode="workspace-write"):
        clients.append(Client(workspace, mode, ask=asked))
        return clients[-1]

    yield make
    for client in clients:
        await client.close()
