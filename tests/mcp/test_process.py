"""`farhand mcp` as a process: starting, long calls, and leaving."""

import asyncio
import signal

import pytest

from farhand.servers import registry
from farhand.servers.server import Server
from tests.support.cli import farhand
from tests.support.mcp import MODES, Person, call, mcp_client, refusal, wire
from tests.support.processes import free_port, those, wait_until

SLEEP = {"server": "box", "command": "sleep 600 | cat > log"}


def sleeping(server):
    return bool(those(server.session_processes(), lambda each: each.cmdline() == ["sleep", "600"]))


async def test_it_starts_while_the_workspaces_server_is_down():
    registry.add(Server.checked(alias="down", host="127.0.0.1", port=free_port()))
    async with mcp_client("down:/srv/app") as client:
        assert "/srv/app on the server down" in client.instructions
        assert "down" in await refusal(client, "remote_list")
        await call(client, "ssh_connections", action="list")


async def test_a_workspace_in_the_home_folder_waits_for_its_server(server, connect):
    server.stop()
    async with connect("box:../app") as client:
        assert "absolute path" in await refusal(client, "remote_list")
        server.start()
        await call(client, "remote_read", file_path="main.py")


def test_a_misspelt_workspace_is_an_error_at_once():
    finished = farhand("mcp", "--workspace", "typo:/srv", expect=1)
    assert "No server is called 'typo'" in finished.stderr
    assert finished.stdout == ""


@pytest.mark.parametrize("mode", MODES)
async def test_a_long_call_shows_progress_and_cancelling_it_ends_the_command(server, outcomes, mode):
    reports = asyncio.Queue()

    async def report(*progress):
        reports.put_nowait(progress)

    async with mcp_client("box:/srv/app", person=Person(), mode=mode) as client:
        running = asyncio.create_task(client.call_tool("remote_exec", SLEEP, progress_callback=report))
        await asyncio.to_thread(wait_until, lambda: sleeping(server))
        assert "Still going" in (await reports.get())[2]
        running.cancel()
        await asyncio.to_thread(wait_until, lambda: outcomes() and not sleeping(server))
        assert outcomes() == ["cancelled"]
        await call(client, "remote_list")


def test_nothing_but_protocol_is_on_standard_output(start_server, configure):
    server = start_server().register(trusted=True)
    server.put("/srv/home/.bashrc", "echo Welcome\n")
    configure(strict_host_key_checking="no")
    with wire("2025-03-26") as client:
        print("not JSON", file=client.process.stdin)
        client.call("remote_exec", {"server": "box", "command": r"cat; printf 'a\377\n'; echo b >&2"})
        while "error" in (reply := client.receive()):
            assert reply["id"] is None
        assert reply["result"]["content"][0]["text"].startswith(
            "a\ufffd\n[stderr]\nb\n[some output could not"
        )
        stdout, stderr = client.process.communicate()
    assert (client.process.returncode, stdout) == (0, "")
    assert "strict_host_key_checking" in stderr


@pytest.mark.parametrize("how", ["end of input", "client gone", "SIGTERM", "SIGKILL"])
def test_leaving_ends_the_command(start_server, outcomes, how):
    server = start_server().register(trusted=True)
    number = getattr(signal, how, 0)
    with wire("2024-11-05") as client:
        process = client.process
        client.call("remote_exec", SLEEP)
        wait_until(lambda: sleeping(server))
        if how == "client gone":
            process.stdout.close()
        process.send_signal(number) if number else process.stdin.close()
        assert process.wait() == -number
        assert process.stderr.read() == ""
    assert outcomes() == ["unknown" if how == "SIGKILL" else "cancelled"]
    wait_until(lambda: not server.session_processes())


async def test_a_job_outlives_a_killed_server(start_server, connect):
    server = start_server().register(trusted=True)
    with wire("2025-11-25") as client:
        client.call("remote_job", {"action": "start", **SLEEP})
        job = client.receive()["result"]["structuredContent"]["id"]
    async with connect(None) as client:
        [listed] = (await call(client, "remote_job", action="list")).structured_content["jobs"]
        assert (listed["id"], listed["state"]) == (job, "running")
        await call(client, "remote_job", action="stop", id=job)
    assert not sleeping(server)
