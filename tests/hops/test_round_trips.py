"""Speed, by counting: a hop adds no round trip to a warm call."""

import pytest

from farhand.servers import registry
from tests.host.far import Far, assert_each_primitive_takes_one_flight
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
        await assert_each_primitive_takes_one_flight(far, patch)
    assert guarded.logins() == 1
