"""Waiting for a job, the end of its log, and its ports."""

import asyncio
from contextlib import closing

import pytest

from farhand import InputError
from farhand.servers import registry
from tests.host.far import until
from tests.jobs.watching import WAIT, once, start
from tests.support.cli import farhand
from tests.support.mcp import mcp_client
from tests.support.processes import free_port
from tests.support.relay import Relay

TOKEN = "ghp_" + "a1B2" * 9


async def act(client, action, job, **arguments):
    return await client.call_tool("remote_job", {"action": action, "id": job.id, **arguments})


async def test_wait_gives_each_part_of_the_output_once(any_server, client):
    job = await start(client, f"printf 'one\\n\\033[32mready\\033[m on 80\\n'; {WAIT}; echo {TOKEN}; exit 3")

    ready = await act(client, "wait", job, until=r"^ready on \d+$")
    assert (ready.data["matched"], ready.data["state"], ready.data["offset"]) == (True, "running", 0)
    again = await act(client, "wait", job, until="ready", timeout_ms=300)
    assert again.text.endswith("Time was up after 0.3 s. `until` did not match. No new output.")

    any_server.put("/srv/go", "")
    ended = await act(client, "wait", job, until="ghp_a1")  # which would tell a secret bit by bit
    assert (ended.data["exit_code"], ended.data["matched"], ended.data["timed_out"]) == (3, False, False)
    assert ended.data["offset"] == ready.data["next_offset"]
    assert TOKEN not in ended.text


async def test_until_sees_all_of_a_long_output_and_its_end_is_given(server, client):
    job = await start(client, f"seq 200000; {WAIT}; seq 300000")
    news = await client.jobs.wait(job.id, r"^123456\n123457$")
    assert news.matched

    server.put("/srv/go", "")
    rest = await act(client, "wait", job)
    assert rest.data["output"].endswith("\n300000\n")
    assert rest.data["skipped"] == rest.data["offset"] - news.next_offset
    assert (await act(client, "log", job, tail=2)).data["output"] == "299999\n300000\n"
    with pytest.raises(InputError, match=r"not a regular expression.*unclosed group"):
        await client.jobs.wait(job.id, "(")


async def test_what_log_gave_is_not_new_and_what_a_cancelled_wait_saw_is(server, client):
    job = await start(client, f"echo one; {WAIT}; echo two; sleep 600")
    await once(client, job, lambda job: job.log_bytes)
    await act(client, "log", job)
    server.put("/srv/go", "")
    await once(client, job, lambda job: job.last_line == "two")
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(client.jobs.wait(job.id, "never"), 1)
    assert (await client.jobs.wait(job.id, "one|two")).output == "two\n"


async def test_wait_reports_progress_and_sits_out_a_lost_link(server, client):
    job, reports = await start(client, f"echo compiling; {WAIT}"), []

    async def on_progress(done, total, message):
        reports.append(message)

    with closing(Relay(server.port)) as relay:
        registry.update("box", port=relay.port)
        async with mcp_client() as mcp:
            arguments = {"action": "wait", "id": job.id}
            waiting = asyncio.create_task(
                mcp.call_tool("remote_job", arguments, progress_callback=on_progress)
            )
            await until(lambda: "compiling" in reports)
            relay.cut()
            server.put("/srv/go", "")
            assert (await waiting).structured_content["exit_code"] == 0


def test_job_wait_exits_as_the_job_did(server):
    job_id = farhand("job", "start", "box", "sleep 0.5; exit 42").stdout.strip()
    assert "exit code 42" in farhand("job", "wait", job_id, expect=42).stderr
    assert "There is no job" in farhand("job", "wait", "nothing", expect=255).stderr


async def test_a_job_reports_the_ports_of_its_own_processes(any_server, client):
    first, second, daemon = ports = [free_port() for _ in range(3)]
    listen = "busybox httpd -f -p"
    both = await start(client, f"env -u FARHAND_JOB {listen} 127.0.0.1:{first} & {listen} [::1]:{second}")
    left = await start(client, f"setsid {listen} 127.0.0.1:{daemon} &")
    await start(client, "sleep 600")

    await once(client, both, lambda job: len(job.ports) == 2)
    assert (
        f"listening on {daemon}"
        in (
            await once(client, left, lambda job: job.has_ended and job.processes_remain and job.ports)
        ).summary
    )
    assert [job.ports for job in await client.jobs.list()] == [sorted(ports[:2]), [daemon], []]
