"""Logging in anew, and holding more servers than there is room for."""

import asyncio
import resource

import pytest

from farhand.errors import LinkLostError
from farhand.servers import config, registry
from tests.host.far import until
from tests.support import processes
from tests.support.cli import farhand


@pytest.fixture(params=["auto", "shell"])
def box(request, start_server):
    return start_server().register(driver=request.param)


@pytest.mark.parametrize("door", ["tool", "page"])
async def test_a_refresh_takes_up_the_profile_and_lets_commands_finish(box, client, door):
    box.put("/srv/home/.profile", "export STAGE=old\n")
    script = "touch began; until [ -e go ]; do sleep 0.05; done; echo $STAGE"
    running = asyncio.create_task(client.run("box", script))
    await until((box.home / "began").exists)
    old_login = box.connections()
    box.put("/srv/home/.profile", "export STAGE=new\n")

    if door == "tool":
        await client.call_tool("remote_server_info", {"server": "box", "refresh": True})
    else:
        client.servers.start_check("box")
        await until(lambda: not client.servers.is_being_checked("box"))

    assert (await client.run("box", "echo $STAGE; touch go")).stdout == "new\n"
    assert (await running).stdout == "old\n"
    await until(lambda: not any(map(processes.is_running, old_login)))


async def test_a_refresh_that_fails_leaves_the_old_login_in_use(box, client):
    await client.run("box", "true")
    (box.folder / "account/.ssh/authorized_keys").write_text("")

    assert (await client.servers.check("box")).failure.kind == "key-rejected"
    assert (await client.run("box", "echo up")).stdout == "up\n"


async def test_a_host_in_hand_follows_a_refresh_but_not_to_another_machine(
    start_server, fleet, ssh_config, isolated
):
    first, second = start_server(), start_server()
    ssh_config(f"Port {first.port}")
    first.register(port=None)
    server, host = config.load().server("box"), await fleet.host("box")

    assert await fleet.refresh(server) is host
    assert (await host.look(["/srv"]))[0].stat

    config_file = isolated / "ssh_config"
    config_file.write_text(config_file.read_text().replace(f"Port {first.port}", f"Port {second.port}"))
    assert await fleet.refresh(server) is not host
    with pytest.raises(LinkLostError, match="it now leads to"):
        await host.look(["/srv"])


def test_more_servers_than_the_limit_on_open_files_allows_all_run(box):
    driver = config.load().server("box").driver
    registry.add_all([box.described(f"web{n}", tags=["web"], driver=driver) for n in range(30)], {})

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (88, 88))

    finished = farhand("exec", "tag:web", "echo up", preexec_fn=limit)

    assert sorted(finished.stdout.splitlines()) == sorted(f"web{n}: up" for n in range(30))


async def test_a_host_in_hand_whose_login_made_room_for_others_logs_in_again(box, fleet, monkeypatch):
    monkeypatch.setattr("farhand.host.sessions._may_open", lambda channels: channels <= 1)
    first, second = await fleet.host("box"), await fleet.host(box.described("other"))

    for host in (first, second):
        assert (await host.look(["/srv"]))[0].stat
    assert box.logins() == 4
