import pytest

from farhand.host import facts
from farhand.servers import config, registry
from farhand.servers.server import Server
from farhand.servers.status import Statuses
from tests.support.processes import free_port

MACOS = """\
hostname=studio.local
kernel=Darwin 24.1.0
architecture=arm64
disk=/dev/disk3s1s1   971350180 10912345 512345678     3%    /
ripgrep=
cpu_count=10
os=macOS 15.1
cpu_model=Apple M1 Max
memory_bytes=34359738368
memory_bytes=
memory_bytes=2147483648
booted={ sec = 1700000000, usec = 5 } Tue Nov 14 22:13:20 2023
now=1700000600
"""
OPENBSD = (
    "kernel=OpenBSD 7.6\nos= \nmemory_bytes=\nmemory_bytes=1073741824\nbooted=1700000000\nnow=1700000060\n"
)


def stored(server):
    return Statuses.load().of(server)


@pytest.mark.parametrize("kind", ["python", "busybox"])
async def test_a_probe_finds_the_facts_and_keeps_them(start_server, client, kind):
    start_server(kind).register()
    server = config.load().server("box")
    assert stored(server).state == "unchecked"

    status = await client.servers.check(server.alias)

    assert status.state == "reachable", status.failure
    found = status.facts
    assert found.driver == ("python" if kind == "python" else "shell")
    assert found.ripgrep == (kind == "python")
    assert found.kernel.startswith("Linux")
    assert min(found.cpu_count, found.uptime_seconds, found.disk_bytes) > 0
    assert 0 < found.memory_available_bytes <= found.memory_bytes
    assert stored(server) == status


async def test_a_failure_keeps_the_older_facts_and_a_new_address_drops_them(server, client, fleet):
    box = config.load().server("box")
    first = await client.servers.check("box")
    server.stop()
    await (await fleet.host(box)).close()

    status = await client.servers.check("box")

    assert (status.state, status.failure.kind, status.facts) == ("unreachable", "refused", first.facts)
    assert stored(registry.update("box", description="same machine")) == status
    assert stored(registry.update("box", port=free_port())).state == "unchecked"


async def test_removing_a_server_drops_its_status(client):
    server = Server(alias="down", host="127.0.0.1", port=free_port())
    registry.add(server)
    assert (await client.servers.check(server.alias)).state == "unreachable"
    registry.remove("down")
    assert stored(server).state == "unchecked"


def test_macos_and_bsd_answers_are_understood():
    mac = facts.parse(MACOS)
    assert (mac["os"], mac["cpu_model"], mac["cpu_count"]) == ("macOS 15.1", "Apple M1 Max", 10)
    assert (mac["memory_bytes"], mac["uptime_seconds"], mac["ripgrep"]) == (32 * 2**30, 600, False)
    bsd = facts.parse(OPENBSD)
    assert (bsd["os"], bsd["memory_bytes"], bsd["uptime_seconds"]) == ("OpenBSD 7.6", 2**30, 60)


@pytest.mark.parametrize(
    ("output", "kib"),
    [
        ("disk=/dev/vda 264212084 26214400 73644296 27% /", [264212084, 26214400, 73644296]),
        (MACOS, [971350180, 10912345, 512345678]),
        ("disk=/dev/sd0a 1000 980 -30 103% /", [1000, 980, 0]),
        ("disk=My Disk 2 1000 400 600 40% /", [1000, 400, 600]),
    ],
    ids=["reserved blocks", "macOS", "into the reserve", "a name with spaces"],
)
def test_the_disk_is_as_df_gives_it(output, kib):
    found = facts.parse(output)
    assert [found[f"disk{name}_bytes"] / 1024 for name in ("", "_used", "_available")] == kib


def test_what_a_server_will_not_tell_is_none():
    assert set(facts.parse("cpu_count=many\ndisk=\nnonsense").values()) == {None, False}
