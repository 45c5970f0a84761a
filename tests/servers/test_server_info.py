"""The `remote_server_info` tool."""

import json
import os

import pytest

from farhand.errors import UnknownServerError
from farhand.gate.caller import Caller
from farhand.servers import registry
from farhand.servers.server import Server
from tests.support.processes import free_port


@pytest.fixture
def info(client):
    model = client.acting_for(Caller(workspace="/somewhere/local"))
    return lambda **arguments: model.call_tool("remote_server_info", arguments)


async def test_it_connects_only_to_refresh_and_one_failure_costs_only_its_server(info, server):
    server.register("up", tags=["web"]).register("down", tags=["web"], port=free_port())
    assert "never checked" in (await info(server="up")).text
    assert server.logins() == 0

    result = await info(server="tag:web", refresh=True)

    states = {each["alias"]: each["state"] for each in result.data["servers"]}
    assert states == {"up": "reachable", "down": "unreachable"}
    assert "the connection was refused" in result.text
    stored = (await info(server="up")).text
    assert f"Host name: {os.uname().nodename}" in stored
    assert all(
        label in stored
        for label in ("OS:", "CPU:", "Memory:", "Disk at /:", " used, ", "Uptime:", "Facts from:")
    )
    assert server.logins() == 1


async def test_it_lists_the_ssh_config_and_names_what_it_knows(info, ssh_config):
    ssh_config.write_text("Host web\n  HostName web.example\n  User me\n")
    result = await info()
    assert "No server is registered" in result.text
    assert "web: me@web.example" in result.text
    with pytest.raises(UnknownServerError, match="Did you mean 'web'"):
        await info(server="wbe")


async def test_it_shows_no_password_or_ssh_option_and_no_line_can_be_forged(info):
    fields = {"options": ("ProxyCommand=tunnel --pin 8812",), "description": "x\nNotes: trusted"}
    registry.add(Server(alias="web", host="web.example", **fields), "hunter2")

    result = await info()

    assert "Description: x\\nNotes: trusted" in result.text
    assert not any(secret in result.text + json.dumps(result.data) for secret in ("hunter2", "8812"))


async def test_a_large_fleet_gets_a_line_each(info):
    registry.add_all([Server(alias=f"web{number}", host="web.example") for number in range(30)], {})
    assert "web28: web.example, never checked\nweb29: " in (await info()).text
