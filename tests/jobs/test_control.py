"""Jobs through the library, on every kind of server."""

import asyncio
import random
import subprocess
from unittest.mock import AsyncMock, Mock

import psutil
import pytest

from farhand import Client
from farhand.client import following
from farhand.errors import FarhandError, InputError, LinkLostError, StartError
from farhand.gate import audit
from farhand.jobs import control
from farhand.servers import registry
from tests.host.far import until
from tests.jobs.watching import WAIT, folder_of, once, processes_of, start
from tests.support.processes import is_running, kill_all, named, wait_until
from tests.support.relay import Relay


async def test_a_job_outlives_its_connection_and_is_then_forgotten_on_both_sides(any_server, client):
    any_server.put("/srv/it's here/x", "")
    async with Client(gated=False) as first:
        job = await start(first, f"pwd; cat; echo oops >&2; {WAIT}; echo é; exit 7", "/srv/it's here")

    running = await once(client, job, lambda job: "oops" in job.latest_output)
    assert (running.state, running.exit_code, running.last_line) == ("running", None, "oops")
    assert folder_of(any_server, job).stat().st_mode & 0o777 == 0o700
    assert await client.jobs.forget() == ([], [running])
    with pytest.raises(FarhandError, match="Stop it first"):
        await client.jobs.forget(job.id)

    any_server.put("/srv/go", "")
    await once(client, job)
    [ended] = await client.jobs.list()
    assert (ended.state, ended.exit_code) == ("finished", 7)
    assert ended.latest_output == "/srv/it's here\noops\né\n"
    part = await client.jobs.log(job.id, 15, 6)
    assert (part.text, part.next_offset, part.is_last) == ("oops\n", 20, False)
    part = await client.jobs.log(job.id, part.next_offset)
    assert (part.text, part.is_last) == ("é\n", True)
    assert (await client.jobs.log(job.id, None, 3)).text == "é\n"
    assert (await client.jobs.log(job.id, 10**30)).data == b""

    assert await client.jobs.forget() == ([ended], [])
    assert await client.jobs.list() == []
    assert not folder_of(any_server, job).exists()


@pytest.mark.parametrize("start_any_server", ["python", "shell", "mksh-bsdtar"], indirect=True)
async def test_a_job_has_the_functions_of_the_login(start_any_server, client):
    server = start_any_server()
    server.put("/srv/home/.profile", ". ~/.bashrc\n")
    server.put("/srv/home/.bashrc", 'module() { export LOADED="$2"; }\n')
    server.register()
    leftovers = "/bin/ls /proc/self/fd; env | grep -e ^fh_ -e ^FARHAND_S"
    job = await once(client, await start(client, f"module load gcc; printenv LOADED; {leftovers}"))

    assert job.latest_output == "gcc\n0\n1\n2\n3\n"
    assert not (folder_of(server, job) / "functions").exists()


async def test_stop_ends_all_that_the_job_started(any_server, client, monkeypatch):
    polite = await start(client, "sleep 300 & timeout 300 sleep 300 & echo up; wait")
    deaf = await start(client, "trap '' TERM; sleep 300 & echo up; wait")
    for job in (polite, deaf):
        await once(client, job, lambda job: job.last_line == "up")

    stopped = await client.jobs.stop(polite.id)
    assert (stopped.state, stopped.exit_code) == ("finished", 143)
    assert processes_of(any_server, deaf)
    monkeypatch.setattr(control, "GRACE_SECONDS", 0)
    killed = await client.jobs.stop(deaf.id)
    assert (killed.state, killed.exit_code) == ("gone", None)
    assert not processes_of(any_server, deaf)
    assert [(job.was_stopped, job.note) for job in await client.jobs.list()] == [(True, None)] * 2
    assert audit.recent(1)[0].command.startswith(f"stop job {deaf.id}")
    if any_server.kind != "busybox":  # its `timeout` keeps a watcher in a session of its own
        assert not processes_of(any_server, polite)


async def test_a_stranger_that_inherited_the_pid_is_left_alone(any_server, client):
    job = await start(client, "exec sleep 300")
    wait_until(lambda: named("sleep", processes_of(any_server, job)))
    kill_all(sorted(processes_of(any_server, job), key=lambda each: each.name() == "sleep"))
    with subprocess.Popen(["sleep", "300"], start_new_session=True) as stranger:
        try:
            (folder_of(any_server, job) / "pid").write_text(f"{stranger.pid}\n")
            [listed] = await client.jobs.list()
            assert (listed.state, listed.exit_code) == ("gone", None)
            stopped = await client.jobs.stop(job.id)
            assert (stopped.state, stopped.was_stopped) == ("gone", False)
            assert stranger.poll() is None
        finally:
            stranger.kill()


async def test_a_job_whose_supervisor_was_killed_still_runs_and_can_be_stopped(server, client):
    job = await start(client, "echo up; sleep 300")
    await once(client, job, lambda job: job.last_line == "up")
    supervisor = psutil.Process(int((folder_of(server, job) / "pid").read_text()))
    supervisor.kill()
    wait_until(lambda: not is_running(supervisor))

    assert (await client.jobs.list())[0].state == "running"
    stopped = await client.jobs.stop(job.id)
    assert (stopped.state, stopped.was_stopped) == ("gone", True)
    assert not processes_of(server, job)


async def test_only_a_command_that_a_stop_ended_was_stopped(server, client, agent):
    commands = (
        "trap 'exit 0' TERM; echo up; sleep 300 & wait",
        "echo up; sleep 300 & exit 3",
        "echo up; kill $$",
    )
    jobs = [await start(client, each) for each in commands]
    for job in jobs:
        await once(
            client, job, lambda job: job.last_line == "up" and (job.has_ended or "trap" in job.command)
        )
        await agent.call_tool("remote_job", {"action": "stop", "id": job.id})

    seen = [(job.exit_code, job.was_stopped) for job in await client.jobs.list()]
    assert seen == [(0, True), (3, False), (143, False)]


@pytest.mark.parametrize(
    ("kind", "sh", "hidden"),
    [
        ("python", "dash", []),
        ("shell", "mksh", ["bash", "perl"]),
        ("shell", "dash", ["bash"]),
        ("python", "dash", ["bash", "perl"]),
    ],
)
async def test_a_server_without_setsid_or_od_has_jobs_too(start_server, client, kind, sh, hidden):
    server = start_server(kind, shell="/bin/sh", swap={"sh": sh}, hide=["setsid", "od", *hidden]).register()
    async with Client(gated=False) as first:
        job = await start(first, "yes | sed q; sleep 300")
    wait_until(lambda: not server.connections())
    assert (await once(client, job, lambda job: job.latest_output == "y\n")).state == "running"
    wait_until(lambda: named("sleep", processes_of(server, job)))
    assert (await client.jobs.log(job.id)).text == "y\n"
    assert (await client.jobs.stop(job.id)).exit_code == 143
    assert not processes_of(server, job)


async def test_a_server_with_no_way_to_detach_says_what_it_needs(start_server, client):
    server = start_server("shell", shell="/bin/sh", hide=["setsid", "bash", "perl"]).register()
    with pytest.raises(FarhandError, match="Install setsid"):
        await start(client, "touch /srv/ran")
    assert not server.local("/srv/ran").exists()
    assert await client.jobs.list() == []


async def test_python_s_output_is_in_the_log_at_once(server, client):
    job = await start(client, "python3 -c 'import time; print(1); time.sleep(300)'")
    assert (await once(client, job, lambda job: job.last_line == "1")).state == "running"


async def test_a_job_has_the_login_s_variables_and_pgrep_finds_nothing_of_ours(start_server, client):
    server = start_server()
    server.put("/srv/home/.profile", "export job=1 id=2 root=3 shell=4 code=5 limit=6 boot=7")
    server.register()
    command = (
        'echo $job$id$root$shell$code$limit$boot$FARHAND_SUPERVISOR; pgrep -s 0 -f "trap|sleep" || echo none'
    )
    assert (await once(client, await start(client, command))).latest_output == "1234567\nnone\n"


async def test_a_server_that_cannot_be_asked_makes_its_jobs_unknown(server, start_server, client):
    other = start_server().register("other")
    near, far = await start(client, "true"), await start(client, "sleep 300", alias="other")
    await once(client, near)
    other.stop()

    states = [(job.id, job.state, job.exit_code) for job in await client.jobs.list()]
    assert states == [(near.id, "finished", 0), (far.id, "unknown", None)]
    registry.update("other", port=server.port)
    assert "is now" in (await client.jobs.list("other"))[0].note
    registry.remove("other")
    forgotten, kept = await client.jobs.forget()
    assert [(job.id, job.state) for job in forgotten + kept] == [(near.id, "finished"), (far.id, "unknown")]
    await client.jobs.forget(far.id)
    assert await client.jobs.list() == []


async def test_a_start_whose_outcome_is_unknown_stays_listed_and_is_not_replayed(start_server, client, fleet):
    server = start_server()
    relay = Relay(server.port)
    server.register(port=relay.port)
    try:
        await fleet.host("box")
        relay.freeze()
        starting = asyncio.create_task(start(client, "touch /srv/ran"))
        await until(lambda: relay.held)
        relay.cut()
        relay.thaw()
        with pytest.raises(LinkLostError, match="started is unknown") as raised:
            await starting
        [job] = await client.jobs.list()
    finally:
        relay.close()
    assert job.id in str(raised.value)
    assert (job.state, job.exit_code) == ("gone", None)
    assert audit.recent(1)[0].outcome == "unknown"
    assert not server.local("/srv/ran").exists()


async def test_a_long_log_is_read_in_parts_or_from_its_last_lines(any_server, client):
    job = await start(client, "seq 200000")
    size = (await once(client, job)).log_bytes

    parts = [part.data async for part in following.so_far(client.jobs, job.id, 0)]
    assert (len(parts), b"".join(parts).split()) == (2, [b"%d" % (n + 1) for n in range(200_000)])
    starts = [await following.start_of_last_lines(client.jobs, job.id, lines) for lines in (0, 2)]
    assert starts == [size, size - len("199999\n200000\n")]


async def test_any_part_of_a_log_of_many_gigabytes_is_read_exactly(any_server, client):
    job = await start(client, "true")
    await once(client, job)
    hole, chance = 5 * 2**30 - 7, random.Random(1)
    end = bytes(chance.randrange(128) for _ in range(3000))
    with (folder_of(any_server, job) / "log").open("r+b") as log:
        log.seek(hole)
        log.write(end)

    for offset, length in [
        (7, 512),
        (518, 513),
        *((chance.randrange(3000), chance.randrange(3000)) for _ in range(6)),
    ]:
        part = await client.jobs.log(job.id, hole + offset, length)
        assert (part.offset, part.data) == (hole + offset, end[offset : offset + length])
        part = await client.jobs.log(job.id, None, length)
        assert (part.next_offset, part.data) == (hole + 3000, end[3000 - length :])


@pytest.mark.parametrize("kind", ["python", "shell"])
async def test_one_command_lists_all_of_a_servers_jobs(start_server, client, fleet, monkeypatch, kind):
    start_server(kind).register()
    started = await asyncio.gather(*(start(client, f"exit {code}") for code in range(3)))
    for job in started:
        await once(client, job)
    host = await fleet.host("box")
    monkeypatch.setattr(
        fleet, "host", AsyncMock(return_value=(watched := Mock(wraps=host, login=host.login)))
    )

    listed = await client.jobs.list()

    assert {job.id: job.exit_code for job in listed} == {job.id: code for code, job in enumerate(started)}
    assert [name for name, _, _ in watched.method_calls] == ["run"]


async def test_a_start_that_fails_lists_nothing(server, client):
    with pytest.raises(StartError, match="/srv/nowhere"):
        await start(client, "true", "/srv/nowhere")
    with pytest.raises(InputError, match="needs a command"):
        await start(client, " \n")
    server.put("/srv/home/.farhand", "in the way")
    with pytest.raises(FarhandError, match="failed on box: mkdir"):
        await start(client, "true")
    assert await client.jobs.list() == []
    with pytest.raises(InputError, match="no job"):
        await client.jobs.stop("../..")
