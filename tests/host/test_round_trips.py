"""Speed, by counting: each primitive is answered after one flight of bytes from us."""

import asyncio

import pytest

from farhand.host import facts
from tests.host.far import Far, Flights, assert_each_primitive_takes_one_flight, run


@pytest.fixture
async def far(fleet, start_server, driver):
    server = start_server(driver)
    return Far(server, await fleet.host(server.described()), "/srv/work")


async def test_each_primitive_costs_one_round_trip_from_the_first_on(far, monkeypatch):
    await assert_each_primitive_takes_one_flight(far, monkeypatch)
    assert far.server.logins() == 1


async def test_the_facts_cost_one_round_trip(far, monkeypatch):
    found = await Flights(monkeypatch).one(facts.ask(far.host, 60_000))
    assert found.kernel.startswith("Linux")


async def test_logging_in_costs_no_flight_but_the_one_that_rides_with_it(
    fleet, start_server, driver, monkeypatch
):
    server, write, sent = start_server(driver), asyncio.StreamWriter.write, []

    def only_the_first(writer, data):
        if not sent:
            write(writer, data)
        sent.append((writer, data))

    with monkeypatch.context() as patch:
        patch.setattr(asyncio.StreamWriter, "write", only_the_first)
        host = await fleet.host(server.described())
    for piece in sent[1:]:
        write(*piece)
    assert (await run(host, "echo first")).stdout == b"first\n"


async def test_the_shell_driver_starts_one_program_for_a_whole_batch_of_looks(fleet, start_server):
    server = start_server("shell")
    for tool in ("stat", "readlink", "ls", "cksum"):
        source = f'#!/bin/sh\necho {tool} >>/srv/started\nexec /bin/{tool} "$@"\n'
        server.put(f"/srv/home/tools/{tool}", source).chmod(0o755)
    server.put("/srv/home/.profile", "PATH=/srv/home/tools:$PATH\n")
    far = Far(server, await fleet.host(server.described()), "/srv/work")
    for number in range(0, 160, 2):
        far.put(f"{number}/file")
    await far.look(".")
    started = server.put("/srv/started", "")
    looks = await far.host.look([far / f"{number}/file" for number in range(160)])
    assert [bool(look.stat) for look in looks] == [True, False] * 80
    assert started.read_text() == "stat\n"
