"""A link that is slow is not dead, and a large transfer does not keep it to itself."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand import limits
from farhand.host import liveness
from farhand.host.pace import Pace, Window
from tests.host.far import Far, until
from tests.support.relay import Relay


@pytest.fixture
async def link_to(fleet, start_server, driver):
    server = start_server(driver)
    link = Relay(server.port, rate=10**9)

    async def link_to(rate):
        far = Far(server, await fleet.host(server.described(port=link.port)), "/srv/work")
        link.rate, link.carried = rate, 0
        return far, link

    yield link_to
    link.close()


@pytest.mark.parametrize("direction", ["down", "up"])
async def test_a_file_that_takes_longer_than_the_watchdog_waits_arrives(link_to, monkeypatch, direction):
    monkeypatch.setattr(liveness, "TICK_SECONDS", 1)
    far, _ = await link_to(40_000)
    content = bytes(260_000)
    if direction == "up":
        await far.host.write(far / "file", content, None)
        assert (far.disk / "file").read_bytes() == content
    else:
        far.put("file", content)
        assert await far.read("file") == content


async def test_a_command_waits_for_a_small_part_of_a_large_read(link_to):
    far, link = await link_to(250_000)
    far.put("file", bytes(6 * limits.MIB))
    reading = asyncio.create_task(far.read("file"))
    await until(lambda: link.carried > 10_000)
    assert (await far.run("echo hi")).stdout == b"hi\n"
    assert link.carried < limits.MIB
    reading.cancel()


async def test_a_file_that_is_replaced_while_it_travels_is_never_a_mixture(link_to):
    far, link = await link_to(500_000)
    old, new = b"o" * 700_000, b"n" * 700_000
    file = far.put("file", old)
    reading = asyncio.create_task(far.read("file"))
    await until(lambda: link.carried > 10_000)
    far.put("next", new).replace(file)
    assert set(await reading) in ({old[0]}, {new[0]})


@given(most=st.integers(8, 10**7), shares=st.lists(st.floats(0, 1), max_size=40))
def test_a_window_never_shuts_and_never_exceeds_its_most(most, shares):
    window, arrived = Window(Pace(), most), 0
    for share in shares:
        count = round((window.edge - arrived) * share)
        arrived += count
        window.advance(count)
        assert 0 < window.edge - arrived <= most
