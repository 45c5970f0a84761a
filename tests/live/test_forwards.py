"""A server's port on this machine."""

import asyncio
import hashlib
import os
import signal
import subprocess
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest

from farhand import Client, ForwardError, InputError, NotApprovedError, RefusedError
from farhand.servers import registry
from tests.host.far import until
from tests.support.cli import FARHAND, farhand
from tests.support.machine import register_hop
from tests.support.processes import descendants, free_port, is_running
from tests.support.relay import Relay


@pytest.fixture
async def service():
    """The port of an echo that ends with a checksum. The test servers share our network."""

    async def echo(reader, writer):
        digest = hashlib.sha256()
        with closing(writer), suppress(OSError):
            while data := await reader.read(1 << 16):
                digest.update(data)
                writer.write(data)
                await writer.drain()
            writer.write(digest.digest())

    async with await asyncio.start_server(echo, "127.0.0.1", 0, backlog=512) as listening:
        yield listening.sockets[0].getsockname()[1]


async def exchange(url, data):
    reader, writer = await asyncio.open_connection(urlsplit(url).hostname, urlsplit(url).port)
    with closing(writer):
        writer.write(data)
        writer.write_eof()
        return await reader.read()


async def echoes(url, data=b"hello"):
    with suppress(OSError):
        return await exchange(url, data) == data + hashlib.sha256(data).digest()


@pytest.mark.parametrize("way", ["own master", "no masters", "signed in"])
async def test_many_connections_share_one_login(server, client, service, monkeypatch, isolated, way):
    monkeypatch.setattr("farhand.ssh.tunnel.HAS_MASTERS", way != "no masters")
    if way == "signed in":
        farhand("connect", "box")
    try:
        forward = await client.forwards.open("box", service)
        assert forward.local_port != service  # which is taken here
        assert await echoes(forward.url, os.urandom(20_000_000))
        assert all(await asyncio.gather(*(echoes(forward.url, os.urandom(size)) for size in range(1, 201))))
        assert server.logins() == 1
        assert await client.forwards.open("box", service) is forward

        await client.forwards.close(port=service)
        assert not await echoes(forward.url)
        assert client.forwards.list() == []
    finally:
        farhand("connect", "box", "--close", expect=None)


async def test_the_ssh_configs_own_forwards_stay_out(server, client, service, isolated):
    theirs = free_port()
    with (isolated / "ssh_config").open("a") as config:
        config.write(f"LocalForward 127.0.0.1:{theirs} 127.0.0.1:{service}\n")
    await client.forwards.open("box", service)
    assert not await echoes(f"http://127.0.0.1:{theirs}")


async def test_it_survives_a_reconnect_but_not_a_move(server, client, service):
    with closing(Relay(server.port)) as relay:
        registry.update("box", port=relay.port)
        url = (await client.forwards.open("box", service, local_port := free_port())).url
        assert urlsplit(url).port == local_port
        relay.go_down()
        while b"Farhand: Cannot connect to box" not in await exchange(url, b"GET / HTTP/1.1\r\n\r\n"):
            await asyncio.sleep(0.05)
        relay.come_back()
        while not await echoes(url):
            await asyncio.sleep(0.05)

        registry.update("box", user="another")
        relay.cut()
        while b"is another machine now" not in await exchange(url, b"GET / HTTP/1.1\r\n\r\n"):
            await asyncio.sleep(0.05)


async def test_its_visitors_do_not_repeat_a_rejected_login(server, client, service):
    url = (await client.forwards.open("box", service)).url
    keys = server.folder / "account/.ssh/authorized_keys"
    accepted = keys.read_text()
    keys.write_text("")
    server.stop()
    server.start()
    while b"accepted no key" not in await exchange(url, b"GET / HTTP/1.1\r\n\r\n"):
        await asyncio.sleep(0.05)

    keys.write_text(accepted)
    assert not await echoes(url)
    farhand("exec", "box", "true")
    assert await echoes(url)


async def test_each_failure_is_said_at_once(start_server, client, service):
    start_server().register()
    start_server(options=["AllowTcpForwarding no"]).register("strict")
    with pytest.raises(ForwardError, match=r"Nothing listens on port \d+ of box"):
        await client.forwards.open("box", free_port())
    with pytest.raises(ForwardError, match="forbids forwarding to port"):
        await client.forwards.open("strict", service)
    with pytest.raises(InputError, match=r"Cannot take port \d+ on this machine: Address already in use"):
        await client.forwards.open("box", service, service)
    assert client.forwards.list() == []
    assert [each.outcome for each in client.audit()] == ["failed"] * 3


async def test_it_is_judged_as_an_unproved_command(server, service):
    opening = {"action": "open", "server": "box", "port": service}
    async with Client("box:/srv") as agent, Client(mode="read-only", ask=lambda _: True) as reader:
        with pytest.raises(NotApprovedError):
            await agent.call_tool("remote_forward", opening)
        registry.update("box", trusted=True)
        with pytest.raises(RefusedError, match="read-only mode"):
            await reader.call_tool("remote_forward", opening)
        with pytest.raises(NotApprovedError, match="as root"):
            await agent.call_tool("remote_forward", opening | {"server": "root@box"})
        opened = await agent.call_tool("remote_forward", {"action": "open", "port": service})
        assert (await agent.call_tool("remote_forward", {"action": "list"})).data["forwards"] == [opened.data]
        assert [each.outcome for each in agent.audit()] == [
            "nobody-to-ask",
            "refused",
            "nobody-to-ask",
            "done",
        ]
    assert not await echoes(opened.data["url"])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
async def test_it_ends_with_the_process_that_opened_it(server, service, how):
    with subprocess.Popen(
        [*FARHAND, "forward", "box", str(service)], stdout=subprocess.PIPE, text=True
    ) as process:
        url = (await asyncio.to_thread(process.stdout.readline)).strip()
        assert await echoes(url)
        below = descendants(process.pid)
        process.send_signal(how)
    await until(lambda: not any(map(is_running, below)) and not server.session_processes())
    assert not await echoes(url)


async def test_a_containers_port_must_be_published_or_reachable(start_machine, client):
    machine, shared, own, published = start_machine(), free_port(), free_port(), free_port()
    networks = {
        "shared": ["--network=host"],
        "own": ["--network=slirp4netns", f"--publish=127.0.0.1:{published}:{own}"],
        "none": [],
    }
    for name, options in networks.items():
        (machine.run_container(name, *options) / "tmp/index.html").write_text(f"from {name}")
        register_hop(name, via="root@box", container=name)

    for name, port in (("shared", shared), ("own", own)):
        await client.run(name, f"httpd -p {'127.0.0.1:' * (name == 'shared')}{port} -h /tmp")
        forward = await client.forwards.open(name, port)
        assert (await exchange(forward.url, b"GET / HTTP/1.0\r\n\r\n")).endswith(f"from {name}".encode())
    assert forward.local_port == own  # which is free here
    with pytest.raises(ForwardError, match="is not published, and it has no address"):
        await client.forwards.open("none", 80)
