"""Speed, by counting: a hop adds no round trip to a warm call."""

import asyncio

import pytest

from farhand.host.protocol import ABSENT, Exit
from farhand.servers import registry
from tests.host.far import Far, Flights
from tests.support.machine import register_hop


@pytest.mark.parametrize("driver", ["auto", "shell"])
@pytest.mark.parametrize("hop", ["root@box", "app"])
async def test_each_primitive_costs_one_round_trip(guarded, fleet, monkeypatch, hop, driver):
    registry.update("box", driver=driver)
    if hop == "app":
        guarded.run_container("app")
        register_hop("app", via="root@box", container="app")
    far = Far(guarded, await fleet.host(hop), "/srv/work")
    await far.look(".")

    with monkeypatch.context() as patch:
        one = Flights(patch).one
        assert await one(far.run("echo first")) == (b"first\n", b"", Exit(0))
        assert await one(far.run("cat", stdin=b"input", stop=asyncio.Event())) == (b"input", b"", Exit(0))
        assert await one(far.host.write(far / "new/file", b"content", ABSENT))
        assert len(await one(far.host.look([far / f"new/{number}" for number in range(160)]))) == 160
        assert await one(asyncio.gather(far.read("new/file"), far.host.scan(far.folder), far.look("new")))
    assert guarded.logins() == 1
