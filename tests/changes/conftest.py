import pytest

from farhand import Client
from farhand.gate.caller import Caller


@pytest.fixture
def box(start_server):
    """With checkpoints, and the workspace /srv/app."""
    server = start_server().register(checkpoints=True, trusted=True)
    server.put("/srv/app/main.py", "one\n")
    return server


@pytest.fixture
async def model(box, asked):
    async with Client("box:/srv/app", ask=asked) as client:
        yield client


@pytest.fixture
def in_turn():
    """The same client, for which all that it changes is one change set, as in a turn of the harness."""

    async def in_turn(client, number):
        await client.begin()
        caller = Caller(mode="danger-full-access", workspace=client.caller.workspace, cwd=client.caller.cwd)
        caller.turn, caller.ask = ("conversation", number), client.caller.ask
        return client.acting_for(caller)

    return in_turn
